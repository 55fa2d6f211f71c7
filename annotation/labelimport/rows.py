"""Who labelled which item: a file of labels in long form, with its items looked up."""

from dataclasses import replace

import polars as pl

from agreement.files import check_ids
from agreement.spelling import NO_VALUE
from annotation.ballots import CHUNK
from annotation.labelimport import columns
from annotation.labelimport.spec import LabelsSpec
from annotation.models import Label, LabelSet, Study
from tabular.batches import transposed
from tabular.errors import InputError, did_you_mean
from tabular.ids import without_point_zero
from tabular.table import Table
from tabular.write import unguarded

MAX_NAME = 100
COUNTED = Label.Status.COUNTED.value


def as_written(table: Table) -> Table:
    """An export in CSV, less the quotes that keep spreadsheets from running its texts."""
    if columns.is_export(table) and table.name.lower().endswith(".csv"):
        return replace(table, frame=pl.DataFrame([unguarded(cells) for cells in table.frame]))
    return table


def long_rows(table: Table, study: Study, spec: LabelsSpec) -> pl.DataFrame:
    """A row for each rater in each of the file's rows. A wide file's have `column` and `cell`."""
    item = table.column(spec.item) if spec.item else columns.item_column(table, study)
    if item is None:
        hint = did_you_mean("item", table.columns)
        raise InputError(f"Name the column of {table.name} that holds the items’ ids. {hint}")
    exported = columns.is_export(table)
    group = spec.group or ("label_set" if exported else None)
    rows = pl.DataFrame(
        {"row": pl.int_range(len(table), eager=True), "item": table.frame[item]}
    ).with_columns(
        group=names_in(table, group) if group else pl.lit(""),
        status=_cells(table, "status") if exported else pl.lit(COUNTED),
        simulated=_flag(table, "simulated"),
        excluded=_flag(table, "excluded"),
        seconds=_seconds(table, spec),
    )
    unknown = ~pl.col("status").is_in(Label.Status.values)
    refuse(table, rows.filter(unknown), "“{status}” is not a label’s status.")
    if spec.raters:
        return _from_wide(table, rows, spec, item)
    rater = table.column(spec.rater) if spec.rater else columns.rater_column(table)
    if rater is None or rater == item:
        raise InputError(
            f"Name the column of {table.name} that says who gave each label or, if each rater "
            f"has a column, name those. {did_you_mean('rater', set(table.columns) - {item})}"
        )
    return rows.with_columns(rater=names_in(table, rater))


def without_rulings(table: Table, rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """An export's tie-breaks exist only on contested items, so they can't pass for raters."""
    if not columns.is_export(table):
        return rows, []
    kinds = [LabelSet.Kind.TIE_BREAK.value, LabelSet.Kind.DECISION.value]
    kept = rows.filter(~table.frame["source"].gather(rows["row"]).is_in(kinds))
    left_out = len(rows) - len(kept)
    return kept, [f"Tie-breaks and decisions left out: {left_out:,}."] if left_out else []


def find_items(study: Study, rows: pl.DataFrame) -> pl.DataFrame:
    """Add `item_id`, which is null for an unknown id. An exact match comes first."""
    schema = {"item": pl.String, "item_id": pl.Int64}
    batches = transposed(study.items().values_list("key", "pk").iterator(CHUNK), CHUNK)
    items = pl.concat(
        (pl.DataFrame(batch, schema, orient="col") for batch in batches), rechunk=True
    )
    found = rows.join(items, on="item", how="left", maintain_order="left")
    if not found["item_id"].has_nulls():
        return found
    # Spreadsheets and pandas turn the id 7 into 7.0.
    plain = without_point_zero(pl.col("item").str.strip_chars())
    loose = items.select(plain=plain, near="item_id").unique("plain", keep="none")
    found = found.with_columns(plain=plain).join(loose, "plain", "left", maintain_order="left")
    return found.with_columns(item_id=pl.coalesce("item_id", "near")).drop("plain", "near")


def in_study(
    table: Table, study: Study, spec: LabelsSpec, rows: pl.DataFrame
) -> tuple[pl.DataFrame, list[str]]:
    """Refuse unknown items, or leave them out where they can be the rest of a sampled file."""
    assert study.dataset is not None
    unknown = rows.filter(pl.col("item_id").is_null())
    if unknown.is_empty():
        return rows, []
    refuse(table, unknown.filter(pl.col("item").str.strip_chars() == ""), "the item’s id is empty.")
    n_rows, n_ids = unknown["row"].n_unique(), unknown["item"].n_unique()
    unsampled = study.dataset.n_rows - study.dataset.n_items
    advice = ""
    if len(unknown) == len(rows):
        examples = "”, “".join(study.items().order_by("row").values_list("key", flat=True)[:3])
        advice = f" Its ids look like “{examples}”."
    elif n_ids <= unsampled and spec.only_sampled:
        note = f"Rows left out, since their items are not in the study’s sample: {n_rows:,}."
        return rows.drop_nulls("item_id"), [note]
    elif n_ids <= unsampled:
        advice = " The study is a sample: to leave such rows out, choose “only sampled items”."
    elif unsampled:
        advice = f" That is {n_ids:,} ids, but the study’s sample left out only {unsampled:,}."
    raise InputError(_fault(table, unknown, "the study has no item “{item}”.") + advice)


def check_names(table: Table, labels: pl.DataFrame) -> None:
    """Of raters and of groups: two spellings of one name would split it in two."""
    refuse(table, labels.filter(pl.col("rater") == ""), "a label has no rater.")
    too_long = labels.filter(pl.col("rater").str.len_chars() > 3 * MAX_NAME)
    refuse(table, too_long, f"the rater’s name is longer than {3 * MAX_NAME} characters.")
    names = labels.select("row", "rater").unique("rater", keep="first", maintain_order=True)
    twins = names.with_columns(bare=pl.col("rater").str.replace(r"[.,;]+$", "")).filter(
        pl.col("bare") != pl.col("rater"), pl.col("bare").is_in(pl.col("rater").implode())
    )
    refuse(table, twins, "the rater “{rater}” may be “{bare}”. Spell them alike, or rename one.")
    check_ids(table, labels.select("row", "rater", "group"))


def refuse(table: Table, faulty: pl.DataFrame, cause: str) -> None:
    """`cause` may name the first faulty row's cells in braces."""
    if not faulty.is_empty():
        raise InputError(_fault(table, faulty, cause))


def _fault(table: Table, faulty: pl.DataFrame, cause: str) -> str:
    first = {name: str(cell)[:MAX_NAME] for name, cell in faulty.row(0, named=True).items()}
    more = f" The same goes for {n:,} more." if (n := faulty["row"].n_unique() - 1) else ""
    return f"{table.name}, {table.place(faulty['row'][0])}: {cause.format_map(first)}{more}"


def _from_wide(table: Table, rows: pl.DataFrame, spec: LabelsSpec, item: str) -> pl.DataFrame:
    raters = [table.column(name) for name in spec.raters]
    if spec.rater or spec.label or spec.seconds:
        raise InputError("A file with a column for each rater has no rater, label or seconds.")
    if len(set(raters)) < len(raters) or item in raters:
        raise InputError("Name each rater’s column once, and not the items’.")
    stacked = pl.concat(
        rows.with_columns(rater=pl.lit(c), column=pl.lit(c), cell=table.frame[c]).filter(
            pl.col("cell") != ""
        )
        for c in raters
    )
    return stacked.sort("row", maintain_order=True)


def names_in(table: Table, column: str) -> pl.Series:
    """An accent may be saved as one character or as two."""
    return _cells(table, column).str.normalize("NFC")


def _cells(table: Table, column: str) -> pl.Series:
    return table.frame[table.column(column)].str.strip_chars()


def _flag(table: Table, name: str) -> pl.Series | pl.Expr:
    if not (columns.is_export(table) and table.find(name)):
        return pl.lit(False)
    return _cells(table, name).str.to_lowercase().is_in(["true", "1"])


def _seconds(table: Table, spec: LabelsSpec) -> pl.Series | pl.Expr:
    if spec.raters or not (column := spec.seconds or table.find("seconds")):
        return pl.lit(None, pl.Float64)
    cells = _cells(table, column)
    # 1,234 could have a decimal or a thousands comma, so it is no number.
    plain = cells.str.replace(r"^(\d+),(\d{1,2}|\d{4,})$", "$1.$2")
    seconds = plain.cast(pl.Float64, strict=False).fill_nan(None)
    sound = (seconds.is_finite() & (seconds >= 0)).fill_null(False)
    absent = cells.str.to_lowercase().is_in(["", *NO_VALUE])
    faulty = cells.to_frame("cell").with_row_index("row").filter(~sound & ~absent)
    refuse(table, faulty, "“{cell}” is not a number of seconds, such as 12.5.")
    return seconds
