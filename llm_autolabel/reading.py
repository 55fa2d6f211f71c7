"""Reading a model's answer. What it says is judged by the validator that judges people."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from criteria import AnswerError, Checklist, Rubric, Spans, Value
from criteria.answers import read_answers
from criteria.spans import clean_spans
from llm_autolabel.steps import MAX_QUOTE, Step
from tabular.errors import InputError

WRAPPED = re.compile(r"(?:<think>.*?</think>\s*)?(?:```(?:json)?)?(.*?)(?:```)?", re.DOTALL)


@dataclass
class Reading:
    answers: dict[str, Any] = field(default_factory=dict)
    evidence: list[dict[str, Any]] = field(default_factory=list)
    misquotes: list[dict[str, str]] = field(default_factory=list)


def read_step(
    rubric: Rubric, step: Step, content: str, fields: Mapping[str, str], earlier: Mapping[str, Any]
) -> Reading:
    """Raises InputError. A quotation that is not in the text is noted, and never marked."""
    reading, names = Reading(), [question.name for question in step.questions]
    raw = read_object(content, names)
    for question in step.questions:
        if isinstance(given := raw.get(question.name), list):
            if isinstance(question, Checklist):
                raw[question.name] = [_row(rubric, question, e, fields, reading) for e in given]
            # Where marks are all that is asked, or are required, a wrong one fails the answer.
            elif isinstance(question, Spans) and rubric.outcomes and not question.required:
                raw[question.name] = [e for e in given if _stands(question, e, fields, reading)]
    answers, _, errors = read_answers(rubric, {**earlier, **raw}, fields)
    for question in step.questions:
        # A missing list would otherwise pass as "nothing applies".
        null_list = isinstance(question, Checklist) and raw.get(question.name) is None
        if question.name in answers and (question.name not in raw or null_list):
            errors[question.name] = "It was not answered."
    if errors := {name: errors[name] for name in names if name in errors}:
        raise AnswerError(errors)
    reading.answers = {name: answers[name] for name in names if name in answers}
    reading.evidence = _once_each(e for e in reading.evidence if e["question"] in answers)
    reading.misquotes = _once_each(e for e in reading.misquotes if e["question"] in answers)
    return reading


def read_scoring(rubric: Rubric, content: str, computed: Mapping[str, Value]) -> dict[str, Value]:
    """The model's own values, for those that the rubric's rules could work out."""
    raw = read_object(content, [value.name for value in rubric.derived])
    wanted = [value for value in rubric.derived if value.name in computed]
    return {value.name: value.outcome.parse(str(raw.get(value.name))) for value in wanted}


def storable(text: str, most: int | None = None) -> str:
    """Without the characters that a database refuses."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text[:most])


def _once_each(quotations: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return list({tuple(each.values()): each for each in quotations}.values())


def read_object(content: str, names: list[str]) -> dict[str, Any]:
    unwrapped = WRAPPED.fullmatch(content.strip())
    try:
        raw = json.loads(unwrapped[1] if unwrapped else content, object_pairs_hook=_no_second_key)
    except (json.JSONDecodeError, RecursionError):
        raw = None
    except ValueError as error:  # a key given twice, or a number of thousands of digits
        raise InputError(str(error)) from None
    if not isinstance(raw, dict):
        raise InputError("The answer is not a JSON object.")
    if unknown := [key for key in raw if key not in names]:
        raise InputError(f"“{unknown[0][:64]}” was not asked. The keys are: {', '.join(names)}.")
    return raw


def _no_second_key(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if any(found[key] != value for key, value in pairs):
        raise ValueError("The answer gives one key two values.")
    return found


def _row(
    rubric: Rubric, question: Checklist, entry: Any, fields: Mapping[str, str], reading: Reading
) -> Any:
    if not isinstance(entry, dict):
        return entry
    row, quote = entry.get("row"), entry.get("quote")
    if isinstance(row, str) and isinstance(quote, str) and quote.strip():
        if len(quote) == MAX_QUOTE:  # the schema's limit has cut or bent its last word
            quote = quote.rsplit(maxsplit=1)[0]
        about = {"question": question.name, "row": storable(row, 100)}
        for each in (*reversed(rubric.item_fields), *rubric.shared_fields):
            if span := _find(quote, fields.get(each.name, "")):
                reading.evidence.append({**about, "field": each.name, **span})
                break
        else:
            reading.misquotes.append({**about, "text": storable(quote, 500)})
    return row


def _stands(question: Spans, entry: Any, fields: Mapping[str, str], reading: Reading) -> bool:
    if (
        isinstance(entry, str)
        and entry.strip()
        and not _find(entry, fields.get(question.field, ""))
    ):
        reading.misquotes.append({"question": question.name, "text": storable(entry, 500)})
        return False
    return True


def _find(quote: str, text: str) -> dict[str, Any] | None:
    try:
        return clean_spans([quote], text)[0]
    except InputError:
        return None
