import json
from difflib import ndiff

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from criteria import builtin_names, clean_answers, parse_rubric, rubric_source
from criteria.answers import rescore
from criteria.dials import dials_of, variant, variant_source
from criteria.examples import with_example
from criteria.yamltree import Tree
from tabular.errors import InputError

HEAD = """\
# mine
name: spam   # aligned
questions:
- name: signs
  type: checklist
  rows:
  - bare  # no points yet
  - {name: flow}
  - name: block
    description: >
      Folded by
      hand.

  # the main one
  - {name: advert, points: 2}  # as in the pilot
- {name: words, type: spans, when: {total: {at_least: 2}}}
derived:
- {name: total, points: signs}
"""
ONE = "fields: {text: Hi}\n{0}answers: {signs: []}"
ENDINGS = [
    "",
    "examples:\n",
    "examples:  # none yet\n\n# the end\ntitle: Spam",
    "examples: []\n",
    "examples: [{fields: {text: Hi}, answers: {signs: []}},]\n",
    "examples:\n- " + ONE.replace("{0}", "  ") + "  # short\ntitle: Spam\n",
    "examples:\n    -   "
    + ONE.replace("{0}", " " * 8)
    + "\n        explanation: |\n          A.\n\n...\n",
    "guidelines: |\n  Read.\n",
    "title: Spam",
]


def comments(source):
    return [line.split("#")[1] for line in source.splitlines() if "#" in line]


def lines_changed(before, after):
    return [line for line in ndiff(before.splitlines(), after.splitlines()) if line[0] in "+-"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_example_is_added_once_and_all_else_stays_as_written(ending):
    source, fields, answers = HEAD + ending, {"text": "Buy: now"}, {"signs": ["flow"]}
    after = with_example(source, fields, answers, "It sells.")
    *kept, added = parse_rubric(after).examples
    assert (added.fields, added.answers, added.explanation) == (fields, answers, "It sells.")
    assert tuple(kept) == parse_rubric(source).examples
    assert after.startswith(HEAD)
    assert comments(after) == comments(source)
    assert with_example(after, fields, answers) == after

    other = with_example(after, fields, {"signs": []})
    assert other == after.replace("signs: [flow]", "signs: []")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1).filter(
        str.strip
    )
    | st.sampled_from(["null", "true", "007", "1", "a a a", "x\r\n\u2028\x85y ", "*a", "<<"]),
    st.data(),
)
def test_any_text_and_mark_comes_back_exactly(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    raw = {"signs": ["advert"], "words": [[start, data.draw(st.integers(start + 1, len(text)))]]}
    answers = clean_answers(parse_rubric(HEAD), raw, {"text": text})
    after = with_example(HEAD, {"text": text}, answers, text)
    (example,) = parse_rubric(after).examples
    assert (example.fields["text"], example.answers, example.explanation) == (text, answers, text)
    assert after.startswith(HEAD)


@pytest.mark.parametrize("name", builtin_names())
def test_each_dial_of_a_built_in_changes_its_own_line(name):
    source = rubric_source(name)
    dials = dials_of(parse_rubric(source))
    for dial in dials.values():
        value = next((v for v in dial.options if v != dial.value), None)
        value = dial.value - 0.25 if value is None else value
        after = variant_source(source, {dial.name: value})
        expected = {key: each.value for key, each in dials.items()} | {dial.name: value}
        for rubric in (parse_rubric(after), variant(source, {dial.name: value})):
            assert {key: each.value for key, each in dials_of(rubric).items()} == expected
        assert len(lines_changed(source, after)) in (2, 4)  # a map may lose a label too
    assert variant_source(source, {key: dial.value for key, dial in dials.items()}) == source


def test_points_are_given_to_rows_however_they_are_written():
    settings = {"signs.bare": 1, "signs.flow": 0.5, "signs.block": -1, "signs.advert": 1e-7}
    assert lines_changed(HEAD, variant_source(HEAD, settings | {"signs.advert": 2})) == [
        "-   - bare  # no points yet",
        "-   - {name: flow}",
        "+   - {name: bare, points: 1}  # no points yet",
        "+   - {name: flow, points: 0.5}",
        "+     points: -1",
    ]
    for source in (HEAD, json.dumps(Tree(HEAD).data), "\ufeff" + HEAD.replace("\n", "\r\n")):
        after = variant_source(source, settings)
        assert [row.points for row in parse_rubric(after).questions[0].rows] == [1, 0.5, -1, 1e-7]
        assert comments(after) == comments(source)


def test_an_alias_does_not_carry_a_change_to_another_row():
    source = HEAD.replace("{name: flow}", "{name: flow, points: &p 2}").replace(
        "points: 2}", "points: *p}"
    )
    for name, points in {"signs.flow": [0, 5, 0, 2], "signs.advert": [0, 2, 0, 5]}.items():
        rows = parse_rubric(variant_source(source, {name: 5})).questions[0].rows
        assert [row.points for row in rows] == points


def test_a_map_of_numbers_can_be_changed():
    source = "name: a\nquestions: [{name: n, type: scale, max: 3}]\n"
    source += "derived: [{name: m, of: n, map: {1: low, 2: low, 3: high}}]"
    assert variant_source(source, {"m.2": "high"}) == source.replace("2: low", "2: high")


def test_bands_out_of_order_are_refused():
    with pytest.raises(InputError, match="List the bands from low to high"):
        variant(rubric_source("toxicity-criteria"), {"aggression_level.1": 3})


def test_an_answer_that_the_variant_would_not_ask_for_does_not_count():
    source = HEAD.replace("type: spans", "type: scale")
    answers = {"signs": ["advert"], "words": 3}
    assert rescore(variant(source, {}), answers) == {"words": 3, "total": 2}
    assert rescore(variant(source, {"signs.advert": 1}), answers) == {"total": 1}
