import random

import pytest

from criteria import builtin_names, clean_answers, instructed_check, passes
from tests.test_criteria.helpers import CHECKLIST, CHOICE, TEXT, builtin, rubric


@pytest.mark.parametrize("name", builtin_names())
def test_a_check_says_which_answer_passes(name):
    parsed = builtin(name)
    checks = [instructed_check(parsed, random.Random(seed)) for seed in range(20)]
    for check in checks:
        [(question, answer)] = check.answers.items()
        outcome = parsed.outcomes[question]
        shown = outcome.labels[outcome.parse(answer)] if isinstance(answer, str) else str(answer)
        assert list(check.fields) == [field.name for field in parsed.item_fields]
        assert all(shown in text for text in check.fields.values())
        assert all(parsed.question(question).prompt in text for text in check.fields.values())
        assert passes(check.answers, clean_answers(parsed, check.answers, check.fields))
    assert len({str(check.fields) for check in checks}) > 5
    assert checks[3] == instructed_check(parsed, random.Random(3))


def test_a_check_uses_only_a_question_that_is_always_asked():
    parsed = rubric(CHECKLIST, f"{CHOICE}, when: {{signs: a}}")
    check = instructed_check(parsed, random.Random(0))
    [row] = check.answers["signs"]
    assert f"tick “{row.upper()}” and nothing else" in check.fields["text"]
    assert not passes(check.answers, {"signs": ["a", "b", "c"]})
    assert not passes(check.answers, {})


def test_free_text_allows_no_check():
    assert instructed_check(rubric(TEXT), random.Random(0)) is None
