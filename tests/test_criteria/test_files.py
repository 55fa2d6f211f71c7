import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict

from criteria import RubricError, builtin_names, draft, parse_rubric, rubric_source, yamlfile
from criteria.yamltree import Tree
from tabular.errors import InputError
from tests.test_criteria.helpers import CHECKLIST, CHOICE, SCALE, SPANS, TEXT, rubric, source


def derive(*rules):
    return source(CHOICE, SCALE, CHECKLIST, TEXT, derived=rules)  # the first is on line 8


def example(text):
    return source(CHOICE, f"{SPANS}, when: {{spam: yes}}", more=f"examples:\n- {{{text}}}")


def refusal(text):
    with pytest.raises(RubricError) as caught:
        parse_rubric(text)
    return caught.value


def test_a_mistake_has_its_place_and_a_suggestion():
    text = "name: spam\nquestions:\n  - name: spam\n    type: choice\n    option: [no, yes]\n"
    assert str(refusal(text)) == (
        "Line 5, column 5 (questions[1].option): Unknown key “option”. Did you mean “options”?"
    )
    error = refusal(text + "titel: Spam\n")
    assert [(problem.line, problem.column) for problem in error.problems] == [(5, 5), (6, 1)]
    assert str(error).endswith("(1 more problem)")


BOMB = "a0: &a0 [x, x, x, x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}, *a{i}]\n" for i in range(20)
)
MISTAKES = [
    ("", 1, "is empty"),
    ("# nothing\n", 1, "is empty"),
    ("just words", 1, "Expected keys with values"),
    ("name: a", 1, "“questions” is missing"),
    ("name: a\nname: b", 2, "appears twice"),
    ("name: a\nquestions:\n\t- b", 3, "not tabs"),
    ("name: a\ntitle: Note: read", 2, "holds a colon"),
    ("name: a\ntitle: 'open\nb: c", 3, "starts on line 2"),
    ("name: a\ntitle: b\0", 2, "U+0000"),
    ('name: a\ntitle: "\\0"', 2, "U+0000"),
    ("name: a\ntitle: \ud800", 2, "U+D800"),
    ('name: a\ntitle: "\\ud800"', 2, "U+D800"),
    ('name: a\ntitle: "\\UFFFFFFFF"', 2, "escapes"),
    ("name: !!python/object/apply:os.getcwd []", 1, "Tags are not supported"),
    ("name: a\n---\nname: b", 2, "one document"),
    ("name: " + "[" * 5000, 1, "nested more than 30"),
    ("name: &a [*a]", 1, "nested more than 30"),
    ("name: a\n%YAML 1.3\n---", 2, "% directives"),
    ("name: a\n```", 2, "Remove any ``` lines"),
    ("name:\xa0a\ntitle: b", 2, "Line 1 has a non-breaking space"),
    ("name: [" + "1," * 30_000, 1, "20,000 keys and values"),
    (BOMB, 1, "too large"),
    ("#" * 300_001, 1, "longer than 300,000"),
    ("format: 2\nnovelty: 1", 1, "Upgrade"),
    (source("name: a, type: choise"), 3, "Did you mean “choice”?"),
    (source("name: a"), 3, "“type” is missing"),
    (source("name: my note, type: text"), 3, "can't be a name"),
    (source("name: Rater, type: text"), 3, "Exports have their own column"),
    (source("name: text, type: text"), 3, "already in use"),
    (source(f"{CHOICE}, level: ordinl"), 3, "Did you mean “ordinal”?"),
    (source(f"{CHOICE}, level: interval"), 3, "needs numbers"),
    (source(f"{CHOICE}, required: maybe"), 3, "true or false"),
    (source("name: a, type: choice, options: [x]"), 3, "at least 2"),
    (source("name: a, type: choice, options: [x, X]"), 3, "another option"),
    (source("name: a, type: choice, options: [1, {name: x, value: 1.0}]"), 3, "another option"),
    (source("name: a, type: choice, options: [x, {name: y, lable: z}]"), 3, "“label”?"),
    (source("name: a, type: checklist, rows: [x, x]"), 3, "appears twice"),
    (source("name: a, type: checklist, rows: [{name: x, points: .nan}]"), 3, "not a number"),
    (source("name: a, type: checklist, rows: [xy, {name: z, counts_only_with: x}]"), 3, "“xy”?"),
    (source(f"{SCALE}, min: 0, max: 101"), 3, "2 to 101 points"),
    (source(f"{SCALE}, labels: {{7: top}}"), 3, "runs from 1 to 5"),
    (source(f"{SPANS}, field: txt"), 3, "Did you mean “text”?"),
    (source(SPANS, more="fields: [a, b]"), 3, "in which field"),
    (source(CHOICE, more="fields: [{name: a, shared: true}]"), 4, "neither shared nor optional"),
    (source(CHOICE, more="main_outcome: spm"), 4, "Did you mean “spam”?"),
    (source(f"{TEXT}, when: {{spam: yes}}", CHOICE), 3, "not known until after"),
    (source(CHOICE, f"{TEXT}, when: {{spam: yse}}"), 4, "Did you mean “yes”?"),
    (source(CHOICE, f"{TEXT}, when: {{spam: {{above: 0}}}}"), 4, "not numbers"),
    (source(SCALE, f"{TEXT}, when: {{stars: {{above: 5}}}}"), 4, "No value of stars"),
    (source(SCALE, f"{TEXT}, when: {{stars: {{atleast: 2}}}}"), 4, "“at_least”?"),
    (source(SCALE, f"{TEXT}, when: stars > 2"), 4, "Expected keys with values"),
    (source(CHECKLIST, f"{TEXT}, when: {{signs: z}}"), 4, "no row “z”"),
    (derive("name: x"), 8, "exactly one rule"),
    (derive("name: x, points: sings"), 8, "Did you mean “signs”?"),
    (derive("name: x, points: stars"), 8, "Only a checklist"),
    (derive("name: x, sum: [x]"), 8, "List it earlier"),
    (derive("name: x, sum: [signs]"), 8, "Derive its points"),
    (derive("name: x, sum: [spam]"), 8, "not numbers"),
    (derive("name: x, all: {note: a}"), 8, "free words"),
    (derive("name: x, map: {no: 0, yes: 1}"), 8, "need “of”"),
    (derive("name: x, of: spam, map: {no: 0}"), 8, "lacks “yes”"),
    (derive("name: x, of: spam, map: {no: 0, No: 1}"), 8, "already in the map"),
    (derive("name: x, of: stars, bands: [{up_to: 2, value: a}]"), 8, "takes the rest"),
    (derive("name: x, all: {spam: no}, labels: {2: two}"), 8, "no category 2"),
    (
        derive("name: x, of: stars, bands: [{up_to: 2, value: 0}, {below: 2, value: 1}, value: 2]"),
        8,
        "low to high",
    ),
    (example("fields: {txt: a}, answers: {spam: no}"), 6, "Did you mean “text”?"),
    (example("fields: {}, answers: {spam: no}"), 6, "no text for “text”"),
    (example("fields: {text: a}, answers: {}"), 6, "“spam” needs an answer"),
    (example("fields: {text: a}, answers: {spam: yes, marks: [b]}"), 6, "not in the text"),
    (example("fields: {text: a}, answers: {spam: no, marks: [a]}"), 6, "not asked"),
]


@pytest.mark.parametrize(("text", "line", "words"), MISTAKES, ids=[m[2] for m in MISTAKES])
def test_mistakes(text, line, words):
    [problem] = refusal(text).problems
    assert words in problem.message
    assert problem.line == line


def test_words_stay_as_written():
    words = ["no", "off", "true", "007", "1.10", "2024-01-31", "1_000", "None", "0x1F"]
    parsed = rubric(f"name: a, type: choice, options: [{', '.join(words)}]", more="title: 2024")
    assert [option.name for option in parsed.questions[0].options] == words
    assert parsed.title == "2024"


def test_defaults_anchors_and_json():
    text = "name: a\nguidelines:\nquestions:\n"
    text += "- &q {name: b, type: Scale, level: Ratio, max: 7}\n- {<<: *q, name: c}"
    parsed = parse_rubric(text)
    assert [(q.name, q.prompt, q.max) for q in parsed.questions] == [("b", "B", 7), ("c", "C", 7)]
    assert (parsed.title, parsed.main_outcome, parsed.fields[0].name) == ("a", "b", "text")
    assert parse_rubric(text) is parsed
    as_json = json.dumps({"name": "😀", "questions": [{"name": "b", "type": "text"}]})
    assert parse_rubric(as_json).name == "😀"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    text = rubric_source("toxicity-criteria")
    (tmp_path / "mine.yaml").write_text(text, encoding=encoding, newline="\r\n")
    assert parse_rubric(rubric_source("mine.yaml", tmp_path)) == parse_rubric(text)


@pytest.mark.parametrize(
    ("name", "words"),
    [("toxicity-plan", "“toxicity-plain”"), ("mine.yml", "“mine.yaml”"), (".", "Can't read")],
)
def test_a_rubric_that_is_not_there(tmp_path, name, words):
    (tmp_path / "mine.yaml").touch()
    with pytest.raises(InputError, match=words):
        rubric_source(name, tmp_path)


def test_any_model_can_be_loaded():
    class Arm(BaseModel):
        model_config = ConfigDict(extra="forbid")
        rubric: str

    class Study(BaseModel):
        arms: list[Arm] | None

    assert yamlfile.load("arms: [rubric: no]", Study).arms == [Arm(rubric="no")]
    with pytest.raises(InputError, match=r"Line 2, column 3 \(arms\[1\].rubrik\).*“rubric”\?"):
        yamlfile.load("arms:\n- rubrik: a", Study)


def check_loads_or_is_refused(text):
    try:
        parsed = parse_rubric(text)
    except RubricError as error:
        assert str(error).isprintable()  # noqa: PT017
        return
    assert parsed.questions[0].name in draft(parsed, {}).asked
    assert all(parsed.rule_text(value) for value in parsed.derived)


PIECES = [*"[]{}:,-?|>&*!%#@'\"\\ \t\n\r\0\ud800\x85\u2028\ufeff1a", "<<", "---", "%YAML 1.3", ": "]
SMALL = derive("name: x, points: signs", "name: y, all: {x: {above: 0}}")


@settings(max_examples=200)
@given(st.integers(0, len(SMALL)), st.integers(0, 5), st.lists(st.sampled_from(PIECES), max_size=6))
def test_damaged_text_raises_only_rubric_errors(start, cut, pieces):
    check_loads_or_is_refused(SMALL[:start] + "".join(pieces) + SMALL[start + cut :])


def slots(data):
    """Every (container, key) in `data`."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from slots(data[key])


BUILTINS = [json.dumps(Tree(rubric_source(n)).data | {"examples": []}) for n in builtin_names()]
ODD = [
    None,
    True,
    -1,
    0.5,
    10**40,
    "",
    "_",
    "all",
    "toxic",
    "text",
    [],
    [[]],
    [None],
    {},
    {"a": {}},
]


@settings(max_examples=100)
@given(st.sampled_from(BUILTINS), st.randoms(use_true_random=False))
def test_misplaced_values_raise_only_rubric_errors(text, rng):
    data = json.loads(text)
    container, key = rng.choice(list(slots(data)))
    others = [outer[inner] for outer, inner in slots(json.loads(text))]
    container[key] = rng.choice(rng.choice([ODD, others]))
    check_loads_or_is_refused(json.dumps(data))
