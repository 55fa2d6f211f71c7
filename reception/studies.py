"""Which studies have messages with replies, and which of their fields is the message."""

from collections.abc import Iterable
from dataclasses import replace

from annotation.models import Study
from criteria import Outcome
from reports.sources import Kind, Source
from tabular.errors import InputError

NEEDS = (
    "This needs a study of threads: a rubric with a shared field, such as the comment, and an "
    "outcome whose values are -1, 0 and 1."
)
# A model is what labels a whole corpus, so it comes first.
PREFERRED = (Kind.MODEL, Kind.GOLD, Kind.PEOPLE, Kind.IMPORT)


def is_reaction(outcome: Outcome) -> bool:
    return set(outcome.categories or ()) == {-1, 0, 1}


def has_reactions(study: Study) -> bool:
    shared = study.dataset and study.dataset.shared_fields
    return bool(shared) and any(map(is_reaction, study.outcomes().values()))


def reaction_sources(study: Study, sources: Iterable[Source]) -> list[Source]:
    """Those that can give PONOS, with no other outcomes. The default comes first."""
    if not has_reactions(study):
        return []
    names = {name for name, outcome in study.outcomes().items() if is_reaction(outcome)}
    found = [
        replace(source, outcomes=own)
        for source in sources
        if source.has_labels
        and (own := {n: o for n, o in source.outcomes.items() if n in names and is_reaction(o)})
    ]
    return sorted(found, key=_rank)


def _rank(source: Source) -> tuple[bool, int, bool, int]:
    """The latest of its kind, and an LLM before a classifier. One that was trained on these
    replies comes last, since it labels only the few that it has not seen."""
    labels = source.label_set
    classifier = (
        source.kind == Kind.MODEL and labels.outcome and getattr(labels, "classifier", None)
    )
    partial = bool(classifier and classifier.n_seen)
    return partial, PREFERRED.index(Kind(source.kind)), bool(classifier), -labels.pk


def why_no_threads(study: Study) -> str:
    if study.dataset is None and any(map(is_reaction, study.outcomes().values())):
        return "Add its items first: sample comments with their replies on its import page."
    return NEEDS


def message_field(study: Study) -> str:
    """The last shared field that is required. Those before it, such as a topic, are context."""
    if study.dataset is None or not has_reactions(study):
        raise InputError(why_no_threads(study))
    rubrics = [arm.rubric.parsed for arm in study.arms.select_related("rubric")]
    required = {f.name for rubric in rubrics for f in rubric.shared_fields if not f.optional}
    return str(sorted(study.dataset.shared_fields, key=required.__contains__)[-1])
