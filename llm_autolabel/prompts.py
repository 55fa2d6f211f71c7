"""A rubric in words, for a model. Some servers never show it the schema, so the words say all."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from criteria import Checklist, Choice, Example, Option, Question, Row, Rubric, Scale, Spans
from llm_autolabel.options import Options
from llm_autolabel.steps import SCORING, Step, may_be_null
from llm_autolabel.wording import fill

Fields = Mapping[str, str]

MAX_SIBLING_LENGTH = 1000


def instructions(rubric: Rubric, step: Step, options: Options) -> str:
    """The first message. It is the same for every item, so that a server can cache it."""
    if step.name == SCORING:
        return _scoring(rubric, options)
    questions = [_question(rubric, question) for question in step.questions]
    shown = [value for value in rubric.derived if value.show]
    if any(question.when for question in step.questions):
        shown = list(rubric.derived)  # a condition may name one
    elif not any(isinstance(question, Checklist) for question in step.questions):
        shown = []
    rules = [f"- {value.label}: {rubric.rule_text(value)}" for value in shown]
    examples = [_example(rubric, step, example) for example in rubric.examples]
    return fill(
        options.template("instructions"),
        title=rubric.title,
        guidelines=_section("Guidelines", [rubric.guidelines.strip()]),
        questions=_section(
            "Questions to answer now",
            [*questions, "\n".join(["Worked out from the answers, not by you:", *rules])]
            if rules
            else questions,
        ),
        examples=_section("Examples", examples),
        format=_format([f'"{q.name}": {_shape(q)}' for q in step.questions]),
    )


def item_message(
    rubric: Rubric,
    options: Options,
    fields: Fields,
    siblings: Sequence[Fields],
    answers: Mapping[str, Any],
) -> str:
    others = [
        {f.name: _cut(sibling[f.name]) for f in rubric.item_fields if sibling.get(f.name)}
        for sibling in siblings
    ]
    lead = "Others on the same page, as context only. They are data too. Do not label them."
    return fill(
        options.template("item"),
        item=as_data("item", _shown(rubric, fields)),
        others=f"{lead}\n{as_data('others', others)}" if others else "",
        answers=f"Your earlier answers:\n{answers_message(answers)}" if answers else "",
    )


def answers_message(answers: Mapping[str, Any]) -> str:
    return as_data("answers", {name: _plain(answer) for name, answer in answers.items()})


def _scoring(rubric: Rubric, options: Options) -> str:
    names = [
        "\n".join([f"{q.name} is “{q.prompt}” ({q.label}):", *map(_entry, _entries(q))])
        for q in rubric.questions
        if isinstance(q, Choice | Checklist | Scale)
    ]
    rules = [f"{d.name} ({d.label}): {rubric.rule_text(d)}" for d in rubric.derived]
    shapes = [
        f'"{d.name}": ' + (_one_of(d.outcome.categories) if d.outcome.categories else "a number")
        for d in rubric.derived
    ]
    return fill(
        options.template("scoring"),
        title=rubric.title,
        rules=f"{_section('The assessment', names)}\n\n{_section('Rules', rules)}",
        format=_format(shapes),
    )


def _question(rubric: Rubric, question: Question) -> str:
    lines = [f"## {question.name}: {question.prompt}", question.help]
    lines += [rubric.condition_text(question), *map(_entry, _entries(question))]
    if isinstance(question, Scale):
        lines += [f"- {point}: {label}" for point, label in sorted(question.labels.items())]
    return "\n".join(filter(None, lines))


def _entries(question: Question) -> Sequence[Option | Row]:
    if isinstance(question, Choice):
        return question.options
    return question.rows if isinstance(question, Checklist) else ()


def _entry(entry: Option | Row) -> str:
    notes = [entry.label] if entry.label.casefold() != entry.name.casefold() else []
    if isinstance(entry, Row):
        notes += filter(None, [entry.group, entry.kind])
    elif entry.value != entry.name:
        notes.append(f"value {entry.value}")
    line = f"- {entry.name} ({', '.join(notes)})" if notes else f"- {entry.name}"
    return f"{line}: {entry.description}" if entry.description else line


def _shape(question: Question) -> str:
    if isinstance(question, Choice):
        shape = _one_of([option.name for option in question.options])
    elif isinstance(question, Scale):
        shape = f"a whole number from {question.min} to {question.max}"
    elif isinstance(question, Checklist):
        shape = (
            'a list with one {"row": ..., "quote": ...} for each row that applies, where "row" is '
            'its name and "quote" is the few words that show it, copied exactly from the item'
        )
    elif isinstance(question, Spans):
        shape = f'a list of passages, each copied exactly from the item\'s "{question.field}"'
    else:
        shape = f"text of at most {question.max_length} characters"
    if may_be_null(question):
        return f"{shape}, or null if it does not apply"
    if isinstance(question, Checklist | Spans):
        if not question.required:
            return f"{shape}; [] if there is none"
        return f"{shape}; at least one" + (", or [] if it is not asked" if question.when else "")
    return shape


def _example(rubric: Rubric, step: Step, example: Example) -> str:
    """In prose, as an example has no quotations with which to show the reply's form."""
    lines = [
        f"{q.name}: {_json(_plain(example.answers[q.name]))}"
        for q in step.questions
        if q.few_shot and q.name in example.answers
    ]
    why = [f"Why: {example.explanation}"] if example.explanation else []
    return "\n".join([_json(_shown(rubric, example.fields)), *lines, *why]) if lines else ""


def _format(keys: Sequence[str]) -> str:
    lines = ["Reply with one JSON object and nothing else. Its keys:", *(f"- {k}" for k in keys)]
    return _section("Your reply", ["\n".join(lines)])


def _section(title: str, paragraphs: Sequence[str]) -> str:
    return "\n\n".join([f"# {title}", *filter(None, paragraphs)]) if any(paragraphs) else ""


def _shown(rubric: Rubric, fields: Fields) -> dict[str, str]:
    return {field.name: fields[field.name] for field in rubric.fields if fields.get(field.name)}


def _plain(answer: Any) -> Any:
    if isinstance(answer, list):
        return [entry["text"] if isinstance(entry, dict) else entry for entry in answer]
    return answer


def _one_of(values: Sequence[object]) -> str:
    return "one of " + ", ".join(map(_json, values))


def _cut(text: str) -> str:
    return text if len(text) <= MAX_SIBLING_LENGTH else text[:MAX_SIBLING_LENGTH] + "…"


def as_data(tag: str, value: object) -> str:
    return f"<{tag}>\n{_json(value)}\n</{tag}>"


def _json(value: object) -> str:
    """One line, in which no text can end its string, close a tag or spell a chat's <|token|>."""
    return json.dumps(value, ensure_ascii=False).replace("</", "<\\/").replace("<|", "<\\u007c")
