import pytest

from criteria import clean_answers, draft, score
from tabular.errors import InputError
from tests.test_criteria.helpers import CHECKLIST, CHOICE, SCALE, TEXT, builtin, rubric

POINTS = "name: total, points: signs"


def values(parsed, **raw):
    return score(parsed, clean_answers(parsed, raw, None))


@pytest.mark.parametrize(("edge", "band"), [("up_to", "low"), ("below", "high")])
def test_a_decimal_sum_lands_on_a_bands_edge(edge, band):
    bands = f"name: band, of: total, bands: [{{{edge}: 0.3, value: low}}, {{value: high}}]"
    parsed = rubric(CHECKLIST, derived=[POINTS, bands])
    assert values(parsed, signs=["a", "b"]) == {"total": 0.3, "band": band}
    assert parsed.outcomes["band"].categories == ("low", "high")
    assert parsed.outcomes["total"].categories is None
    assert parsed.main_outcome == "band"


def test_sums_and_maps():
    parsed = rubric(
        "name: mood, type: choice, options: [{name: bad, value: -0.5}, {name: good, value: 0.5}]",
        "name: size, type: choice, options: [1.5, 2.5]",
        derived=["name: total, sum: [mood, size]", "name: word, of: mood, map: {bad: b, 0.5: g}"],
    )
    result = values(parsed, mood="bad", size="2.5")
    assert result == {"mood": -0.5, "size": 2.5, "total": 2, "word": "b"}
    assert type(result["total"]) is int
    assert parsed.rule_text(parsed.derived[0]) == "The sum of “Mood” and “Size”."


def test_a_row_is_not_its_own_partner():
    rows = ", ".join(f"{{name: {n}, kind: k, points: 1, counts_only_with: k}}" for n in "ab")
    parsed = rubric(f"name: signs, type: checklist, rows: [{rows}]", derived=[POINTS])
    assert values(parsed, signs=["a"]) == {"total": 0}
    assert values(parsed, signs=["a", "b"]) == {"total": 2}
    assert parsed.main_outcome is None


def test_a_value_whose_input_was_not_asked_is_absent():
    derived = [POINTS, "name: flag, any: {spam: no, total: {above: 0}}"]
    parsed = rubric(CHOICE, f"{CHECKLIST}, when: {{spam: yes}}", derived=derived)
    assert values(parsed, spam="no", signs=["a"]) == {"spam": "no"}
    assert values(parsed, spam="yes") == {"spam": "yes", "total": 0, "flag": 0}


@pytest.mark.parametrize(
    ("when", "holds", "fails", "words"),
    [
        ("spam: yes", {"spam": "yes"}, {"spam": "no"}, "“Spam” is “Yes”"),
        ("spam: {is_not: yes}", {"spam": "no"}, {}, "“Spam” is “No”"),
        ("stars: [1, 2]", {"stars": 2}, {"stars": 3}, "“Stars” is “1” or “2”"),
        ("stars: {at_most: 2}", {"stars": 2}, {"stars": 3}, "“Stars” is at most 2"),
        ("signs: [a, b]", {"signs": ["b"]}, {"signs": ["c"]}, "“Signs” has “A” or “B” ticked"),
        ("signs: {is_not: a}", {}, {"signs": ["a"]}, "“Signs” does not have “A” ticked"),
        ("total: {above: 0.1}", {"signs": ["b"]}, {"signs": ["a"]}, "“Total” is above 0.1"),
        (
            "spam: no, stars: 1",
            {"spam": "no", "stars": 1},
            {"spam": "no"},
            "“Spam” is “No”, and “Stars” is “1”",
        ),
        ("any: {spam: no, stars: 1}", {"stars": 1}, {}, "“Spam” is “No”, or “Stars” is “1”"),
    ],
)
def test_conditions(when, holds, fails, words):
    parsed = rubric(CHOICE, SCALE, CHECKLIST, f"{TEXT}, when: {{{when}}}", derived=[POINTS])
    assert "note" in draft(parsed, holds).asked
    assert "note" not in draft(parsed, fails).asked
    assert parsed.condition_text(parsed.question("note")) == f"Answer only if {words}."
    assert parsed.condition_text(parsed.question("spam")) == ""


def test_rules_in_plain_words():
    parsed = builtin("toxicity-criteria")
    points, level, toxic = map(parsed.rule_text, parsed.derived)
    assert "“False construct” counts 0.5, but only if “Adverb phrase”," in points
    assert "1 (Mild) if it is above 0 and at most 1; 2 (Intense) if it is above 1." in level
    assert toxic == (
        "1 (Yes) when “Who is the text aimed at?” is “External”, "
        "and “Aggression level” is “Mild” or “Intense”; otherwise 0 (No)."
    )


@pytest.mark.parametrize(
    ("name", "outcome", "cells", "value"),
    [
        ("toxicity-plain", "toxic", ["1", " 1.0 ", "YES", "True"], 1),
        ("toxicity-criteria", "toxic", ["0", "-0", "no", "FALSE"], 0),
        ("toxicity-criteria", "direction", ["External", "1", "true"], 1),
        ("toxicity-criteria", "aggression_level", ["none", "0"], 0),
        ("toxicity-criteria", "aggression_score", ["1.50", "+1.5"], 1.5),
        ("reply-reaction", "sentiment", ["-1", "−1", "negative"], -1),
        ("reply-reaction", "reaction", ["Approves of the comment"], "approval_comment"),
        ("chatbot-answer", "helpfulness", ["3.0", "partly helpful"], 3),
    ],
)
def test_reading_a_cell(name, outcome, cells, value):
    parse = builtin(name).outcomes[outcome].parse
    assert [repr(parse(cell)) for cell in cells] == [repr(value)] * len(cells)


@pytest.mark.parametrize(
    ("outcome", "cell", "message"),
    [
        ("direction", "externl", "Did you mean “external”"),
        ("toxic", "2", "not a value of toxic"),
        ("toxic", "", "not a value of toxic"),
        ("aggression_level", "true", "not a value"),
        ("aggression_score", "nan", "not a number"),
        ("aggression_score", "1,5", "not a number"),
    ],
)
def test_a_cell_outside_the_rubric(outcome, cell, message):
    with pytest.raises(InputError, match=message):
        builtin("toxicity-criteria").outcomes[outcome].parse(cell)


def test_a_label_of_two_points_is_ambiguous():
    with pytest.raises(InputError, match="could mean 1 or 2"):
        rubric(f"{SCALE}, labels: {{1: low, 2: low}}").outcomes["stars"].parse("low")
