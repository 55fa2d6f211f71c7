import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from rubricate.cli import main
from tabular.read import read_table
from tabular.write import FORMATS

HEADER = "id,parent_id,link_id,body,score,created_utc,author"
ROWS = [
    "p,t3_p,t3_p,Tea or coffee?,10,100,ann",
    "other,t3_p,t3_p,Top level too,1,100,bob",
    "r1,t1_p,t3_p,@ann Tea,3.0,104.0,bob",
    "r2,t1_p,t3_p,NA,3,103,cy",
    "r3,t1_p,t3_p,Coffee,9,105,di",
    "r3,t1_p,t3_p,Coffee,2,105,di",
    "r4,t1_p,t3_p,Neither,-2,102,ed",
    "r5,t1_p,t3_p,Water,,,flo",
    "r6,t1_p,t3_p,[deleted],99,101,",
    "r7,t1_p,t3_p, ,99,101,",
    "deep,t1_r1,t3_p,Which tea?,50,106,ann",
    "lost,t1_absent,t3_p,Indeed,1,107,ann",
    "gone,t3_p,t3_p,[removed],1,100,",
    *(f"g{i},t1_gone,t3_p,What did it say?,1,108,bob" for i in range(4)),
]
THREAD = {
    "id": "p",
    "topic": "",
    "comment": "Tea or coffee?",
    "community": "",
    "post": "p",
    "comment_time": 100,
    "n_replies": 5,
    "replies": [
        {"id": "r3", "reply": "Coffee", "score": 9, "time": 105, "order": None},
        {"id": "r2", "reply": "NA", "score": 3, "time": 103, "order": None},
        {"id": "r1", "reply": "@ann Tea", "score": 3, "time": 104, "order": None},
        {"id": "r4", "reply": "Neither", "score": -2, "time": 102, "order": None},
        {"id": "r5", "reply": "Water", "score": None, "time": None, "order": None},
    ],
}


def threads(*args):
    return CliRunner().invoke(main, ["threads", *map(str, args)], catch_exceptions=False)


def found(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("threads") / "comments.csv"

    def run(lines, *options):
        path.write_text("\n".join(lines) + "\n")
        return threads(path, *options)

    run.path = path
    return run


@given(rows=st.permutations(ROWS))
def test_a_thread_from_rows_in_any_order(run, rows):
    result = run([HEADER, *rows])
    assert result.stdout == json.dumps(THREAD, separators=(",", ":")) + "\n"
    assert "not in the file: 5." in result.stderr


def test_least_and_top_replies(run):
    assert found(run([HEADER, *ROWS], "--min-replies", 6)) == []
    first, second = found(run([HEADER, *ROWS], "--min-replies", 1, "--top", 2))
    assert first == THREAD | {"replies": THREAD["replies"][:2]}
    assert second["id"] == "r1"


def test_topics(run, tmp_path):
    posts = tmp_path / "posts.jsonl"
    posts.write_text('{"id": "p", "title": "Drinks"}')
    assert found(run([HEADER, *ROWS], "--posts", posts)) == [THREAD | {"topic": "Drinks"}]
    posts.write_text('{"id": "q", "title": "Food"}')
    assert "no title in posts.jsonl: 1" in run([HEADER, *ROWS], "--posts", posts).stderr


@pytest.mark.parametrize(
    "lines",
    [
        ["Id,Reply To,Post ID,Content", "1,,1,Q", "2,1.0,1,A", "3,3,1,Its own parent"],
        ["id,parent,post_id,text", "1,9,9,Q", "2,1,9,A", "9,9,9,Has the id of its post"],
        ["id,comment_id,parent_comment_id,content", "7,1,,Q", "8,2,1,A", "9,,,No id"],
    ],
)
def test_tables_without_prefixes(run, lines):
    [thread] = found(run(lines, "--min-replies", 1))
    assert thread["id"] == "1"
    assert thread["replies"] == [
        {"id": "2", "reply": "A", "score": None, "time": None, "order": None}
    ]


def test_naming_columns(run):
    lines = ["key,up,words,time", "a,,Q,noon", "b,a,A,later"]
    assert "--id-column" in run(lines).stderr
    options = ["--id-column", "key", "--parent-column", "up", "--text-column", "words"]
    assert len(found(run(lines, *options, "--time-column", "", "--min-replies", 1))) == 1


@pytest.mark.parametrize(
    "cells",
    [
        "1500,1709303400",
        "1.5E+03,1709303400000",
        "1\xa0500,2024-03-01 14:30",
        '"1500,0",2024-03-01T15:30:00+01:00',
    ],
)
def test_spellings_of_scores_and_times(run, cells):
    lines = ["id,parent,text,score,time", "a,,Q,,", f"b,a,A,{cells}"]
    [reply] = found(run(lines, "--min-replies", 1))[0]["replies"]
    assert (reply["score"], reply["time"]) == (1500, 1709303400)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("c,a,B,many,1", "score"),
        ("c,a,B,1.500,1", "score"),
        ("c,a,B,1,01/02/2024", "time"),
        (",a,B,1,1", "no id"),
        ("b,x,B,1,1", "same id"),
    ],
)
def test_a_bad_row_is_named(run, row, cause):
    result = run(["id,parent,text,score,time", "a,,Q,1,1", "b,a,A,1,1", row], "--min-replies", 1)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: comments.csv, row 4: ")
    assert cause in result.stderr


def test_a_seed_fixes_the_sample(run):
    rows = [row for i in range(30) for row in (f"c{i},,Q", f"r{i},c{i},A")]

    def drawn(rows, size, seed):
        options = ["--min-replies", 1, "--sample", size, "--seed", seed]
        return {thread["id"] for thread in found(run(["id,parent,text", *rows], *options))}

    assert len(drawn(rows, 5, 1)) == 5
    assert drawn(rows, 5, 1) == drawn(rows[::-1], 5, 1) != drawn(rows, 5, 2)
    assert drawn(rows, 5, 1) < drawn(rows, 10, 1)
    assert len(drawn(rows, 99, 1)) == 30


@pytest.mark.parametrize("format", FORMATS)
def test_the_output_reads_as_one_item_a_reply(run, tmp_path, format):
    output = tmp_path / f"threads.{format}"
    assert found(run([HEADER, *ROWS], "--output", output)) == []
    assert read_table(output).frame["parent_id", "comment", "id", "reply"].rows() == [
        ("p", "Tea or coffee?", reply["id"], reply["reply"]) for reply in THREAD["replies"]
    ]


def test_the_input_is_not_overwritten(run):
    assert "is an input" in run([HEADER, *ROWS], "--output", run.path).stderr


def test_pics_and_funny(real_data):
    folder = real_data / "reddit/pics_funny"
    result = found(threads(folder / "comments.csv", "--posts", folder / "posts.csv"))
    assert len(result) == 416
    assert all(thread["topic"] and 4 <= len(thread["replies"]) <= 7 for thread in result)


def test_fanchuan_files_joined_end_to_end(real_data, tmp_path):
    parts = sorted((real_data / "reddit/fanchuan_trump").glob("*.csv"))
    (tmp_path / "all.csv").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert len(found(threads(tmp_path / "all.csv"))) == 28
