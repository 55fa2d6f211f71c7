import json

import pytest
from click.testing import CliRunner

from rubricate.cli import main
from tests.test_criteria.helpers import SCALE, source

LINE = '{"direction": "external", "aggression": ["noun_phrase", "irony"]}'
SCORED = {"aggression_score": 1.5, "aggression_level": 2, "toxic": 1}


def run(lines, rubric="toxicity-criteria"):
    return CliRunner().invoke(main, ["score", rubric, "-"], input=lines)


def scored(lines, rubric="toxicity-criteria"):
    result = run(lines, rubric)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    "line",
    [
        LINE,
        f"\n{LINE}\r\n\r\n".encode("utf-16"),
        '{"Direction": 1, "aggression": ["Noun phrase", "IRONY", "irony"]}',
        '{"direction": "External", "aggression": "noun_phrase, irony", "targets": ["you"]}',
        LINE[:-1] + ', "targets": [[0, 3]], "text": "You\u2028clown"}',
    ],
)
def test_one_answer_in_several_spellings(line):
    assert scored(line) == [SCORED]


def test_ids_are_passed_through_exactly():
    lines = '{"id": "007", "toxic": "yes"}\n{"item": 1478720431326732291, "toxic": 0}'
    assert scored(lines, "toxicity-plain") == [
        {"id": "007", "toxic": 1},
        {"item": "1478720431326732291", "toxic": 0},
    ]


def test_files(tmp_path):
    mine, answers = tmp_path / "mine.yaml", tmp_path / "answers.jsonl"
    mine.write_text(source(SCALE, derived=["name: good, all: {stars: {at_least: 4}}"]))
    answers.write_text('{"stars": 4}\n{"stars": "3"}\n')
    result = CliRunner().invoke(main, ["score", str(mine), str(answers)])
    assert result.stdout == '{"good": 1}\n{"good": 0}\n'
    mine.write_text(source("name: a, type: scael"))
    assert f"{mine}: Line 3" in run("", str(mine)).stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"direction": "externl"}', "Did you mean “external”?"),
        ('{"direction": 1, "agression": ["irony"]}', "Did you mean “aggression”?"),
        ('{"direction": 1, "text": "a", "targets": ["b"]}', "not in the text"),
        ('{"direction": 1, "direction": 0}', "twice"),
        ('{"aggression": []}', "direction: Choose one answer."),
        ('{"direction": ', "not valid JSON"),
        ("[1]", "not an object"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_printed(line, words):
    result = run(f"{LINE}\n\n{line}\n{LINE}\n")
    assert (result.exit_code, result.stdout) == (1, "")
    [message] = result.stderr.splitlines()
    assert "line 3: " in message
    assert words in message
