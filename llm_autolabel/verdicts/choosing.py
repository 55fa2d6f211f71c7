"""The choices that the verdicts share: an outcome, the models, the people and a class."""

from collections.abc import Sequence

from annotation.models import GoldSet
from criteria import Outcome, Value
from llm_autolabel.verdicts.judged import Judged
from reports.ask import Ask
from reports.choosing import choose_outcome, same_values, with_outcomes
from reports.document import Empty
from reports.sources import Kind, Source
from reports.wording import value_label
from tabular.errors import InputError

MOST_MODELS = 12


def nothing_yet(title: str, purpose: str) -> Empty:
    needs = "It needs people's labels, and a run from the Models tab or an imported column"
    return Empty(title, f"{purpose} {needs}, on the same outcome.")


def can_be_judged(source: Source) -> bool:
    return source.kind == Kind.MODEL or (source.kind == Kind.IMPORT and not source.is_group)


def can_face(model: Source, people: Source, name: str) -> bool:
    """Nothing is judged by a model, by itself, or by a gold set that was made from it."""
    if model is people or people.kind == Kind.MODEL or not can_be_judged(model):
        return False
    gold = gold_of(people)
    if gold and gold.source_id == model.label_set.pk:
        return False
    return same_values(model.outcomes[name], people.outcomes[name])


def gold_of(source: Source) -> GoldSet | None:
    return source.label_set.gold_set if source.kind == Kind.GOLD else None


def choose_contest(ask: Ask) -> tuple[str, list[Source], list[Source]] | None:
    """An outcome, the sets that give it, and those of them that some model can be judged by:
    groups of people, then gold sets from the latest, then lone columns."""
    sources = with_outcomes(ask.sources)

    def judges(name: str) -> list[Source]:
        giving = [source for source in sources if name in source.outcomes]
        return [each for each in giving if any(can_face(m, each, name) for m in giving)]

    names = {name for source in sources for name in source.outcomes}
    if not (usable := {name for name in names if judges(name)}):
        return None
    name, giving = choose_outcome(ask, sources, usable)
    found = judges(name)
    golds = [each for each in reversed(found) if each.kind == Kind.GOLD]
    return name, giving, [*(s for s in found if s.is_group), *golds, *filter(can_be_judged, found)]


def choose_models(ask: Ask, sources: Sequence[Source], name: str) -> list[Judged]:
    sources = sorted(sources, key=lambda source: source.kind != Kind.MODEL)
    options = {source.key: source.name for source in sources}
    chosen = ask.many("sets", "Models", options, list(options)[:MOST_MODELS])
    if len(chosen) > MOST_MODELS:
        raise InputError(f"Choose at most {MOST_MODELS} models.")
    return [Judged(ask, source, name) for source in sources if source.key in chosen]


def facing(sources: Sequence[Source], people: Source, name: str) -> list[Source]:
    return [source for source in sources if can_face(source, people, name)]


def choose_class(ask: Ask, outcome: Outcome) -> Value:
    """The default is 1 of 0 and 1, and otherwise the first."""
    if outcome.categories is None:
        raise InputError(f"“{outcome.label}” is an open number. Choose an outcome with classes.")
    values = {str(value): value for value in outcome.categories}
    options = {key: value_label(outcome, value) for key, value in values.items()}
    default = next((k for k in ("1", "yes") if k in values and len(values) == 2), "")
    return values[ask.one("class", "Class", options, default)]


def class_name(outcome: Outcome, value: Value) -> str:
    """In quotes, after the outcome's own name unless it is the same."""
    return f"“{': '.join(dict.fromkeys([outcome.label, value_label(outcome, value)]))}”"
