"""Published values, and those that other software gives on public data."""

import json

import polars as pl
import pytest

from agreement import Ratings, coefficients, pairwise_kappa
from agreement.vote import majority
from tests.test_agreement.helpers import KRIPPENDORFF_ROWS, from_grid, from_rows


@pytest.mark.parametrize(
    ("cells", "percent", "kappa", "ac1"),
    [
        ((194, 22, 72, 112), 0.765, 0.517256, 0.548955),
        ((315, 14, 28, 43), 0.895, 0.610263, 0.856400),
        ((215, 1, 148, 36), 0.6275, 0.203038, 0.379299),
    ],
)
def test_two_raters_in_hou_2024(cells, percent, kappa, ac1):
    answers = [("yes", "yes"), ("yes", "no"), ("no", "yes"), ("no", "no")]
    grid = [pair for pair, count in zip(answers, cells, strict=True) for _ in range(count)]
    result = coefficients(from_grid(grid))
    found = [result[key].value for key in ("percent", "cohen_kappa", "gwet_ac1")]
    assert found == pytest.approx([percent, kappa, ac1], abs=1e-6)


def test_fleiss_kappa_of_two_raters_is_scotts_pi():
    grid = [(1, 1)] * 194 + [(1, 0)] * 22 + [(0, 1)] * 72 + [(0, 0)] * 112
    assert coefficients(from_grid(grid))["fleiss_kappa"].value == pytest.approx(0.509382, abs=1e-6)


@pytest.mark.parametrize(
    ("level", "alpha"),
    [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849), ("ratio", 0.797)],
)
def test_krippendorffs_example(level, alpha):
    result = coefficients(from_rows(KRIPPENDORFF_ROWS), level)
    assert result["krippendorff_alpha"].value == pytest.approx(alpha, abs=5e-4)
    assert result["percent"].value == pytest.approx(9 / 11)
    fleiss = result["fleiss_kappa"]
    assert (fleiss.value, fleiss.se) == pytest.approx((0.76117, 0.15302), abs=5e-6)


@pytest.mark.parametrize(
    ("level", "name", "value", "se"),
    [
        ("nominal", "Gwet's AC1", 0.77544, 0.14295),
        ("ordinal", "Gwet's AC2 (quadratic weights)", 0.91400, 0.10396),  # irrCAC 0.4.4
    ],
)
def test_gwets_coefficient_on_krippendorffs_example(level, name, value, se):
    estimate = coefficients(from_rows(KRIPPENDORFF_ROWS), level)["gwet_ac1"]
    assert estimate.name == name
    assert (estimate.value, estimate.se) == pytest.approx((value, se), abs=5e-6)


def textbook(data, name):
    return pl.read_csv(data / "textbook" / f"{name}.csv")


def crowd_truth(data, name):
    return pl.read_csv(data / "crowd_truth" / name / "label.csv").select("item", "worker", "label")


def davidson2017(data, name):
    tweets = pl.read_csv(data / "davidson2017/labeled_data.csv")
    tweets = tweets.filter(pl.col("count") == 3) if name else tweets
    rows = [
        (item, position, label)
        for item, counts in enumerate(tweets["hate_speech", "offensive_language", "neither"].rows())
        for position, label in enumerate([0] * counts[0] + [1] * counts[1] + [2] * counts[2])
    ]
    return pl.DataFrame(rows, orient="row")


def convabuse(data, name):
    rows = pl.read_csv(data / "convabuse/ConvAbuseEMNLPfull.csv", infer_schema=False).fill_null("")
    severity = sum(value * pl.col(f"is_abuse.{value}").cast(int) for value in range(-3, 2))
    item = pl.concat_str("conv_id", "prev_agent", "prev_user", "agent", "user", separator="\0")
    label = severity if name.startswith("severity") else (severity < 0).cast(int)
    rows = rows.select(item, "annotator_id", label.alias("label"))
    return rows.reverse() if name.endswith("last") else rows


def toxic_spans(data, name):
    marked = pl.read_csv(data / "toxic_spans/spans.csv")["annotation"].to_list()
    label = pl.col("not toxic") if name == "not_toxic" else pl.col("annotation").is_in(marked)
    return pl.read_csv(data / "toxic_spans/annotations.csv").select("comment_id", "worker", label)


SOURCES = {
    textbook: ["fleiss1971", "krippendorff_4x12"],
    davidson2017: ["", "count_3"],
    convabuse: [f"{a}_keep_{b}" for a in ("severity", "abusive") for b in ("first", "last")],
    toxic_spans: ["not_toxic", "has_span"],
    crowd_truth: ["rte", "bluebird", "dog", "d_sentiment"],
}


def load(data, source, name):
    sets = json.loads((data / "expected.json").read_text())["sets"]
    ratings = Ratings.from_columns(*source(data, name).get_columns())
    return ratings, sets[f"{source.__name__}/{name}".rstrip("/")]


@pytest.mark.parametrize(("source", "name"), [(s, n) for s in SOURCES for n in SOURCES[s]])
def test_public_data(real_data, source, name):
    ratings, expected = load(real_data, source, name)
    assert ratings.n_items == expected["n_items"]
    assert ratings.n_shared_items == expected["n_items_with_2_or_more"]
    assert ratings.n_labels == expected["n_judgements"]
    assert expected["n_raters"] in (None, ratings.n_raters)

    result = coefficients(ratings)
    checks = [
        (result["percent"], expected["percent_agreement"]),
        (result["fleiss_kappa"], expected["fleiss_kappa_generalised"]),
        (result["fleiss_kappa"], expected["fleiss_kappa"] or {}),
        (result["gwet_ac1"], expected["gwet_ac1"]),
    ]
    for level, reference in expected["krippendorff_alpha"].items():
        checks.append((coefficients(ratings, level)["krippendorff_alpha"], reference))
    for estimate, reference in checks:
        for key in reference.keys() - {"by"}:
            assert getattr(estimate, key) == pytest.approx(reference[key], abs=1e-7), estimate.name

    for reference in expected.get("cohen_kappa", []):
        pairs = pairwise_kappa(ratings, min_shared=1).largest()
        [pair] = [pair for pair in pairs if sorted(pair["raters"]) == reference["raters"]]
        assert pair["kappa"] == pytest.approx(reference["value"], abs=1e-7)
        assert pair["n_shared"] == reference["n_shared_items"]


@pytest.mark.parametrize("name", SOURCES[crowd_truth])
def test_majority_against_known_answers(real_data, name):
    ratings, expected = load(real_data, crowd_truth, name)
    truth = dict(pl.read_csv(real_data / "crowd_truth" / name / "truth.csv").rows())
    tied = score = 0
    for item, votes in ratings.votes():
        if (winner := majority(votes)) is None:
            leaders = [label for label in votes if votes[label] == max(votes.values())]
            tied, score = tied + 1, score + (truth[item] in leaders) / len(leaders)
        else:
            score += winner == truth[item]
    assert tied == expected["majority_accuracy"]["tied_items"]
    assert score / len(truth) == pytest.approx(expected["majority_accuracy"]["value"], abs=1e-7)


def test_pairs_in_a_crowd_of_thousands(real_data):
    ratings, _ = load(real_data, toxic_spans, "not_toxic")
    pairs = pairwise_kappa(ratings, min_shared=1)
    sizes = [sum(votes.values()) for _, votes in ratings.votes()]
    assert pairs.n_shared.sum() == sum(size * (size - 1) // 2 for size in sizes)
    assert ratings.n_repeats == 1
