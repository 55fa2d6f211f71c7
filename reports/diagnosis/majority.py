"""What most of an item's raters answered, criterion by criterion."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby
from typing import Any

from agreement.vote import majority
from criteria import AnswerError, Checklist, Question, Rubric, Spans, clean_answers, draft, score
from reports.wording import value_label
from tabular.errors import InputError

Answers = Mapping[str, Any]


def majority_answers(
    rubric: Rubric, given: Sequence[Answers], fields: Mapping[str, str]
) -> dict[str, Any]:
    """Refused if a vote is tied, or if the answers would add up to a label that most raters did
    not give, as when they reach the same label by different rows."""
    raw: dict[str, Any] = {}
    for question in rubric.questions:
        if question.name in draft(rubric, raw).asked:
            votes = [answers[question.name] for answers in given if question.name in answers]
            raw[question.name] = _vote(question, votes, fields)
    try:
        answers = clean_answers(rubric, raw, fields)
    except AnswerError as error:
        raise _no_majority(rubric.question(next(iter(error.errors))).label) from None
    if name := rubric.main_outcome:
        outcome, result = rubric.outcomes[name], score(rubric, answers).get(name)
        values = Counter(
            value for each in given if (value := score(rubric, each).get(name)) is not None
        )
        if values and (voted := majority(values)) != result:
            if voted is None:
                raise _no_majority(outcome.label)
            reached = f"“{value_label(outcome, voted)}” on “{outcome.label}”"
            raise InputError(f"The majority reaches {reached}, but by different answers.")
    return answers


def coverage(text: str, marks: Sequence[Sequence[Mapping[str, Any]]]) -> list[int]:
    """For each character, how many raters marked it. `marks` has each rater's spans."""
    steps = [0] * (len(text) + 1)
    for spans in marks:
        reached = 0
        for span in spans:  # sorted, and they may overlap
            start, reached = max(span["start"], reached), max(span["end"], reached)
            steps[start] += 1
            steps[reached] -= 1
    return list(accumulate(steps[:-1]))


def _vote(question: Question, votes: list[Any], fields: Mapping[str, str]) -> Any:
    if isinstance(question, Checklist):
        ticks = Counter(row for rows in votes for row in rows)
        for row in question.rows:
            if 2 * ticks[row.name] == len(votes):
                raise _no_majority(row.label)
        return [row for row, n in ticks.items() if 2 * n > len(votes)]
    if isinstance(question, Spans):
        depth = coverage(fields.get(question.field, ""), votes)
        runs = groupby(range(len(depth)), lambda place: 2 * depth[place] > len(votes))
        return [[run[0], run[-1] + 1] for run in (list(each) for most, each in runs if most)]
    leader = majority(Counter((vote,) for vote in votes))
    if leader is None and votes and question.type != "text":
        raise _no_majority(question.label)
    return leader[0] if leader else None


def _no_majority(label: str) -> InputError:
    return InputError(f"There is no majority on “{label}”.")
