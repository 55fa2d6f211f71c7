"""The choices that most reports begin with: an outcome, and the label sets that give it."""

from collections.abc import Container, Iterable, Sequence

from criteria import Outcome
from reports.ask import Ask
from reports.sources import Source
from reports.wording import LEADING

OTHER_VALUES = "Their rubrics give this outcome different values, so the labels can't be compared."


def choose_outcome(
    ask: Ask, sources: Sequence[Source], among: Container[str] | None = None
) -> tuple[str, list[Source]]:
    """Its name, and the sources that give it. At least one source must have an outcome.

    The default is the one that most groups of raters share, and of those their main one.
    """
    options: dict[str, str] = {}
    for source in sources:
        for name, outcome in source.outcomes.items():
            if among is None or name in among:
                options.setdefault(name, outcome.label)

    def standing(name: str) -> tuple[int, int, int]:
        giving = [source for source in sources if name in source.outcomes]
        main = sum(bool(s.rubric and s.rubric.main_outcome == name) for s in giving)
        return sum(source.is_group for source in giving), len(giving), main

    name = ask.one("outcome", "Outcome", options, max(options, key=standing))
    return name, [source for source in sources if name in source.outcomes]


def choose_sets(ask: Ask, sources: Sequence[Source], default: Iterable[Source]) -> list[Source]:
    chosen = ask.many("sets", "Label sets", _options(sources), (s.key for s in default))
    return [source for source in sources if source.key in chosen]


def choose_set(
    ask: Ask, sources: Sequence[Source], name: str = "set", label: str = "Label set"
) -> Source:
    """The first is the default."""
    chosen = ask.one(name, label, _options(sources))
    return next(source for source in sources if source.key == chosen)


def choose_coefficient(ask: Ask, outcome: Outcome) -> str:
    """Among those for any number of raters. Gwet's needs a fixed list of values."""
    options = {LEADING: "Krippendorff's α", "fleiss_kappa": "Fleiss' κ"}
    if outcome.categories is not None:
        options["gwet_ac1"] = "Gwet's AC1" if outcome.level == "nominal" else "Gwet's AC2"
    return ask.one("coefficient", "Coefficient", options | {"percent": "Percent agreement"})


def with_outcomes(sources: Iterable[Source]) -> list[Source]:
    """Those that have something to measure."""
    return [source for source in sources if source.has_labels and source.outcomes]


def same_values(first: Outcome, second: Outcome) -> bool:
    return set(first.categories or ()) == set(second.categories or ())


def same_scale(first: Outcome, second: Outcome) -> bool:
    """Whether a coefficient means the same for both."""
    in_order = first.level == "nominal" or first.categories == second.categories
    return same_values(first, second) and first.level == second.level and in_order


def _options(sources: Sequence[Source]) -> dict[str, str]:
    return {source.key: source.name for source in sources}
