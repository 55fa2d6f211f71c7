import json

import numpy as np
import pytest

from agreement.comparison import compare, compare_raters
from tests.test_agreement.helpers import from_rows
from tests.test_agreement.test_comparison import arm, clustered

RNG = np.random.default_rng(1)
ARMS = {
    "plain": arm(RNG, "ABCD", range(60), 0.4),
    "criteria": arm(RNG, "WXYZ", range(60), 0.95),
    "short": arm(RNG, "KLM", range(60), 0.4),
}


@pytest.fixture
def compared(run):
    def compared(arms, *options):
        rows = [(*row, name, row[0] // 3) for name, rows in arms.items() for row in rows]
        return run("compare", rows, *options, header="item,rater,label,arm,task")

    return compared


def two_arms(**changes):
    return {name: ARMS[name] for name in ("plain", "criteria")} | changes


def test_json_has_the_librarys_figures_with_the_groups_in_alphabetical_order(compared):
    result = json.loads(compared(two_arms(), "--group=arm", "--cluster=task", "--json").stdout)
    expected = compare(clustered(ARMS["criteria"]), clustered(ARMS["plain"]))
    assert (result["groups"], result["verdict"]) == (["criteria", "plain"], "higher")
    for key in ("difference", "low", "high", "p"):
        assert result[key] == pytest.approx(getattr(expected, key))


def test_the_table_leads_with_a_sentence(compared):
    options = "--group=arm", "--groups=plain,criteria", "--coefficient=gwet_ac1"
    assert compared(ARMS, *options).stdout.startswith(
        "Agreement is lower for “plain” than for “criteria” (difference in Gwet's AC1 -0."
    )


def test_the_groups_may_spell_a_label_differently(compared):
    floats = [(item, rater, f" {label}.0") for item, rater, label in ARMS["plain"]]
    typed, clean = (compared(arms, "--group=arm") for arms in (two_arms(plain=floats), two_arms()))
    assert typed.stdout == clean.stdout != ""


def test_a_groups_accent_may_be_composed_or_not(compared):
    arms = {"déjà": ARMS["plain"][:99], "de\u0301ja\u0300": ARMS["plain"][99:], "z": ARMS["short"]}
    assert json.loads(compared(arms, "--group=arm", "--json").stdout)["groups"] == ["déjà", "z"]


def test_the_same_people_in_both_groups_are_no_repeats(compared):
    again = arm(np.random.default_rng(2), "ABCD", range(60))
    result = compared(two_arms(criteria=again), "--group=arm", "--json")
    assert (json.loads(result.stdout)["n_raters_on_both_sides"], result.stderr) == (4, "")


def test_three_groups_are_corrected_by_holm(compared):
    pairs = json.loads(compared(ARMS, "--group=arm", "--json").stdout)["comparisons"]
    assert [pair["verdict"] for pair in pairs] == ["higher", "higher", "unclear"]
    best = min(pairs, key=lambda pair: pair["p"])
    assert best["p_adjusted"] == pytest.approx(3 * best["p"])


def test_two_annotators_a_group(compared):
    arms = {name: [row for row in rows if row[1] in "ABWX"] for name, rows in two_arms().items()}
    result = json.loads(compared(arms, "--group=arm", "--json").stdout)
    assert result["low"] > 0
    assert result["p"] is None
    assert "these annotators only" in compared(arms, "--group=arm").stdout


def test_models(compared):
    models = [[row for row in ARMS[name] if row[1] in "AW"] for name in ("criteria", "plain")]
    arms = {"all": [*ARMS["short"], *models[0], *models[1]]}
    result = json.loads(compared(arms, "--models=W,A", "--json").stdout)
    expected = compare_raters(*map(from_rows, models), from_rows(ARMS["short"]))
    assert (result["difference"], result["p"]) == pytest.approx((expected.difference, expected.p))


@pytest.mark.parametrize(
    ("arms", "options", "message"),
    [
        (ARMS, "", "with --group, or single raters with --models"),
        (ARMS, "--group=amr", "Did you mean “arm”?"),
        (ARMS, "--group=rater", "other than the item, rater and label"),
        (ARMS, "--group=task", "2 to 12 different sides"),
        (ARMS, "--group=arm --groups=plain,critera", "Did you mean “criteria”?"),
        (ARMS, "--models=A,Q", "no labels by the rater “Q”"),
        (ARMS, "--group=arm --coefficient=cohen_kappa", "exactly two raters"),
        ({"a": ARMS["plain"]}, "--group=arm", "different sides, not “a”"),
        (two_arms(**{"plain.": ARMS["short"]}), "--group=arm", "“plain.” may be “plain”"),
        (two_arms(Plain=ARMS["short"]), "--group=arm", "the group “Plain” may be “plain”"),
        (two_arms(**{"": ARMS["short"]}), "--group=arm", "a label has no group"),
        (two_arms(plain=[(99, "A", 1)]), "--group=arm", "not labelled any item in common"),
    ],
)
def test_a_mistake_is_one_line_with_its_cause(compared, arms, options, message):
    result = compared(arms, *options.split())
    assert (result.exit_code, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert message in line
