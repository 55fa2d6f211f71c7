"""Turning a file of labels into label sets that are ready to store. Nothing here writes."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

import polars as pl

from annotation.labelimport import columns, judging
from annotation.labelimport import rows as rows_of
from annotation.labelimport.cells import CellReader
from annotation.labelimport.rows import COUNTED, MAX_NAME, code
from annotation.labelimport.spec import LabelsSpec
from annotation.labelimport.targets import Targets
from annotation.models import Arm, Label, Study
from criteria import Outcome
from criteria.values import spelling
from tabular.errors import InputError, did_you_mean
from tabular.table import AnyTable

Status = Label.Status
MAX_GROUPS = 50
HASHED_ROWS = 10_000
HEADED_ROWS = 100_000  # stored fingerprints have the header again after so many
UNANSWERED = [Status.SKIPPED.value, Status.REFUSED.value, Status.UNREADABLE.value]
STORED = ["item_id", "status", "answers", "values", "seconds", "sequence"]


@dataclass(frozen=True, eq=False)
class ReadSet:
    """It has an arm or an outcome. `labels` has STORED, row, item, rater, simulated, excluded."""

    name: str
    arm: Arm | None
    outcome: str
    labels: pl.DataFrame

    @property
    def counts(self) -> dict[str, int]:
        return {
            "n_raters": self.labels["rater"].n_unique(),
            "n_items": self.labels["item_id"].n_unique(),
            "n_labels": int((self.labels["status"] == COUNTED).sum()),
            "n_repeats": int((self.labels["status"] == Status.REPEAT.value).sum()),
        }

    @cached_property
    def fingerprint(self) -> str:
        """Equal for the same labels, whatever the file's format, spelling and order of rows."""
        content = self.labels.select("rater", "item_id", "status", "answers", "values")
        digest = hashlib.sha256(f"{self.arm.pk if self.arm else ''}\n".encode())
        order = content.select(pl.arg_sort_by(content.columns)).to_series()
        for start in range(0, len(order), HASHED_ROWS):
            part = content[order.slice(start, HASHED_ROWS)]
            texts = part.cast({pl.Categorical: pl.String})
            digest.update(texts.write_csv(include_header=not start % HEADED_ROWS).encode())
        return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class Reading:
    file: str
    sets: list[ReadSet]
    notes: list[str]


def read_labels(table: AnyTable, study: Study, spec: LabelsSpec) -> Reading:
    """Check the whole file, and raise at the first fault."""
    if study.dataset is None:
        raise InputError("The study has no items yet. Import them first.")
    targets = Targets(table, study, spec)
    rows, notes = rows_of.without_rulings(table, rows_of.long_rows(table, study, spec))
    rows, more = rows_of.in_study(table, study, spec, rows_of.find_items(study, rows))
    notes += more
    if spec.group:
        rows_of.refuse(table, rows.filter(pl.col("group") == ""), "a label has no group.")
    if (n_groups := rows["group"].n_unique()) > MAX_GROUPS:
        raise InputError(f"The file splits into {n_groups:,} groups, and {MAX_GROUPS} is the most.")
    for group in spec.arms.keys() - (groups := set(rows["group"].unique())):
        raise InputError(f"No row is in the group “{group}”. {did_you_mean(group, groups)}")

    reader = CellReader(dict(spec.maps), set(map(spelling, spec.missing)))
    sets, named, without_label = [], [], 0
    for part in rows.partition_by("group", maintain_order=True):
        unanswered = pl.col("status").is_in(UNANSWERED)
        answered, target = part.filter(~unanswered), targets.of(part)
        if isinstance(target, Arm):
            judged, more = judging.judge_answers(
                table, answered, target.rubric.parsed, spec, reader
            )
            notes += more
        else:
            reader.maps = {target.name: spec.maps.get("", {}), **spec.maps}
            judged = judging.judge_outcome(
                table, _cells(table, spec, target, answered), target, reader
            )
        without_label += answered["row"].n_unique() - judged["row"].n_unique()
        empty = part.filter(unanswered).with_columns(answers=code("{}"), values=code("{}"))
        if len(labels := pl.concat([judged, empty], how="diagonal")):
            named.append(labels.select("row", "rater", "group"))
            arm, outcome = (target, "") if isinstance(target, Arm) else (None, target.name)
            name = _name(table, spec, part["group"][0])
            sets.append(ReadSet(name, arm, outcome, _in_sequence(table, labels)))
    if not sets:
        raise InputError(f"{table.name} holds no labels.")
    rows_of.check_names(table, pl.concat(named).sort("row"))
    if without_label:
        notes.append(f"Rows left out, since they hold no label: {without_label:,}.")
    notes += [f"“{word}” was read as no answer." for word in sorted(reader.read_as_missing)[:5]]
    return Reading(table.name, sets, notes)


def _cells(table: AnyTable, spec: LabelsSpec, outcome: Outcome, rows: pl.DataFrame) -> pl.DataFrame:
    if spec.raters:
        return rows
    named = table.column(spec.label) if spec.label else None
    if (column := named or columns.first_of(table, [outcome.name, "label"])) is None:
        hint = did_you_mean(outcome.name, table.columns)
        raise InputError(f"Name the column of {table.name} that holds the labels. {hint}")
    cells = columns.codes_in(table, column).gather(rows["row"])
    return rows.with_columns(column=code(column), cell=cells)


def _in_sequence(table: AnyTable, labels: pl.DataFrame) -> pl.DataFrame:
    """Number each rater's labels. Their first on an item counts, and later ones are repeats."""
    labels = labels.sort("row", maintain_order=True)
    if columns.is_export(table) and "sequence" in table.columns:
        numbers = columns.cells_in(table, "sequence").cast(pl.Float64, strict=False)
        steps = table.select(numbers).to_series().gather(labels["row"])
        labels = labels.sort(pl.lit(steps), maintain_order=True)
    # One number for a rater and an item takes far less memory than a struct.
    item = (pl.col("item_id") - pl.col("item_id").min()).cast(pl.UInt64)
    counted = pl.col("status") == COUNTED
    pair = pl.when(counted).then(item * 2**32 + pl.col("rater").to_physical())
    repeat = pl.when(counted & ~pair.is_first_distinct()).then(code(Status.REPEAT.value))
    return labels.with_columns(
        status=repeat.otherwise("status"), sequence=pl.int_range(1, pl.len() + 1).over("rater")
    ).select(*STORED, "row", "item", "rater", "simulated", "excluded")


def _name(table: AnyTable, spec: LabelsSpec, group: str) -> str:
    stem = spec.name or PurePath(table.name).stem[:MAX_NAME]
    return " ".join((f"{stem}: {group[:MAX_NAME]}" if group else stem).split())
