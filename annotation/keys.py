"""Which key picks which answer."""

from collections.abc import Sequence
from typing import NamedTuple

from criteria import Checklist, Choice, Option, Row, Rubric, Scale, Spans

KEYBOARD = ("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm")


class Point(NamedTuple):
    """A point of a scale, in the shape of an option."""

    name: str
    label: str


def parts_of(question: Choice | Scale | Checklist) -> Sequence[Option | Row | Point]:
    if isinstance(question, Scale):
        points = range(question.min, question.max + 1)
        return [Point(str(point), question.labels.get(point, "")) for point in points]
    return question.options if isinstance(question, Choice) else question.rows


def keys_for(rubric: Rubric) -> dict[tuple[str, str], str]:
    """Keys by (question, answer). A marking question has one, under the answer "".

    A question starts a new row of the keyboard where there are enough rows. The first scale of
    single digits gets those digits. Answers past the last key are reached with Tab and arrows.
    """
    keys: dict[tuple[str, str], str] = {}
    rows = list(KEYBOARD)
    wanted: dict[str, list[str]] = {}
    for question in rubric.questions:
        if isinstance(question, Spans):
            wanted[question.name] = [""]
        elif isinstance(question, Choice | Scale | Checklist):
            wanted[question.name] = [part.name for part in parts_of(question)]
    scales = [q.name for q in rubric.questions if isinstance(q, Scale) and 0 <= q.min < q.max <= 9]
    if scales:
        keys = {(scales[0], digit): digit for digit in wanted.pop(scales[0])}
        del rows[0]
    sizes = [len(answers) for answers in wanted.values()]
    one_row_each = len(sizes) <= len(rows) and all(map(lambda n, row: n <= len(row), sizes, rows))
    free = iter("".join(rows))
    for number, (name, answers) in enumerate(wanted.items()):
        letters = iter(rows[number]) if one_row_each else free
        keys |= {(name, answer): key for answer, key in zip(answers, letters, strict=False)}
    return keys
