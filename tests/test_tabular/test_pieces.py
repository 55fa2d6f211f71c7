"""A file gives the same table, or the same fault, wherever it is cut into pieces."""

import io
import random

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from annotation.matching import match
from annotation.studyfile import ImportSpec
from criteria import parse_rubric, rubric_source
from tabular.errors import InputError
from tabular.read import read_table, spool_table

SIZES = [
    "tabular.text.BLOCK",
    "tabular.spool.PIECE_BYTES",
    "tabular.records.BATCH_ROWS",
    "tabular.regular.SHORTEST_TEXT",
    "annotation.matching.SORTED_BYTES",
]
CSV = ["1,é,", "2,b,", "3,b,x", '4,"a\n\n""b",', "id,text,", "", "Total,,3", "a\0,,", ",\0,", '"']
JSON = [
    *('{"a": 1}', '{"b": "é", "a": 2}', "{}", "", '{"a":\n\n3}', '{"a": 1} {"a": 2}', "[", "]"),
    *('{"a": 1,', '{"a": "b', '{"replies": [{"a": 1}, {"c": 2}]}', '{"replies": []}'),
]


def outcome(path, size=None):
    with pytest.MonkeyPatch.context() as patch:
        for name in SIZES if size else ():
            patch.setattr(name, size)
        try:
            table = read_table(path)
        except InputError as error:
            return str(error)
    return table.columns, table.frame.rows(), table.places.to_list(), table.unit, table.nested


@given(st.lists(st.sampled_from(CSV), max_size=7), st.sampled_from(["", "\ufeff", "sep=,\n"]))
@example(["a,,1", "b,,2", "Total,,3"], "")
def test_csv(tmp_path_factory, lines, above):
    path = tmp_path_factory.getbasetemp() / "pieces.csv"
    path.write_bytes((above + "\n".join(["id,text,", *lines])).encode())
    assert outcome(path) == outcome(path, 1) == outcome(path, 11)


@given(st.lists(st.sampled_from(JSON), max_size=7), st.sampled_from(["json", "jsonl"]))
def test_json(tmp_path_factory, lines, ending):
    path = tmp_path_factory.getbasetemp() / f"pieces.{ending}"
    path.write_bytes("\n".join(lines).encode())
    assert outcome(path) == outcome(path, 1) == outcome(path, 11)


@pytest.mark.parametrize("height", [0, 1, 7])
def test_parquet(read, monkeypatch, height):
    monkeypatch.setattr("tabular.parquet.BATCH_CELLS", 4)
    pl.DataFrame({"a": range(height), "b": range(height)}).write_parquet(file := io.BytesIO())
    table = read(file.getvalue(), "a.parquet")
    assert (table.columns, table.frame.rows()) == (
        ["a", "b"],
        [(str(n),) * 2 for n in range(height)],
    )
    assert table.places.to_list() == list(range(1, height + 1))


def test_one_byte_of_windows_1252_at_the_end(read, monkeypatch):
    monkeypatch.setattr("tabular.text.BLOCK", 4)
    assert read("text\nplain\ncafé".encode("cp1252")).frame["text"].to_list() == ["plain", "café"]


@pytest.mark.parametrize("sample", [None, 7])
@pytest.mark.parametrize("size", [1, 200, 2**20])
def test_items_come_in_the_order_of_the_seeded_draw(tmp_path, monkeypatch, size, sample):
    for name in SIZES:
        monkeypatch.setattr(name, size)
    rows = "".join(f"i{n},text {n},page {n % 12}\n" for n in range(30))
    (path := tmp_path / "a.csv").write_text("id,text,page\n" + rows)
    spec = ImportSpec(items={"file": "a.csv", "task": "page", "seed": 5, "sample": sample})
    matched = match(spool_table(path), spec, [parse_rubric(rubric_source("toxicity-plain"))])
    pages = random.Random(5).sample(range(12), sample or 12)
    assert [
        (*place, text)
        for places, cells in matched.in_order(4)
        for place, text in zip(places.rows(), cells["text"], strict=True)
    ] == [
        (f"i{n}", n + 1, task, f"text {n}")
        for task, page in enumerate(pages)
        for n in range(page, 30, 12)
    ]
