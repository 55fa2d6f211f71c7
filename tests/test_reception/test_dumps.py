import bz2
import gzip
import json
import lzma

import pytest

from reception import compression, jsonlines
from reception import threads as sampler
from reception.compression import zstd
from tests.test_reception.test_threads import found, threads

DAY = 1_700_006_400  # 2023-11-15


def long_window(data):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(data) + packer.flush()


PACKERS = {
    "": bytes,
    ".zst": long_window,
    ".bz2": bz2.compress,
    ".gz": gzip.compress,
    ".xz": lzma.compress,
}


def comment(id, parent, body="é😀", time=0, **more):
    link = {"id": id, "parent_id": parent, "link_id": "t3_p", "subreddit": "Tea"}
    return link | {"body": body, "created_utc": DAY + time, "score": 1, "author": "ann"} | more


COMMENTS = [
    comment("r1", "t1_c1", "&gt; a &amp;lt;", 30, score=5, author="bob"),
    comment("r2", "t1_c1", created_utc=str(DAY + 10), score=None, author="[deleted]"),
    comment("r3", "t1_c1", time=20.0, _meta={"a": [1]}, edited=12),
    comment("r4", "t1_c1", "[removed]", 5),
    comment("r5", "t1_absent"),
    comment("c1", "t3_p", "Tea?"),
]
POST = {"id": "p", "title": "Q&amp;A", "subreddit": "Tea", "created_utc": DAY}
THREAD = {
    "id": "c1",
    "topic": "Q&A",
    "comment": "Tea?",
    "community": "Tea",
    "post": "p",
    "comment_time": DAY,
    "n_replies": 3,
    "replies": [
        {"id": "r1", "reply": "> a &lt;", "score": 5, "time": DAY + 30, "order": 3},
        {"id": "r3", "reply": "é😀", "score": 1, "time": DAY + 20, "order": 2},
    ],
}
FEW = ["--min-replies", 3, "--top", 2]


def lines(records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records).encode()


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(compression, "PIECE", 401)
    monkeypatch.setattr(jsonlines, "BATCH_ROWS", 3)
    monkeypatch.setattr(sampler, "REPLIES_AT_ONCE", 2)


@pytest.fixture
def file(tmp_path):
    def write(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return write


@pytest.mark.parametrize(("ending", "pack"), PACKERS.items())
def test_a_dump_in_two_streams(file, ending, pack):
    data = lines(COMMENTS)
    dump = file(f"RC_2023{ending}", pack(data[:333]) + pack(data[333:]))
    posts = file(f"RS_2023{ending}", pack(lines([POST])))
    assert found(threads(dump, "--posts", posts, *FEW)) == [THREAD]


@pytest.mark.parametrize(("ending", "pack"), PACKERS.items())
@pytest.mark.parametrize("damage", [lambda d: d[:-4], lambda d: d[:1] + b"\xff" * 9 + d[10:]])
def test_a_damaged_dump_is_never_read_in_part(file, ending, pack, damage):
    dump = file(f"RC{ending}", pack(lines(COMMENTS)) + damage(pack(lines(COMMENTS[:1]))))
    result = threads(dump, *FEW)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith(f"Error: RC{ending}, ")
    assert "line " in result.stderr


def test_a_cut_off_gz_is_refused_at_the_line_where_it_ends(file):
    dump = file("RC.gz", PACKERS[".gz"](lines(COMMENTS))[:-5])
    assert f"line {len(COMMENTS) + 1}: the file is cut off" in threads(dump, *FEW).stderr


@pytest.mark.parametrize(
    "bad",
    [
        b'{"id": "x',
        b"[1]",
        b'{"id": "\xff"}',
        lines([comment("r1", "t1_x")]),
        lines([comment("x", "t1_x", score="many")]),
    ],
)
def test_a_bad_line_is_named(file, bad):
    dump = file("RC", lines(COMMENTS) + b"\n" + bad + b"\n" + lines(COMMENTS))
    assert threads(dump).stderr.startswith("Error: RC, line 8: ")


def test_the_oddities_of_old_dumps(file):
    first = comment("c1", None)
    del first["score"]
    odd = [first, comment("a", int("c1", 36), "a\0"), comment("b", "t1_c1", "b\ud83d")]
    dump = file("RC", "\r\n\r\n".join(map(json.dumps, odd)).encode("utf-8-sig"))
    [thread] = found(threads(dump, "--min-replies", 2))
    assert [(r["reply"], r["score"]) for r in thread["replies"]] == [("a\ufffd", 1), ("b\ufffd", 1)]


def test_communities_and_dates(file):
    other = [comment("c2", "t3_q", time=86_400, subreddit="Cake")]
    other += [comment("s", "t1_c2", time=10**6, subreddit="Cake")]
    dump = file("RC", lines(COMMENTS + other))

    def ids(*options):
        return [thread["id"] for thread in found(threads(dump, "--min-replies", 1, *options))]

    assert ids() == ids("--community", "r/tea", "--community", "Cake") == ["c1", "c2"]
    assert ids("--community", "TEA") == ids("--until", "2023-11-15") == ["c1"]
    assert ids("--since", "2023-11-16", "--until", "2023-11-16") == ["c2"]
    assert "Did you mean “cake”?" in threads(dump, "--community", "cakes").stderr


def test_pseudonyms(file):
    [thread] = found(threads(file("RC", lines(COMMENTS)), "--min-replies", 3, "--pseudonyms"))
    authors = [each["author"] for each in (thread, *thread["replies"])]
    assert authors == ["user_1", "user_2", "user_1", None]


def test_a_dump_saved_as_an_array(file):
    dump = file("RC.json", json.dumps(COMMENTS, indent=1).encode())
    assert found(threads(dump, *FEW)) == [THREAD | {"topic": ""}]


def test_a_packed_table(file):
    table = file("comments.csv.gz", gzip.compress(b"id,parent,text\na,,Q &amp;\nb,a,A"))
    assert found(threads(table, "--min-replies", 1))[0]["comment"] == "Q &amp;"


@pytest.mark.parametrize("old", [False, True])
def test_a_convokit_corpus(file, tmp_path, old):
    parent, root, speaker = (
        ("reply-to", "root", "user") if old else ("reply_to", "conversation_id", "speaker")
    )
    utterances = [{"id": "p", parent: None, root: "p", "text": "The post", "timestamp": None}] + [
        {
            "id": c["id"],
            parent: c["parent_id"][3:],
            root: "p",
            speaker: c["author"],
            "text": c["body"],
            "timestamp": c["created_utc"],
            "meta": {"score": c["score"], "gilded": 0},
        }
        for c in COMMENTS
    ]
    if old:
        file("utterances.json", json.dumps(utterances).encode())
    else:
        file("utterances.jsonl", lines(utterances))
    file("conversations.json", lines([{"p": POST if old else {"meta": POST, "vectors": []}}]))
    file("parsed-bin.p", b"no pickle")
    assert found(threads(tmp_path, "--min-replies", 1, "--top", 2)) == [THREAD]
    file("conversations.json", b"{}")  # with no title, the root is a message like any other
    assert [thread["id"] for thread in found(threads(tmp_path, "--min-replies", 1))] == ["c1", "p"]


def test_a_folder_that_is_no_corpus(tmp_path):
    assert "no utterances.jsonl" in threads(tmp_path).stderr


def test_real_records_from_2005_to_2024(real_data):
    dump, posts = (real_data / f"reddit/dump_2024/{n}.ndjson" for n in ("comments", "submissions"))
    result = threads(dump, "--posts", posts)
    assert found(result) == []
    assert "Comments with a text: 2" in result.stderr
    assert "no column such as" in threads(posts).stderr
