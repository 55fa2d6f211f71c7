"""Checks what a rubric's questions and rules refer to, and puts them in working order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from criteria.conditions import Rule, Ticks, make_rule
from criteria.derived import Derived
from criteria.formulas import Formula, make_formula
from criteria.outcomes import Outcome
from criteria.problems import Mistake, at, quoted
from criteria.questions import Checklist, Choice, Question, Scale
from tabular.errors import did_you_mean


@dataclass(frozen=True)
class Stage:
    """A question, its condition, and the derived values that its answer completes."""

    question: Question
    rule: Rule | None
    formulas: tuple[Formula, ...]


def make_plan(questions: Sequence[Question], derived: Sequence[Derived]) -> dict[str, Stage]:
    by_name = {question.name: question for question in questions}
    names = [*by_name, *(value.name for value in derived)]
    known: dict[str, Outcome | Ticks] = {}
    for question in questions:
        # Conditions are read beside the form, which shows prompts and not labels.
        if isinstance(question, Checklist):
            known[question.name] = Ticks(question.prompt, {r.name: r.label for r in question.rows})
        elif isinstance(question, Choice | Scale):
            known[question.name] = replace(question.outcome, label=question.prompt)

    ready_after = {name: i for i, name in enumerate(by_name)}
    formulas = []
    for i, value in enumerate(derived):
        with at("derived", i):
            for name in value.inputs:
                with at("points", "of", "sum", "all", "any", name):
                    _check_input(name, known, by_name, names)
            formulas.append(make_formula(value, known, by_name))
        known[value.name] = value.outcome
        ready_after[value.name] = max(ready_after[name] for name in value.inputs)

    plan = {}
    for i, question in enumerate(questions):
        rule = None
        if when := question.when:
            with at("questions", i, "when"):
                for name in when.all or when.any:
                    with at("all", "any", name):
                        _check_input(name, known, by_name, names)
                        if ready_after[name] >= i:
                            raise Mistake(f"{name} is not known until after this question.")
                rule = make_rule(when, known)
        completed = tuple(formula for formula in formulas if ready_after[formula.name] == i)
        plan[question.name] = Stage(question, rule, completed)
    return plan


def _check_input(
    name: str, known: Collection[str], questions: Collection[str], names: Collection[str]
) -> None:
    if name in known:
        return
    if name in questions:
        raise Mistake(f"{name} is answered in free words, which a rule can't use.")
    if name in names:
        raise Mistake(f"{name} must be derived before it is used. List it earlier.")
    raise Mistake(f"Nothing is named {quoted(name)}. {did_you_mean(name, known)}")
