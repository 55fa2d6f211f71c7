import json

import pytest

LINES = ['{"id": 1478720431326732291, "text": "null"}', '{"text": "a\u2028b", "id": "007"}']
ARRAY = f"[{', '.join(LINES)}]"


@pytest.mark.parametrize("name", ["items.json", "items.jsonl", "items.ndjson"])
@pytest.mark.parametrize(
    "text", [ARRAY, "\n".join(LINES), "\r".join(LINES), "\r\n\r\n".join(LINES)]
)
def test_an_array_or_lines_under_either_name(read, name, text):
    assert read(text, name).frame.rows() == [("1478720431326732291", "null"), ("007", "a\u2028b")]


def test_an_object_around_the_array(read, refusal):
    assert len(read(f'{{"version": 2, "tags": ["a"], "data": {ARRAY}}}', "a.json")) == 2
    assert "one of them: train, test" in refusal(f'{{"train": {ARRAY}, "test": {ARRAY}}}', "a.json")


def test_values_become_text(read):
    line = '{"a": 1.10, "b": null, "c": NaN, "d": true, "e": [1, "é"], "f": {"x": 0.5}}'
    assert read(line, "a.jsonl").frame.row(0) == ("1.10", "", "", "true", '[1, "é"]', '{"x": 0.5}')


def test_a_key_that_first_appears_late(read):
    table = read('{"a": 1}\n' * 6000 + '\n{"b": 2}', "a.jsonl")
    assert (table.frame.row(0), table.frame.row(-1)) == (("1", ""), ("", "2"))
    assert table.place(6000) == "line 6002"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('{"text": "a",', "cut off"),
        ("{'text': 'a'}", "double quotes"),
        ('"text"', "not an object"),
        ('{"text": "a\\u0000"}', "NUL"),
        ('{"text": "a\\ud83d"}', "lone surrogate"),
        ('{"text": ["a\\ud83d"]}', "lone surrogate"),
        ('{"replies": [{"reply": "\\u0000"}]}', "NUL"),
        ('{"text": "a", "text": "b"}', "twice"),
        ('{"text": ' + "9" * 5000 + "}", "too many digits"),
        ('{"text": ' + "[" * 101 + "]" * 101 + "}", "nested"),
        ('{"text": ' + "[" * 100_000, "nested"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_line_is_named(refusal, line, cause):
    message = refusal(f'{{"text": "a"}}\n\n{line}\n{{"text": "b"}}\n', "a.jsonl")
    assert message.startswith("a.jsonl, line 3: ")
    assert cause in message


def test_replies_become_rows(read):
    threads = [
        {"id": "c1", "comment": "Tea?", "replies": [{"id": "r1", "reply": "Yes"}, {"id": "r2"}]},
        {"id": "c2", "comment": "Cake?", "replies": []},
    ]
    table = read("\n".join(map(json.dumps, threads)), "a.jsonl")
    assert (table.nested, table.columns) == ("replies", ["parent_id", "comment", "id", "reply"])
    assert table.frame.rows() == [
        ("c1", "Tea?", "r1", "Yes"),
        ("c1", "Tea?", "r2", ""),
        ("c2", "Cake?", "", ""),
    ]
    assert table.places.to_list() == [1, 1, 2]


@pytest.mark.parametrize(
    "record",
    [
        {"replies": 3},
        {"replies": ["a"]},
        {"turns": [{"a": 1}]},
        {"replies": [{"a": 1}], "items": [{"a": 1}]},
    ],
)
def test_other_nested_values_stay_json(read, record):
    table = read(json.dumps(record), "a.jsonl")
    assert table.nested is None
    assert {k: json.loads(v) for k, v in table.frame.row(0, named=True).items()} == record
