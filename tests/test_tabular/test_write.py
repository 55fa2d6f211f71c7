import csv
import io
import itertools
import json

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tabular import write
from tabular.batches import Batches, Shared
from tabular.errors import InputError
from tabular.read import read_table
from tabular.write import FORMATS, format_of, save_table, write_table

COLUMNS = {"id": str, "n": int, "share": float, "toxic": bool, "spans": object}
ROWS = [("007", -1, 0.5, True, [{"é": 1}]), ("1478720431326732291", None, float("nan"), None, None)]
RISKY = ["=1+1", "@you", "+1", "-hm", "\tx", "\rx", "-1+1"]
TEXTS = st.text(
    st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from(',;\t"\n\r ')
)


def written(columns, rows, format, **options):
    return io.BytesIO(b"".join(write_table(columns, rows, format, **options)))


@pytest.mark.parametrize("format", FORMATS)
@given(texts=st.lists(TEXTS, max_size=6))
@example(texts=[*RISKY, "NA", "007", "{=1}", "<r>a</r>", "_x0041_", "https://a.example", "👩‍💻"])
def test_texts_come_back_exactly(tmp_path_factory, format, texts):
    path = tmp_path_factory.getbasetemp() / f"round.{format}"
    rows = [(f"00{i}", text) for i, text in enumerate([*texts, "end"])]
    assert save_table(path, {"id": str, "text": str}, iter(rows), exact=True) == len(rows)
    assert read_table(path).frame.rows() == rows


@given(texts=st.lists(TEXTS.filter(str.strip), max_size=6))
def test_one_column_comes_back_exactly(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "one.csv"
    save_table(path, {"text": str}, [[text] for text in texts], exact=True)
    assert read_table(path).frame["text"].to_list() == texts


def test_csv_opens_in_excel_and_pandas():
    file = written(COLUMNS, ROWS, "csv")
    assert file.getvalue().decode() == (
        '\ufeffid,n,share,toxic,spans\r\n007,-1,0.5,true,"[{""é"": 1}]"\r\n'
        "1478720431326732291,,,,\r\n"
    )
    assert pd.read_csv(file, dtype=str)["id"].tolist() == ["007", "1478720431326732291"]


def test_csv_guards_formulas_and_leaves_numbers():
    rows = [[text] for text in [*RISKY, "-1", "-0.5"]]
    guarded = pd.read_csv(written({"=a": str}, rows, "csv"))
    assert guarded["'=a"].tolist() == [*(f"'{text}" for text in RISKY), "-1", "-0.5"]
    assert pd.read_csv(written({"=a": str}, rows, "csv", exact=True)).values.tolist() == rows


def test_xlsx_types():
    rows = [*ROWS, ("=1+1", 2**60, None, False, None)]
    sheet = openpyxl.load_workbook(written(COLUMNS, rows, "xlsx")).active
    assert list(sheet.values)[1:] == [
        ("007", -1, 0.5, True, '[{"é": 1}]'),
        ("1478720431326732291", None, None, None, None),
        ("=1+1", str(2**60), None, False, None),
    ]
    assert sheet["A4"].data_type == "s"


def test_xlsx_never_truncates(monkeypatch):
    with pytest.raises(InputError, match="Row 2: “text” is longer than the 32,767"):
        written({"text": str}, [["😂" * 16_384]], "xlsx")
    monkeypatch.setattr(write, "XLSX_ROWS", 3)
    assert openpyxl.load_workbook(written({"n": int}, [[1]] * 2, "xlsx")).active.max_row == 3
    with pytest.raises(InputError, match="at most 2 rows"):
        written({"n": int}, [[1]] * 3, "xlsx")


def test_json_lines_types():
    rows = [*ROWS, ("a\u2028b", 0, 0, False, {})]
    lines = written(COLUMNS, rows, "jsonl").getvalue().decode().splitlines()
    assert [tuple(json.loads(line).values()) for line in lines] == [
        ROWS[0],
        ("1478720431326732291", None, None, None, None),
        rows[2],
    ]


def test_parquet_types_and_order():
    frame = pl.read_parquet(written(COLUMNS, ROWS, "parquet"))
    assert frame.dtypes == [pl.String, pl.Int64, pl.Float64, pl.Boolean, pl.String]
    assert frame.row(0) == ("007", -1, 0.5, True, '[{"é": 1}]')
    assert pl.read_parquet(written(COLUMNS, [], "parquet")).schema == frame.schema
    many = pl.read_parquet(written({"n": int}, ([n] for n in range(45_000)), "parquet"))
    assert many["n"].to_list() == list(range(45_000))


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_text_formats_stream(format):
    numbers = itertools.count()
    next(write_table({"n": int}, ([n] for n in numbers), format, exact=True))
    assert next(numbers) <= 1000


@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_save_leaves_the_old_file(tmp_path, format):
    def rows():
        yield ["a"]
        raise InputError("stop")

    path = tmp_path / f"out.{format}"
    path.write_text("old")
    with pytest.raises(InputError, match="stop"):
        save_table(path, {"text": str}, rows())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_bad_destinations(tmp_path):
    assert format_of(tmp_path / "Out.XLSX") == "xlsx"
    with pytest.raises(InputError, match=r"\.csv, \.xlsx, \.jsonl, \.parquet"):
        format_of(tmp_path / "out.pdf")
    with pytest.raises(InputError, match="can't be written"):
        save_table(tmp_path / "missing/out.csv", COLUMNS, ROWS)


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
@given(texts=st.lists(TEXTS | st.sampled_from(RISKY), min_size=1, max_size=6))
def test_shared_cells_are_written_as_plain_rows_are(format, texts):
    columns, keys = {"n": int, "text": str, "list": object, "long": bool}, texts * 2

    def batches():
        parts = [range(len(keys)), Shared(keys, lambda text: (text, [text], len(text) > 2))]
        return Batches(batch for batch in [parts, parts])

    rows = [(n, text, [text], len(text) > 2) for n, text in enumerate(keys)] * 2
    assert list(batches()) == rows
    ours, plain = written(columns, batches(), format), written(columns, rows, format)
    if format == "parquet":
        assert pl.read_parquet(ours).equals(pl.read_parquet(plain))
    else:
        assert ours.getvalue() == plain.getvalue()


@given(
    rows=st.lists(st.tuples(TEXTS, st.none() | st.floats(allow_nan=False, allow_infinity=False)))
)
def test_an_exact_csv_is_what_the_csv_module_writes(rows):
    csv.writer(expected := io.StringIO()).writerows([("a,b", "c"), *rows])
    ours = written({"a,b": str, "c": float}, rows, "csv", exact=True)
    assert ours.getvalue().decode() == expected.getvalue()
