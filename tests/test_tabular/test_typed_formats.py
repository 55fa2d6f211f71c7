import io
from datetime import date

import openpyxl
import polars as pl
import pytest

from tabular import limits


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_xlsx_cells_read_as_they_look(read):
    values = ["007", 7, 7.0, 0.1, 1e-12, 1641420269.123, True, date(2024, 3, 1), " NA ", None]
    rows = [[], [None, "My title"], [], [None, "id", "value"]]
    table = read(workbook(a=rows + [[None, "x", value] for value in values]), "a.xlsx")
    assert table.columns == ["id", "value"]
    assert table.frame["value"].to_list() == [
        *("007", "7", "7", "0.1", "1e-12", "1641420269.123", "true", "2024-03-01", " NA ", "")
    ]
    assert table.place(0) == "row 5"


def test_a_remark_beside_one_column_is_no_header(read):
    rows = [["text"], ["Nice day", "check this"], ["Fine"], ["Good"]]
    assert read(workbook(a=rows), "a.xlsx").frame["text"].to_list() == ["Nice day", "Fine", "Good"]


def test_choosing_a_sheet(read, refusal):
    one, two = [["id", "text"], [1, "a"]], [["id", "text"], [2, "b"]]
    assert len(read(workbook(notes=[["Made in"], ["March"]], data=one, blank=[]), "a.xlsx")) == 1
    both = workbook(train=one, test=two)
    assert "Name one of them: train, test" in refusal(both, "a.xlsx")
    assert read(both, "a.xlsx", sheet="Test").frame.rows() == [("2", "b")]
    assert "Did you mean “train”?" in refusal(both, "a.xlsx", sheet="trian")


def test_a_vast_workbook_is_refused(refusal, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(buffer := io.BytesIO())
    assert "XFD1048576" in refusal(buffer.getvalue(), "a.xlsx")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    assert "unpacks" in refusal(workbook(a=[["text"]]), "a.xlsx")


def test_parquet_of_many_types(read):
    frame = pl.DataFrame(
        {
            "id": [1478720431326732291, None],
            "^score.*$": [3.0, float("nan")],
            "share": pl.Series([0.1, None], dtype=pl.Float32),
            "kind": pl.Series(["NA", None], dtype=pl.Categorical),
            "day": [date(2024, 3, 1), None],
            "tags": [["é"], None],
        }
    )
    frame.write_parquet(buffer := io.BytesIO())
    assert read(buffer.getvalue(), "a[1].parquet").frame.rows() == [
        ("1478720431326732291", "3", "0.1", "NA", "2024-03-01", '["é"]'),
        ("",) * 6,
    ]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_damaged_file(refusal, name):
    assert "damaged" in refusal(workbook(a=[["text"]])[:900], name)
