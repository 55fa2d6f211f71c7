import json
from collections.abc import Iterator, Sequence
from functools import lru_cache

from annotation.ballots import CHUNK, as_text
from annotation.export.answers import answer_columns
from annotation.export.table import Export, headed
from annotation.models import LabelSet, Study
from annotation.studies import find_arm
from tabular.errors import InputError, did_you_mean

Kind = LabelSet.Kind

SOURCES = [Kind.PEOPLE, Kind.MODEL, Kind.IMPORT, Kind.TIE_BREAK, Kind.DECISION]
# No rubric may use these names: see criteria.rubric.EXPORT_COLUMNS.
BEFORE = {"item": str, "rater": str, "arm": str}
AFTER = {"source": str, "status": str, "simulated": bool, "excluded": bool, "rubric": str}
AFTER |= {"seconds": float, "sequence": int, "revision": int, "task": int, "label_set": str}


def export_labels(
    study: Study, *, everything: bool = False, arm: str | None = None, source: str | None = None
) -> Export:
    """The labels that count or, with `everything`, all that were ever stored.

    `source` is a kind of label set, or the name of one.
    """
    arms = list(study.arms.select_related("rubric"))
    label_sets = list(study.label_sets().filter(kind__in=SOURCES).select_related("arm"))
    if source is not None:
        label_sets = _from(label_sets, source)
    rubrics = {each.rubric_id: str(each.rubric) for each in arms}
    columns = answer_columns([each.rubric.parsed for each in arms])
    if arm is not None:
        only = find_arm(study, arm)
        label_sets = [each for each in label_sets if each.arm_id == only.pk]
        own = {part.name for part in (*only.rubric.parsed.questions, *only.rubric.parsed.derived)}
        columns = {name: group for name, group in columns.items() if name in own}
    questions = [group[0] for group in columns.values()]
    extras = [column for group in columns.values() for column in group[1:]]

    @lru_cache(4096)
    def cells(answers: str, values: str) -> tuple[list[object], list[object]]:
        given = json.loads(answers), json.loads(values)
        return [c.read(*given) for c in questions], [c.read(*given) for c in extras]

    def rows_of(label_set: LabelSet) -> Iterator[Sequence[object]]:
        labels = label_set.labels.all() if everything else study.counted_labels(label_set)
        # Read apart, since Django would convert their flags once for every label.
        marks = label_set.raters.values_list("pk", "name", "simulated", "excluded")
        raters = {pk: rest for pk, *rest in marks}
        query = labels.order_by("item_id", "pk").values_list(
            *("item__key", "rater_id", "status", "rubric_id", "seconds", "sequence", "revision"),
            *("item__task", as_text("answers"), as_text("values")),
        )
        arm_name, kind = label_set.arm.name if label_set.arm else None, label_set.kind
        for row in query.iterator(CHUNK):
            key, rater, status, rubric, seconds, step, revision, task, answers, values = row
            name, simulated, excluded = raters.get(rater) or marks.get(pk=rater)[1:]  # just joined
            own, extra = cells(answers, values)
            yield (
                key, name, arm_name, *own, kind, status, simulated, excluded, rubrics.get(rubric),
                seconds, step or None, revision, task + 1, label_set.name, *extra,
            )  # fmt: skip

    named, more = ([(c.name, c.kind) for c in part] for part in (questions, extras))
    header = headed([*BEFORE.items(), *named, *AFTER.items(), *more])
    rows = (row for label_set in label_sets for row in rows_of(label_set))
    return Export("all-labels" if everything else "labels", header, rows)


def _from(label_sets: Sequence[LabelSet], source: str) -> list[LabelSet]:
    if (kind := source.replace("-", "_")) in SOURCES:
        return [each for each in label_sets if each.kind == kind]
    if named := [each for each in label_sets if each.name == source]:
        return named
    hint = did_you_mean(source, [*(kind.value for kind in SOURCES), *map(str, label_sets)])
    raise InputError(f"There is no source “{source}”. {hint}")
