"""Files past each limit, given to the commands under a cap on memory and CPU time."""

import gzip
import json
import struct
import zipfile

import polars as pl
import pytest
import xlsxwriter

from reception.compression import zstd
from tests.test_limits.capped import MEMORY, run_capped

# One process for all of them, as most of its time goes on starting.
EACH_COMMAND = """
import json, sys
from click.testing import CliRunner
from rubricate.cli import main
for arguments in json.loads(sys.argv[1]):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    print(json.dumps([result.exit_code, result.stderr]), flush=True)
"""
COMMENT = b'{"id": "a", "parent_id": "t3_p", "link_id": "t3_p", "created_utc": 1, "body": "%s"}\n'
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25))


def text(content):
    return lambda path: path.write_text(content())


def sparse(path):
    with path.open("wb") as file:
        file.truncate(2**30 + 1)


def corpus(path):
    path.mkdir()
    sparse(path / "utterances.json")


def workbook(*sheets):
    def write(path):
        with xlsxwriter.Workbook(path) as book:
            for cells in sheets:
                sheet = book.add_worksheet()
                for row, column, value in cells():
                    sheet.write_string(row, column, value)

    return write


def swollen_workbook(path):
    workbook(lambda: [(0, 0, "text")])(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 2**31 + 1)  # its unpacked size
    path.write_bytes(data)


def parquet(*columns, rows):
    def write(path):
        frame = pl.select(n=pl.int_range(rows)).select("n", *columns)
        frame.write_parquet(path, statistics=False, row_group_size=rows)

    return write


def many_groups(column, groups):
    def write(path):
        part = pl.select(column).lazy()
        rows = part.collect().height
        pl.concat([part] * groups).sink_parquet(path, statistics=False, row_group_size=rows)

    return write


def repeated(pack, piece, times):
    return lambda path: path.write_bytes(pack(piece()) * times)


LONG = "a" * 32_000
FILES = {
    "large.csv": (sparse, "larger than 1 GiB"),
    "wide.csv": (text(lambda: "a," * 1_000 + "a\n"), "more than 1,000 columns"),
    "line.csv": (text(lambda: "a,b\n1,2\n" * 999 + "," * 2**25), "line is longer than 16 MiB"),
    "cell.csv": (text(lambda: "a,b\n1," + "a" * 1_000_001), "over 1,000,000 characters"),
    "cell.jsonl": (text(lambda: json.dumps({"a": "a" * 1_000_001})), "than 1,000,000 characters"),
    "deep.json": (text(lambda: "[" * 10**6), "nested more than 100 deep"),
    "replies.jsonl": (
        text(lambda: json.dumps({"comment": "a" * 10**6, "replies": [{"b": 1}] * 5_000})),
        "unpacks to over 2 GiB",
    ),
    "swollen.xlsx": (swollen_workbook, "unpacks to over 2 GiB"),
    "shared.xlsx": (
        workbook(lambda: ((n // 100, n % 100, LONG) for n in range(70_000))),
        "unpacks to over 2 GiB",
    ),
    "stray.xlsx": (
        workbook(*[lambda: [(0, 0, "a"), (10**6, 59, "a")]] * 2),
        "reaches to cell BH1000001. The table has more than 100,000,000 cells",
    ),
    "shared.parquet": (parquet(pl.lit("a" * 10**6).cast(pl.Categorical), rows=3_000), "2 GiB"),
    "packed.parquet": (many_groups(pl.lit("a" * 2**25), 65), "unpacks to over 2 GiB"),
    "lists.parquet": (
        many_groups(pl.repeat(True, 2**22).implode(), 25),
        "more than 100,000,000 cells",
    ),
}
DUMPS = {
    "dump.zst": (
        repeated(zstd.compress, lambda: COMMENT % (b"a" * 10**5) * 100, 1_000),
        "unpacks to over 500 times its size",
    ),
    "table.csv.gz": (
        repeated(gzip.compress, lambda: b"a,b\n" * 2**20, 25),
        "unpacks to over 500 times its size",
    ),
    "line.gz": (repeated(gzip.compress, lambda: b"a" * 2**22, 1_000), "longer than 16 MiB"),
    "corpus": (corpus, "utterances.json is larger than 1 GiB"),
}
YAML = {
    "large.yaml": (sparse, "300,000 characters|too large"),
    "long.yaml": (text(lambda: "name: " + "a" * 300_000), "longer than 300,000 characters"),
    "deep.yaml": (text(lambda: "name: " + "[" * 10**5), "nested more than 30 levels"),
    "many.yaml": (text(lambda: "- a\n" * 70_000), "20,000 keys and values"),
    "aliases.yaml": (text(lambda: ALIASES), "with any aliases written out"),
    "texts.yaml": (text(lambda: f"a: &a {LONG}\nb: [{'*a,' * 5_000}]"), "1,000,000 characters"),
    "circle.yaml": (text(lambda: "a: &a [*a]"), "nested more than 30 levels"),
}


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("agreement {}", FILES),
        ("threads {}", DUMPS),
        ("score {} large.yaml", YAML),
        ("study create {}", YAML),
    ],
    ids=["tables", "dumps", "rubrics", "studies"],
)
def test_a_quick_refusal_in_one_line(tmp_path, command, files):
    for name, (write, _) in files.items():
        write(tmp_path / name)
    commands = [command.format(name).split() for name in files]
    done = run_capped(EACH_COMMAND, tmp_path, json.dumps(commands))
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0, (commands[len(results)], done.stderr)
    for (name, (_, words)), (status, message) in zip(files.items(), results, strict=True):
        [line] = message.splitlines()
        assert status == 1
        assert name in line or name == "corpus"
        assert any(each in line for each in words.split("|")), line


def test_the_cap_holds(tmp_path):
    assert "MemoryError" in run_capped(f"bytearray({MEMORY})", tmp_path).stderr
