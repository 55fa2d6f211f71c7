import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from criteria import AnswerError, clean_answers, draft, score
from tests.test_criteria.helpers import CHECKLIST, CHOICE, SCALE, SPANS, TEXT, builtin, rubric

EVERY = rubric(CHOICE, SCALE, CHECKLIST, SPANS, TEXT)
GOOD = {"spam": "no", "stars": 1}
FAMILY = "👨‍👩‍👧"


def clean(text="some text", **raw):
    return clean_answers(EVERY, GOOD | raw, {"text": text})


def test_unanswered_optional_questions():
    assert clean() == GOOD | {"signs": [], "marks": [], "note": None}
    optional = rubric(f"{CHOICE}, required: false", f"{SCALE}, required: false")
    answers = clean_answers(optional, {"stars": " "}, None)
    assert answers == {"spam": None, "stars": None}
    assert score(optional, answers) == {}


def test_required_questions_are_all_reported_at_once():
    strict = rubric(CHOICE, SCALE, *(f"{q}, required: true" for q in (CHECKLIST, SPANS, TEXT)))
    with pytest.raises(AnswerError) as caught:
        clean_answers(strict, {}, {"text": "x"})
    assert caught.value.errors == {
        "spam": "Choose one answer.",
        "stars": "Choose a whole number from 1 to 5.",
        "signs": "Tick at least one.",
        "marks": "Mark at least one passage in the text.",
        "note": "Write an answer.",
    }


@pytest.mark.parametrize(
    ("name", "given", "stored"),
    [
        ("spam", " YES ", "yes"),
        ("spam", False, "no"),
        ("stars", "3", 3),
        ("stars", 3.0, 3),
        ("signs", ["c", "A", "a"], ["a", "c"]),
        ("signs", "b; a", ["a", "b"]),
        ("note", "a\r\nbcd", "a\nbcd"),
        ("note", "null", "null"),
        ("note", FAMILY, FAMILY),
    ],
)
def test_answers_are_stored_in_one_form(name, given, stored):
    assert json.dumps(clean(**{name: given})[name]) == json.dumps(stored)


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("spam", "yess", "Did you mean “yes”?"),
        ("spam", ["no"], "Choose one answer."),
        ("spamm", "no", "Did you mean “spam”?"),
        ("stars", 6, "from 1 to 5"),
        ("stars", 2.5, "whole number"),
        ("stars", True, "whole number"),
        ("stars", float("nan"), "whole number"),
        ("signs", ["d"], "There is no row “d”."),
        ("signs", {"a": False}, "Give a list"),
        ("note", "sixsix", "at most 5 characters"),
        ("note", "a\0", "U+0000"),
        ("note", "a\ud800", "U+D800"),
        ("marks", ["other"], "“other” is not in the text"),
        ("marks", [[2, 2]], "empty or lies outside"),
        ("marks", [[-1, 2]], "empty or lies outside"),
        ("marks", [[0, 10]], "empty or lies outside"),
        ("marks", [[False, True]], "needs a start and an end"),
        ("marks", [{"start": 0, "end": 4, "text": "text"}], "is not “text”"),
        ("marks", [[0, 1]] * 501, "at most 500"),
    ],
)
def test_wrong_answers(name, given, message):
    with pytest.raises(AnswerError) as caught:
        clean(**{name: given})
    assert list(caught.value.errors) == [name]
    assert message in caught.value.errors[name]


@pytest.mark.parametrize(
    ("text", "marks", "spans"),
    [
        (f"{FAMILY} you", ["you"], [(6, 9)]),
        ("your You you", ["you"], [(9, 12)]),
        ("your You you", ["you", "you", "you"], [(5, 8), (9, 12)]),
        ("you and you", ["you", [0, 3]], [(0, 3), (8, 11)]),
        ("İİ ß you", ["YOU"], [(5, 8)]),
        ("你是小丑", ["小丑"], [(2, 4)]),
        ("hi @a.b (c)", ["(c)", {"text": "@a.b"}], [(3, 7), (8, 11)]),
        ("it’s\r\nme", ["it's me"], [(0, 8)]),
        ("a b", [[2, 3], {"start": 0, "end": 1}, (2, 3)], [(0, 1), (2, 3)]),
    ],
)
def test_spans_count_code_points(text, marks, spans):
    expected = [{"start": start, "end": end, "text": text[start:end]} for start, end in spans]
    assert clean(text, marks=marks)["marks"] == expected


def test_without_the_text_only_complete_spans_will_do():
    span = {"start": 2, "end": 5, "text": "you"}
    assert clean_answers(EVERY, GOOD | {"marks": [span]}, None)["marks"] == [span]
    for mark in ("you", [2, 5], span | {"end": 9}):
        with pytest.raises(AnswerError, match="text"):
            clean_answers(EVERY, GOOD | {"marks": [mark]}, None)


def test_an_answer_to_a_question_that_was_not_asked_is_dropped():
    chatbot, raw = builtin("chatbot-answer"), {"helpfulness": 2, "correction": "It is 4."}
    assert clean_answers(chatbot, raw, None) == {"helpfulness": 2, "flaws": []}
    raw["flaws"] = ["false_claim"]
    assert clean_answers(chatbot, raw, None) == raw


def test_a_draft_has_what_is_settled_so_far():
    half = draft(builtin("toxicity-criteria"), {"aggression": ["noun_phrase"], "csrf": "x"})
    assert half.asked == {"direction", "aggression", "targets"}
    assert half.values == {"aggression_score": 1, "aggression_level": 1}
    chatbot = builtin("chatbot-answer")
    assert "correction" not in draft(chatbot, {"helpfulness": "many"}).asked
    assert "correction" in draft(chatbot, {"flaws": ["false_claim"]}).asked


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("ab \0\ud800", max_size=3),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["start", "end", "text"]), inner)
    ),
    max_leaves=6,
)


@given(st.sampled_from([*EVERY.plan, "other"]), JSON)
def test_any_answer_is_refused_or_stored_in_a_form_that_cleans_to_itself(name, given):
    try:
        answers = clean("a b ab", **{name: given})
    except AnswerError as error:
        assert str(error).isprintable()  # noqa: PT017
        return
    assert clean("a b ab", **json.loads(json.dumps(answers))) == answers
    assert draft(EVERY, answers).values == score(EVERY, answers)
