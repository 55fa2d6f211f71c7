"""The quick reader gives what the careful one gives."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabular import delimited, regular
from tabular.errors import InputError
from tabular.text import BLOCK, Text

CELLS = ["", " ", "a", "id", "text", " é ", "1", "\x1c", "#", '""', '"a,;\t"', '"a\nb"', '"""a"""']
FAULTS = ['a"b', '"a"b', '"', "\r", "\n", '"a\r\nb"', ",", "\ufeff", "\0"]


def outcome(text, shortest, piece=BLOCK):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(regular, "SHORTEST_TEXT", shortest)
        patch.setattr("tabular.text.BLOCK", piece)
        try:
            table = delimited.read_delimited("a.csv", Text.of(text)).whole()
        except InputError as error:
            return str(error)
    return table.columns, table.frame.rows(), table.places.to_list()


@settings(max_examples=300)
@given(
    st.lists(st.tuples(*[st.sampled_from(CELLS * 8 + FAULTS)] * 2), max_size=6),
    st.sampled_from(["", "Title\n", "sep=;\n", ",\n"]),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_both_readers_agree(rows, above, separator, newline, complete):
    text = above + newline.join(map(separator.join, [("id", "text"), *rows])) + newline * complete
    assert outcome(text, 0) == outcome(text, 0, piece=1) == outcome(text, 10**9)


@pytest.mark.parametrize("start", ["x^", "\ufeff", '"a\nb\n"'])
def test_a_piece_may_start_with_anything(monkeypatch, start):
    monkeypatch.setattr(regular, "SHORTEST_TEXT", 0)
    monkeypatch.setattr("tabular.text.BLOCK", 1)
    text = Text.of("id,text\n" + f"{start},1\n" * 2)
    table = regular.read_regular("a.csv", text, ",", ["id", "text"]).whole()
    assert table.frame.rows() == [(start.strip('"'), "1")] * 2


def test_a_large_regular_file_takes_the_quick_way():
    text = "id,text\r\n" + '7,"a, b"\r\n,\r\n' * 20_000
    table = regular.read_regular("a.csv", Text.of(text), ",", ["id", "text"]).whole()
    assert (len(table), table.frame.row(1), table.place(1)) == (20_000, ("7", "a, b"), "row 4")
