"""Which studies have messages with replies, and which of their fields is the message."""

from annotation.models import Study
from criteria import Outcome
from tabular.errors import InputError

NEEDS = (
    "This needs a study of threads: a rubric with a shared field, such as the comment, and an "
    "outcome whose values are -1, 0 and 1."
)


def is_reaction(outcome: Outcome) -> bool:
    return set(outcome.categories or ()) == {-1, 0, 1}


def has_reactions(study: Study) -> bool:
    shared = study.dataset and study.dataset.shared_fields
    return bool(shared) and any(map(is_reaction, study.outcomes().values()))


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
