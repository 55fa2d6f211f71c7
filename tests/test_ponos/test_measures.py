import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from reception import axes, ponos
from tests.test_ponos.helpers import rows_of
from tests.test_reports.helpers import command

NAN = float("nan")
REPLY = st.tuples(st.integers(0, 3), st.sampled_from([-1, 0, 1, NAN]), st.integers(-3, 9))
FILE = """message,label,votes,at
007,-1,10,2024-01-01 10:00
b,positive,0,5
007,Neutral,-4,2024-01-01T12:30+02:00
007,1.0,30,2024-01-01 11:00
007,,100,2024-01-01 12:00
b,NEGATIVE,-2,4
c,NA,1,1
"""


def run(tmp_path, text, *options):
    (path := tmp_path / "replies.csv").write_text(text)
    return command("ponos", path, "--message", "message", "--label", "label", *options)


@given(st.lists(REPLY, min_size=1, max_size=20))
def test_the_measures_match_their_definitions(replies):
    message, sentiment, weight = map(np.array, zip(*replies, strict=True))
    found = ponos.measure(message, sentiment, 4)
    found["weighted"] = ponos.weighted(message, sentiment, weight, 4)
    found["early"] = ponos.early(message, sentiment, -np.arange(len(replies)), 2, 4)
    for m in range(4):
        own = [(s, max(w, 0)) for each, s, w in replies if each == m and s == s]
        n, negative, total = len(own), sum(s == -1 for s, _ in own), sum(w for _, w in own)
        first = sentiment[message == m][::-1][:2]
        low, high = proportion_confint(negative, n, method="wilson") if n else (NAN, NAN)
        expected = {
            "n": n,
            "ponos": negative / n if n else NAN,
            "low": low,
            "high": high,
            "net": sum(s for s, _ in own) / n if n else NAN,
            "weighted": sum(w for s, w in own if s == -1) / total if total else NAN,
            "early": np.mean(first == -1) if np.isfinite(first).sum() == 2 else NAN,
        }
        assert {key: found[key][m] for key in found} == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("times", "expected"), [([1, 2, 2], 0.75), ([1, 2, NAN], NAN)])
def test_early_shares_a_tied_place_and_needs_every_time(times, expected):
    found = ponos.early(np.zeros(3, int), np.array([-1, -1, 1]), np.array(times), 2, 1)
    assert found[0] == pytest.approx(expected, nan_ok=True)


def test_correlations_match_scipy_despite_ties_and_gaps():
    rng = np.random.default_rng(1)
    x = rng.random(200)
    y = rng.binomial(5, x) / 5
    found = axes.correlations(np.append(x, NAN), np.append(y, 1))
    assert found["n"] == 200
    for name, pair in {"pearson": (x, y), "spearman": stats.rankdata([x, y], axis=1)}.items():
        theirs = stats.pearsonr(*pair)
        ours = [found[name][key] for key in ("value", "low", "high")]
        assert ours == pytest.approx([theirs.statistic, *theirs.confidence_interval()])
    assert "same for every" in axes.correlations(x, np.zeros(200))["spearman"]["reason"]


def test_ties_stay_together_on_the_chosen_side():
    values = np.array([0, 0, 0, 0.5, 0.5, 0.5, 0.5, 1])
    low, high = (axes.Split.at(values, 0.75, ties_high=side) for side in (False, True))
    assert (low.threshold, low.n_tied, low.high.sum(), high.high.sum()) == (0.5, 4, 1, 5)
    assert low.lowest.sum() == 3


def test_the_command_leaves_undefined_cells_empty(tmp_path):
    result = run(tmp_path, FILE, "--weight", "votes", "--time", "at", "--early", 2)
    assert result.stdout.splitlines()[0] == "message,n,ponos,low,high,net,weighted,early"
    rows = rows_of(result.stdout)
    first = [float(rows["007"][key]) for key in ("n", "ponos", "net", "weighted", "early")]
    assert first == pytest.approx([3, 1 / 3, 0, 0.25, 0.5])
    assert (rows["b"]["ponos"], rows["b"]["weighted"]) == ("0.5", "")
    assert list(rows["c"].values()) == ["c", "0", *[""] * 6]
    assert "left out: 2" in result.stderr
    assert run(tmp_path, FILE).stdout.splitlines()[0] == "message,n,ponos,low,high,net"


def test_top_level_comments_are_no_replies(tmp_path):
    result = run(tmp_path, "message,label\n,-1\na,-1\n,1\na,0\n")
    assert [(key, row["ponos"]) for key, row in rows_of(result.stdout).items()] == [("a", "0.5")]
    assert result.stderr == "Rows that reply to no message, left out: 2.\n"
    assert "names no message" in run(tmp_path, "message,label\n,-1\n,1\n").stderr


def test_a_header_alone_is_refused(tmp_path):
    assert "has no rows" in run(tmp_path, "message,label\n").stderr


def test_other_labels_can_be_mapped(tmp_path):
    result = run(tmp_path, "message,label\na,2\na,1\na,?\n", "--map", "2=-1", "--map", "?=")
    assert rows_of(result.stdout)["a"]["ponos"] == "0.5"


@pytest.mark.parametrize(
    ("row", "options", "cause"),
    [
        ("d,2,1,1", [], "row 9: the label '2'"),
        ("d,1,many,1", ["--weight", "votes"], "row 9: 'many' in “votes”"),
        ('d,1,"1,234",1', ["--weight", "votes"], "thousands or a fraction"),
        ("d,1,1,01/02/2024", ["--time", "at", "--early", 1], "row 9: '01/02/2024'"),
        ("d,1,1,1", ["--early", 1], "go together"),
    ],
)
def test_a_mistake_is_named(tmp_path, row, options, cause):
    result = run(tmp_path, FILE + row, *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr
