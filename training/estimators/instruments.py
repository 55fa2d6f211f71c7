"""Labelling generated replies with the LLM run or classifier that labels real ones."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from annotation.models import Item, LabelSet
from criteria import Value
from llm_autolabel import connections
from llm_autolabel.models import Cause, Connection, Run
from llm_autolabel.steps import SCORING
from llm_autolabel.units import MAX_SIBLINGS, Script, Unit
from tabular.errors import InputError
from training import texts
from training.models import Classifier

if TYPE_CHECKING:
    from llm_autolabel.calling import Purse

Page = list[dict[str, str]]  # the fields of each reply to one message
# By a page's index: each reply's value, or why it has none.
Labelled = Iterator[dict[int, list[Value | Exception]]]

PAGES_AT_ONCE = 50


def rater_of(label_set: LabelSet | None) -> Run | Classifier:
    found: Run | Classifier | None = None
    if label_set and label_set.study_id:
        found = getattr(label_set, "run", None) or getattr(label_set, "classifier", None)
    if found is None:
        raise InputError("The model that labels its replies has been removed from the study.")
    return found


def connection_of(run: Run) -> Connection:
    return connections.offered_for(run.connection.base_url, run.connection.model)


def by_classifier(
    classifier: Classifier, pages: Sequence[Page], tick: Callable[[], None]
) -> Labelled:
    from training import deciding

    decide = deciding.load(classifier, tick)
    for start in range(0, len(pages), PAGES_AT_ONCE):
        some = pages[start : start + PAGES_AT_ONCE]
        said = iter(decide([texts.text_of(f, classifier.fields) for page in some for f in page]))
        yield {at: [next(said)[0] for _ in page] for at, page in enumerate(some, start)}


def by_run(
    run: Run, outcome: str, pages: Sequence[Page], purse: "Purse", tick: Callable[[], None]
) -> Labelled:
    """With the run's own prompts and settings. A page is given once all its replies are done."""
    from llm_autolabel.calling import ask_all

    script, connection = Script(run), connection_of(run)
    script.steps.pop(SCORING, None)
    open_pages = {
        at: [
            Unit(script, Item(fields=fields), 0, (page[:n] + page[n + 1 :])[:MAX_SIBLINGS])
            for n, fields in enumerate(page)
        ]
        for at, page in enumerate(pages)
    }
    while open_pages:
        # Few pages at a time, so that a stop loses little that has been paid for.
        some = list(open_pages)[: connection.concurrency]
        units = [unit for at in some for unit in open_pages[at] if unit.wanted()]
        calls = [unit.call_for(unit.wanted()[0]) for unit in units]
        bodies = [script.body(call) | {"model": connection.model} for call in calls]
        for wave in ask_all(connection, bodies, purse, tick):
            for n, reply in wave.items():
                calls[n].reply, calls[n].cause = reply.text, reply.cause
                calls[n].message = reply.message
                units[n].take(calls[n])
            done = [at for at in some if not any(unit.wanted() for unit in open_pages[at])]
            some = [at for at in some if at not in done]
            yield {at: [_value(unit, outcome) for unit in open_pages.pop(at)] for at in done}


def _value(unit: Unit, outcome: str) -> Value | Exception:
    if call := unit.failure:
        return InputError(f"{Cause(call.cause).label}. {call.message}")
    return unit.values.get(outcome, InputError(f"The rubric gave it no “{outcome}”."))
