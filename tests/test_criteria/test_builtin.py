import re
from itertools import combinations
from pathlib import Path

import pytest

from criteria import builtin_names, clean_answers, parse_rubric, rubric_source, score
from tests.test_criteria.helpers import builtin

ITEMS = {"noun_phrase", "verb_phrase", "adjective_phrase", "controversial_content"}
CATALYSERS = {"adverb_phrase", "strong_expression", "rhetorical_question", "imperative", "irony"}
DOCS = (Path(__file__).parents[2] / "docs/rubrics.md").read_text(encoding="utf-8")


def toxicity(direction, ticked):
    rubric = builtin("toxicity-criteria")
    raw = {"direction": direction, "aggression": ticked}
    return score(rubric, clean_answers(rubric, raw, None))


@pytest.mark.parametrize(
    ("ticked", "points", "level"),
    [
        ("", 0, 0),
        ("imperative irony rhetorical_question", 0, 0),
        ("false_construct", 0, 0),
        ("false_construct irony", 1, 1),
        ("noun_phrase", 1, 1),
        ("noun_phrase false_construct", 1, 1),
        ("noun_phrase imperative", 1.5, 2),
        ("noun_phrase false_construct irony", 2, 2),
    ],
)
def test_the_protocols_score_table(ticked, points, level):
    values = toxicity("external", ticked.split())
    assert (values["aggression_score"], values["aggression_level"]) == (points, level)
    assert type(values["aggression_score"]) is type(points)


def test_all_1024_combinations_against_the_protocols_prose():
    rows = [*ITEMS, *CATALYSERS, "false_construct"]
    subsets = [set(ticked) for n in range(11) for ticked in combinations(rows, n)]
    assert len(subsets) == 1024
    for ticked in subsets:
        catalysers = len(ticked & CATALYSERS)
        items = len(ticked & ITEMS) + (0.5 if "false_construct" in ticked and catalysers else 0)
        points = items + catalysers / 2 if items else 0
        level = (points > 0) + (points > 1)
        for number, direction in enumerate(["internal", "external"]):
            assert toxicity(direction, list(ticked)) == {
                "direction": number,
                "aggression_score": points,
                "aggression_level": level,
                "toxic": int(direction == "external" and level >= 1),
            }


@pytest.mark.parametrize(
    ("reaction", "sentiment", "stance"),
    [
        ("approval_comment", 1, 1),
        ("approval_subject", 1, 0),
        ("neutral", 0, 0),
        ("condemnation_comment", -1, -1),
        ("condemnation_subject", -1, 0),
    ],
)
def test_reactions(reaction, sentiment, stance):
    values = score(builtin("reply-reaction"), {"reaction": reaction})
    assert values == {"reaction": reaction, "sentiment": sentiment, "stance": stance}


def test_names_and_main_outcomes():
    assert {name: builtin(name).main_outcome for name in builtin_names()} == {
        "chatbot-answer": "acceptable",
        "reply-reaction": "sentiment",
        "reply-sentiment": "sentiment",
        "toxicity-criteria": "toxic",
        "toxicity-plain": "toxic",
    }
    assert [builtin(name).name for name in builtin_names()] == builtin_names()


@pytest.mark.parametrize(
    "pair", [("toxicity-criteria", "toxicity-plain"), ("reply-reaction", "reply-sentiment")]
)
def test_rubrics_of_one_protocol_can_be_arms_of_one_study(pair):
    first, second = map(builtin, pair)
    a, b = first.outcomes[first.main_outcome], second.outcomes[first.main_outcome]
    assert (a.categories, a.labels, a.level) == (b.categories, b.labels, b.level)
    assert first.fields == second.fields


def test_the_plain_arm_has_no_hint_of_the_criteria():
    assert not re.search("aggress|aimed|direction|insult", rubric_source("toxicity-plain"), re.I)
    assert builtin("toxicity-plain").examples == ()


def test_the_aggression_table_is_compact_and_split_into_steps():
    rubric = builtin("toxicity-criteria")
    assert max(len(row.description) for row in rubric.question("aggression").rows) <= 75
    assert [(q.step, q.few_shot) for q in rubric.questions] == [
        ("direction", False),
        ("aggression", True),
        ("aggression", True),
    ]
    assert [value.show for value in rubric.derived] == [True, True, True]


def test_explanations_agree_with_the_score():
    rubric = builtin("toxicity-criteria")
    endings = {1: "Mild, and toxic.", 2: "Intense, and toxic."}
    for example in rubric.examples:
        values = score(rubric, example.answers)
        ending = endings[values["aggression_level"]] if values["toxic"] else "Not toxic."
        assert example.explanation.endswith(ending)


def test_the_documented_rubrics_and_code_work():
    spam, reviews = map(parse_rubric, re.findall(r"```yaml\n(.*?)```", DOCS, re.S))
    assert spam.main_outcome == "spam"
    assert score(reviews, reviews.examples[0].answers)["verdict"] == "fake"
    exec(re.findall(r"```python\n(.*?)```", DOCS, re.S)[0], {})
