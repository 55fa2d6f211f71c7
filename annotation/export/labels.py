import json
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby

from annotation.ballots import CHUNK, as_text
from annotation.export.answers import Column, answer_columns
from annotation.export.table import Export, headed
from annotation.models import LabelSet, Study
from annotation.studies import find_arm
from tabular.batches import Batch, Batches, Cells, Shared, transposed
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

    def batches_of(label_set: LabelSet) -> Iterator[Batch]:
        labels = label_set.labels.all() if everything else study.counted_labels(label_set)
        # Read apart, since Django would convert their flags once for every label.
        marks = label_set.raters.values_list("pk", "name", "simulated", "excluded")
        raters = {pk: rest for pk, *rest in marks}
        arm_name = label_set.arm.name if label_set.arm else None

        def rater(pk: int) -> Sequence[object]:
            return raters.get(pk) or marks.get(pk=pk)[1:]  # they have just joined

        def standing(key: tuple[int, str, int]) -> Sequence[object]:
            return label_set.kind, key[1], *rater(key[0])[1:], rubrics.get(key[2])

        query = labels.order_by("item_id", "pk").values_list(
            *("item__key", "rater_id", "status", "rubric_id", "seconds", "sequence", "revision"),
            *("item__task", as_text("answers"), as_text("values")),
        )
        for batch in transposed(query.iterator(CHUNK), CHUNK):
            item, by, status, rubric, seconds, step, revision, task, answers, values = batch
            yield [
                item,
                Shared(by, lambda pk: (rater(pk)[0], arm_name)),
                *_answers(questions, answers, values),
                Shared(list(zip(by, status, rubric, strict=True)), standing),
                seconds,
                [place or None for place in step],
                revision,
                [place + 1 for place in task],
                Shared([label_set.name] * len(item), lambda name: [name]),
                *_answers(extras, answers, values),
            ]

    named, more = ([(c.name, c.kind) for c in part] for part in (questions, extras))
    header = headed([*BEFORE.items(), *named, *AFTER.items(), *more])
    rows = Batches(batch for label_set in label_sets for batch in batches_of(label_set))
    return Export("all-labels" if everything else "labels", header, rows)


def _answers(columns: Sequence[Column], answers: Cells, values: Cells) -> Iterator[Shared]:
    """Labels that differ in their marks or comments mostly still have the same values."""
    parsed = lru_cache(None)(json.loads)

    def of_values(group: list[Column], values: str) -> Cells:
        return [column.read({}, parsed(values)) for column in group]

    def of_both(group: list[Column], texts: tuple[str, str]) -> Cells:
        given = json.loads(texts[0])
        return [column.read(given, parsed(texts[1])) for column in group]

    for are_outcomes, group in groupby(columns, lambda column: column.is_outcome):
        if are_outcomes:
            yield Shared(values, partial(of_values, list(group)))
        else:
            yield Shared(list(zip(answers, values, strict=True)), partial(of_both, list(group)))


def _from(label_sets: Sequence[LabelSet], source: str) -> list[LabelSet]:
    if (kind := source.replace("-", "_")) in SOURCES:
        return [each for each in label_sets if each.kind == kind]
    if named := [each for each in label_sets if each.name == source]:
        return named
    hint = did_you_mean(source, [*(kind.value for kind in SOURCES), *map(str, label_sets)])
    raise InputError(f"There is no source “{source}”. {hint}")
