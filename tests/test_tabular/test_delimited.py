import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabular import limits
from tabular.errors import InputError
from tabular.read import read_table

HEADER = ["id", "text", "label"]
ROWS = [
    ("007", 'Café, she said; "très" | bon', "1"),
    ("1478720431326732291", " two\nlines ", "2"),
    ("3", "NA", ""),
]


def saved(rows=(HEADER, *ROWS), **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\r\n", **dialect}).writerows(rows)
    return buffer.getvalue()


SAME = {
    "clean": saved(lineterminator="\n"),
    "bom": saved().encode("utf-8-sig"),
    "excel unicode text": saved(delimiter="\t").encode("utf-16"),
    "french excel": saved(delimiter=";").encode("cp1252"),
    "bars": saved(delimiter="|"),
    "cr": saved(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "sep line": "sep=;\r\n" + saved(delimiter=";"),
    "no final newline": saved().rstrip(),
    "empty rows": saved([[], HEADER, [], ROWS[0], ["", "", ""], [" "], *ROWS[1:], []]),
    "title": "Tweets of March\n" + saved(),
    "one-word title": "Tweets\n" + saved(),
    "title with a comma": "Tweets, March\n" + saved(),
    "title with a comma above semicolons": "Tweets, March\n\n" + saved(delimiter=";"),
    "padded title and notes": "Tweets,,\nExported,2024-03-01,\n,,\n" + saved(),
    "comments": "# Source: us\n# Rows: 3\n" + saved(),
    "empty columns": saved([["", *row, "", ""] for row in (HEADER, *ROWS)]),
    "trailing separators below the header": saved([HEADER, *([*row, ""] for row in ROWS)]),
    "last empty cell left out": saved([HEADER, *ROWS[:2], ROWS[2][:2]]),
    "joined files": saved([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "total": saved() + "Total,,3\n",
    "pasted from a chat": f"```csv\n{saved()}```\n",
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it(read, form):
    table = read(SAME[form])
    assert (table.columns, table.frame.rows()) == (HEADER, ROWS)


def test_places_are_a_spreadsheets_rows(read):
    table = read('Title\n\nid,text\n1,"a\nb"\n\n2,c\n')
    assert table.places.to_list() == [4, 6]
    assert (len(table), table.place(1)) == (2, "row 6")


@pytest.mark.parametrize(
    "texts",
    [
        ["Hello, world", "Good, thanks"],
        ["Yes; no; maybe", "plain", "a, b, c"],
        ["plain", "red,green", "another plain one", "and another"],
        ["a | b", "NA", "null", "nan"],
        ["Total", "1", "Total"],
    ],
)
@pytest.mark.parametrize("above", ["", "My tweets\n\n", "# Source: us\n"])
def test_one_column_is_never_split(read, above, texts):
    table = read(above + "\n".join(["text", *texts]))
    assert table.frame.to_dict(as_series=False) == {"text": texts}


def test_one_column_or_a_title_is_not_guessed(refusal):
    assert "row 1: this is either a title" in refusal("text\nred,green\nblue,pink\n")


def test_a_text_that_says_total_is_kept(read):
    assert len(read("text,label\nFine,1\nGood,1\nTotal,1\n")) == 3


def test_spaces_after_separators(read):
    assert read('id, text\n1, "a, b"\n').frame.rows() == [("1", "a, b")]
    assert read("id,text\n1, a\n").frame.rows() == [("1", " a")]


def test_tsv_without_quoting(read):
    texts = ['"Well', '"Hi" she said', 'five foot 3"']
    content = "id\ttext\n" + "".join(f"{i}\t{text}\n" for i, text in enumerate(texts))
    assert read(content, "corpus.tsv").frame["text"].to_list() == texts


def test_every_column_gets_a_name_of_its_own(read):
    table = read(",text,text,text_2\n0,a,b,c\n")
    assert table.columns == ["column_1", "text", "text_3", "text_2"]
    assert read("*,^a$\n0,a\n").columns == ["(*)", "(^a$)"]
    assert read(",text\n0,a\n").columns == ["column_1", "text"]


def test_finding_a_column(read):
    table = read("Text,text, Tweet ID \na,b,c\n")
    assert [table.find(n) for n in ("text", "Text", "tweet_id", "x")] == [
        "text",
        "Text",
        "Tweet ID",
        None,
    ]
    with pytest.raises(InputError, match=r"items\.csv has no column “twet id”.*“Tweet ID”"):
        table.column("twet id")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('9,"never closed,0\n10,fine,0\n', "never closed"),
        ('9,"never closed,0\n10,"fine, too",0\n', "quote is not closed"),
        ("9,Hello, world,0\n", "4 cells and the header has 3"),
        ("9,Hello, world,\n", "4 cells and the header has 3"),
        ("9,first line\nsecond line,0\n", "line break"),
        ("9,cut o", "cut off"),
        ("Source: our survey\n", "note"),
        ("9,a\0b,0\n", "“text” holds a NUL"),
    ],
)
def test_a_broken_row_is_named(refusal, row, cause):
    message = refusal("id,text,label\n" + "1,fine,0\n" * 8998 + row)
    assert message.startswith("items.csv, row 9000: ")
    assert cause in message


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n1,Hello, world\n2,Hi, there\n",
        "id,text\n\na,Hello, world\nb,Hi, there\n",
        "id,text,label\na,red,green,0\nb,fine,1\nc,good,0\n",
    ],
)
def test_broken_rows_do_not_make_the_header_a_title(refusal, content):
    assert "Put quotes around a text that holds the separator" in refusal(content)


def test_files_that_hold_no_table(refusal, tmp_path):
    assert refusal("") == refusal("\n,,\n") == "items.csv: The file is empty."
    assert ".xlsx" in refusal("a", "items.xls")
    assert "utf-16-le" in refusal("id,text\n1,a".encode("utf-16-le"))
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        read_table(tmp_path / "gone.csv")


def test_an_upload_goes_by_its_given_name(tmp_path):
    (tmp_path / "upload").write_bytes("text\nпривет\n".encode("cp1251"))
    table = read_table(tmp_path / "upload", name="Mine.CSV", encoding="cp1251")
    assert (table.name, table.frame.item()) == ("Mine.CSV", "привет")


def test_limits(read, refusal, monkeypatch):
    assert len(read("id,text\n1," + "a" * limits.CELL_LENGTH).frame["text"][0]) == 1_000_000
    assert "row 2" in refusal("id,text\n1," + "a" * (limits.CELL_LENGTH + 1))
    assert "1,000 columns" in refusal(",".join(f"c{i}" for i in range(1001)))
    monkeypatch.setattr(limits, "FILE_BYTES", 3)
    assert "larger than" in refusal("id,text")


@given(st.text('ab1 ,;\t"\n\r#', max_size=40), st.sampled_from(["x.csv", "x.json", "x.xlsx"]))
def test_any_text_is_read_or_refused(tmp_path_factory, text, name):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(text.encode())
    try:
        outcome = read_table(path).name
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith(name)


def test_davidson(real_data):
    table = read_table(real_data / "davidson2017/labeled_data.csv")
    assert (len(table), table.columns[0]) == (24_783, "column_1")
    assert table.frame["tweet"].str.contains("\n").sum() == 917
