"""Who labelled which item: a file of labels in long form, with its items looked up.

There can be millions of rows, so their texts are all Categorical.
"""

from collections.abc import Iterator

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
from tabular.table import AnyTable

MAX_NAME = 100
COUNTED = Label.Status.COUNTED.value
FEW_IDS, ITEMS_AT_ONCE = 5000, 50_000


def code(text: str) -> pl.Expr:
    return pl.lit(text, pl.Categorical)


def long_rows(table: AnyTable, study: Study, spec: LabelsSpec) -> pl.DataFrame:
    """A row for each rater in each of the file's rows. A wide file's have `column` and `cell`."""
    item = table.column(spec.item) if spec.item else columns.item_column(table, study)
    if item is None:
        hint = did_you_mean("item", table.columns)
        raise InputError(f"Name the column of {table.name} that holds the items’ ids. {hint}")
    exported = columns.is_export(table)
    group = spec.group or ("label_set" if exported else None)
    rows = pl.DataFrame(
        {
            "row": pl.int_range(len(table), dtype=pl.UInt32, eager=True),
            "item": columns.codes_in(table, item),
        }
    ).with_columns(
        group=names_in(table, group) if group else code(""),
        status=table.coded(_cells(table, "status")) if exported else code(COUNTED),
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


def without_rulings(table: AnyTable, rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """An export's tie-breaks exist only on contested items, so they can't pass for raters."""
    if not columns.is_export(table):
        return rows, []
    kinds = [LabelSet.Kind.TIE_BREAK.value, LabelSet.Kind.DECISION.value]
    kept = rows.filter(~columns.codes_in(table, "source").gather(rows["row"]).is_in(kinds))
    left_out = len(rows) - len(kept)
    return kept, [f"Tie-breaks and decisions left out: {left_out:,}."] if left_out else []


def find_items(study: Study, rows: pl.DataFrame) -> pl.DataFrame:
    """Add `item_id`, which is null for an unknown id. An exact match comes first."""
    ids = rows["item"].unique().cast(pl.String).to_frame()
    exact = pl.concat(items.join(ids, "item") for items in _items(study, ids["item"]))
    if len(exact) < len(ids):
        # Spreadsheets and pandas turn the id 7 into 7.0.
        plain = without_point_zero(pl.col("item").str.strip_chars())
        rest = ids.join(exact, "item", "anti").with_columns(plain=plain)
        near = (items.select("item_id", plain=plain) for items in _items(study))
        sought = rest.select(pl.col("plain").unique())
        loose = pl.concat(items.join(sought, "plain") for items in near)
        found = rest.join(loose.unique("plain", keep="none"), "plain").drop("plain")
        exact = pl.concat([exact, found])
    exact = exact.cast({"item": pl.Categorical})
    return rows.with_columns(rows.select("item").join(exact, "item", "left", maintain_order="left"))


def _items(study: Study, ids: pl.Series | None = None) -> Iterator[pl.DataFrame]:
    """The study's items in batches: at least those with these ids."""
    items, schema = study.items(), {"item": pl.String, "item_id": pl.Int64}
    if ids is not None and len(ids) <= FEW_IDS:
        items = items.filter(key__in=ids.to_list())
    yield pl.DataFrame(schema=schema)
    for batch in transposed(items.values_list("key", "pk").iterator(CHUNK), ITEMS_AT_ONCE):
        yield pl.DataFrame(batch, schema, orient="col")


def in_study(
    table: AnyTable, study: Study, spec: LabelsSpec, rows: pl.DataFrame
) -> tuple[pl.DataFrame, list[str]]:
    """Refuse unknown items, or leave them out where they can be the rest of a sampled file."""
    assert study.dataset is not None
    unknown = rows.filter(pl.col("item_id").is_null())
    if unknown.is_empty():
        return rows, []
    refuse(
        table,
        unknown.filter(pl.col("item").cast(pl.String).str.strip_chars() == ""),
        "the item’s id is empty.",
    )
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


def check_names(table: AnyTable, labels: pl.DataFrame) -> None:
    """Of raters and of groups: two spellings of one name would split it in two."""
    refuse(table, labels.filter(pl.col("rater") == ""), "a label has no rater.")
    too_long = labels.filter(pl.col("rater").cat.len_chars() > 3 * MAX_NAME)
    refuse(table, too_long, f"the rater’s name is longer than {3 * MAX_NAME} characters.")
    firsts = labels.group_by("rater", "group", maintain_order=True).agg(pl.col("row").first())
    firsts = firsts.cast({"rater": pl.String, "group": pl.String})
    names = firsts.unique("rater", keep="first", maintain_order=True)
    twins = names.with_columns(bare=pl.col("rater").str.replace(r"[.,;]+$", "")).filter(
        pl.col("bare") != pl.col("rater"), pl.col("bare").is_in(pl.col("rater").implode())
    )
    refuse(table, twins, "the rater “{rater}” may be “{bare}”. Spell them alike, or rename one.")
    check_ids(table, firsts)


def refuse(table: AnyTable, faulty: pl.DataFrame, cause: str) -> None:
    """`cause` may name the first faulty row's cells in braces."""
    if not faulty.is_empty():
        raise InputError(_fault(table, faulty, cause))


def _fault(table: AnyTable, faulty: pl.DataFrame, cause: str) -> str:
    first = {name: str(cell)[:MAX_NAME] for name, cell in faulty.row(0, named=True).items()}
    more = f" The same goes for {n:,} more." if (n := faulty["row"].n_unique() - 1) else ""
    return f"{table.name}, {table.place(faulty['row'][0])}: {cause.format_map(first)}{more}"


def _from_wide(table: AnyTable, rows: pl.DataFrame, spec: LabelsSpec, item: str) -> pl.DataFrame:
    raters = [table.column(name) for name in spec.raters]
    if spec.rater or spec.label or spec.seconds:
        raise InputError("A file with a column for each rater has no rater, label or seconds.")
    if len(set(raters)) < len(raters) or item in raters:
        raise InputError("Name each rater’s column once, and not the items’.")
    stacked = pl.concat(
        rows.with_columns(rater=code(c), column=code(c), cell=columns.codes_in(table, c)).filter(
            pl.col("cell") != ""
        )
        for c in raters
    )
    return stacked.sort("row", maintain_order=True)


def names_in(table: AnyTable, column: str) -> pl.Series:
    """An accent may be saved as one character or as two."""
    return table.coded(_cells(table, column).str.normalize("NFC"))


def _cells(table: AnyTable, column: str) -> pl.Expr:
    return columns.cells_in(table, table.column(column)).str.strip_chars()


def _flag(table: AnyTable, name: str) -> pl.Series | pl.Expr:
    if not (columns.is_export(table) and table.find(name)):
        return pl.lit(False)
    return table.select(_cells(table, name).str.to_lowercase().is_in(["true", "1"])).to_series()


def _seconds(table: AnyTable, spec: LabelsSpec) -> pl.Series | pl.Expr:
    if spec.raters or not (column := spec.seconds or table.find("seconds")):
        return pl.lit(None, pl.Float64)
    cells = _cells(table, column)
    # 1,234 could have a decimal or a thousands comma, so it is no number.
    plain = cells.str.replace(r"^(\d+),(\d{1,2}|\d{4,})$", "$1.$2")
    seconds = plain.cast(pl.Float64, strict=False).fill_nan(None)
    sound = (seconds.is_finite() & (seconds >= 0)).fill_null(False)
    absent = cells.str.to_lowercase().is_in(["", *NO_VALUE])
    read = table.select(seconds.alias("seconds"), (~sound & ~absent).alias("faulty"))
    if read["faulty"].any():
        faulty = table.coded(cells).to_frame("cell").with_row_index("row").filter(read["faulty"])
        refuse(table, faulty, "“{cell}” is not a number of seconds, such as 12.5.")
    return read["seconds"]
