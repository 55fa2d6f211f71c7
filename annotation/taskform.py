"""A rubric's form for one page: the same for annotators, previews and tie-breaks."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from annotation.keys import keys_for, parts_of
from criteria import (
    AnswerError,
    Checklist,
    Choice,
    Field,
    Question,
    Rubric,
    Scale,
    Spans,
    clean_answers,
    draft,
)
from criteria.spans import MAX_SPANS

Raw = Mapping[str, Any]


class TaskForm:
    """Render with the template annotation/form/fields.html, inside a <form>.

    `entries` has the fields of each thing to label. Inputs are named by position, so the page
    carries no item's id.
    """

    def __init__(
        self,
        rubric: Rubric,
        entries: Sequence[Mapping[str, str]],
        *,
        data: QueryDict | None = None,
        initial: Sequence[Raw] | None = None,
    ) -> None:
        self.rubric, self.entries = rubric, entries
        if data is not None:
            initial = [read_entry(rubric, data, index) for index in range(len(entries))]
        self.raw: Sequence[Raw] = initial or [{}] * len(entries)
        self.errors: dict[int, dict[str, str]] = {}

    def clean(self) -> list[dict[str, Any]] | None:
        """Each entry's cleaned answers or, with the errors kept for display, None."""
        cleaned = []
        for index, (raw, fields) in enumerate(zip(self.raw, self.entries, strict=True)):
            try:
                cleaned.append(clean_answers(self.rubric, raw, fields))
            except AnswerError as error:
                self.errors[index] = error.errors
        return None if self.errors else cleaned

    @property
    def is_blank(self) -> bool:
        return not self.errors and not any(self.raw)

    @property
    def is_live(self) -> bool:
        """Whether the page has to ask the server what a change of answer means."""
        rubric = self.rubric
        return any(d.show for d in rubric.derived) or any(q.when for q in rubric.questions)

    def shared_texts(self) -> list[dict[str, str]]:
        return _texts(self.rubric.shared_fields, self.entries[0])

    def blocks(self) -> list[dict[str, Any]]:
        return [
            {
                "index": index,
                "texts": _texts(self.rubric.item_fields, fields),
                "questions": _questions(self.rubric, index, raw, self.errors.get(index, {}))
                if raw
                else _blank_questions(self.rubric, index),
            }
            for index, (raw, fields) in enumerate(zip(self.raw, self.entries, strict=True))
        ]


def read_entry(rubric: Rubric, data: QueryDict, index: int | str) -> dict[str, Any]:
    raw: dict[str, Any] = {}
    for question in rubric.questions:
        name = f"{index}-{question.name}"
        if isinstance(question, Checklist):
            raw[question.name] = data.getlist(name)
        elif isinstance(question, Spans):
            # Offsets from the script, and words that were typed.
            raw[question.name] = [*_offsets(data.get(name)), *_lines(data.get(f"{name}-words"))]
        else:
            raw[question.name] = data.get(name)
    return raw


def render_live(rubric: Rubric, data: QueryDict) -> SafeString:
    """The answer to a form's request after a change: its scores, and which questions apply."""
    return _live(rubric, read_entry(rubric, data, data.get("entry", "0")))


def exact_html(text: str) -> SafeString:
    """Escaped so that the browser holds the same characters, or marks' offsets would shift."""
    return mark_safe(escape(text).replace("\r", "&#13;"))


def whole_number(text: str | None) -> int:
    """A hidden input's number or, for anything else, -1, which matches nothing."""
    return int(text) if text and text.isdecimal() and len(text) < 10 else -1


def _offsets(text: str | None) -> list[Any]:
    pairs = [pair.partition("-") for pair in (text or "").split(maxsplit=MAX_SPANS)]
    return [[whole_number(start), whole_number(end)] for start, _, end in pairs]


def _lines(text: str | None) -> list[str]:
    return [line for line in (text or "").splitlines() if line.strip()]


def _texts(fields: Sequence[Field], texts: Mapping[str, str]) -> list[dict[str, str]]:
    return [
        {"name": field.name, "label": field.label, "html": exact_html(texts[field.name])}
        for field in fields
        if texts.get(field.name)
    ]


def _live(rubric: Rubric, raw: Raw) -> SafeString:
    state = draft(rubric, raw)
    scores = []
    for derived in rubric.derived:
        if derived.show:
            value = state.values.get(derived.name)
            labels = rubric.outcomes[derived.name].labels
            scores.append((derived.label, "–" if value is None else labels.get(value, str(value))))
    context = {"asked": " ".join(sorted(state.asked)), "scores": scores}
    return render_to_string("annotation/form/live.html", context)


@lru_cache(maxsize=1024)
def _blank_questions(rubric: Rubric, index: int) -> SafeString:
    return _questions(rubric, index, {}, {})


def _questions(rubric: Rubric, index: int, raw: Raw, errors: Mapping[str, str]) -> SafeString:
    keys = keys_for(rubric)
    context = {
        "show_points": any(derived.show for derived in rubric.derived),
        "live": _live(rubric, raw),
        "questions": [
            {
                "question": question,
                "name": f"{index}-{question.name}",
                "condition": rubric.condition_text(question),
                "error": errors.get(question.name),
                "key": keys.get((question.name, "")),
                **_inputs(question, raw.get(question.name), keys),
            }
            for question in rubric.questions
        ],
    }
    return render_to_string("annotation/form/questions.html", context)


def _inputs(question: Question, answer: Any, keys: Mapping[tuple[str, str], str]) -> dict[str, Any]:
    if isinstance(question, Spans):
        marks = [(m["start"], m["end"]) if isinstance(m, dict) else m for m in answer or ()]
        return {
            "offsets": " ".join(f"{m[0]}-{m[1]}" for m in marks if not isinstance(m, str)),
            "words": "\n".join(m for m in marks if isinstance(m, str)),
        }
    if not isinstance(question, Choice | Scale | Checklist):
        return {"text": answer or ""}
    chosen = answer if isinstance(answer, list) else [] if answer is None else [str(answer)]
    return {
        "options": [
            {
                "part": part,
                "checked": part.name in chosen,
                "key": keys.get((question.name, part.name)),
            }
            for part in parts_of(question)
        ]
    }
