import csv
import io
import json

import numpy as np
import polars as pl
import pytest

from agreement import Ratings
from agreement.dawid_skene import dawid_skene
from tabular.errors import InputError
from tests.test_agreement.helpers import from_grid, from_rows


def test_it_finds_the_raters_confusion_and_beats_the_vote():
    rng = np.random.default_rng(1)
    truth, hits, alarms = rng.random((4000, 1)) < 0.3, [0.95, 0.6, 0.7, 0.9], [0.05, 0.3, 0.1, 0.5]
    grid = rng.random((4000, 4)) < np.where(truth, hits, alarms)
    fit = dawid_skene(from_grid(grid.astype(int), categories=[0, 5, 1]))
    assert (fit.categories, fit.reason) == ([0, 1], None)
    assert pytest.approx(np.array([alarms, hits]), abs=0.04) == fit.confusion[:, :, 1].T
    assert fit.prevalence[1] == pytest.approx(0.3, abs=0.02)
    assert fit.accuracy == pytest.approx((grid == truth).mean(axis=0), abs=0.02)
    assert np.mean(fit.labels == truth.ravel()) > np.mean((grid.sum(axis=1) > 2) == truth.ravel())
    json.dumps(fit.as_dict(), allow_nan=False)


def test_a_tie_between_equally_good_raters_stays():
    fit = dawid_skene(from_grid(["yyyy", "nnnn"] * 5 + ["yynn", "nnyy"]))
    assert fit.labels[-4:] == ["y", "n", None, None]


def test_two_raters_cannot_settle_their_own_disagreements():
    fit = dawid_skene(from_grid(["yy"] * 9 + ["nn", "yn", "yn"]))
    assert [row[1:] for row in fit.decide([9, 10])] == [
        ("n", "majority", None),
        (None, "tied", None),
    ]
    assert "plain vote" in fit.reason


def test_people_with_one_label_each_are_not_overruled():
    rows = [(item, rater, "no" if item % 9 else "yes") for item in range(90) for rater in "ABC"]
    assert (
        dawid_skene(from_rows(rows + [("x", rater, "yes") for rater in "XY"])).labels[-1] == "yes"
    )


def test_no_labels_and_too_many():
    assert dawid_skene(Ratings.from_columns([], [], [])).labels == []
    with pytest.raises(InputError, match="6,000 different labels are too many"):
        dawid_skene(from_grid(np.arange(6000).reshape(-1, 3)))


def aggregated(run, rows, *options, **file):
    result = run("aggregate", rows, "--method", "dawid-skene", *options, **file)
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_the_command(run):
    rows = [(*labels, "g") for labels in ["1111", "0000"] * 5 + ["1100", "0011", [""] * 4]]
    *_, sure, tied, _, empty = aggregated(
        run, rows, "--raters=A,B,C,D", "--by=arm", header="A,B,C,D,arm"
    )
    assert (sure["label"], sure["status"], sure["arm"]) == ("0", "estimated", "g")
    assert float(sure["probability"]) > 0.99
    assert list(tied.values()) == ["11", "", "tied", "", "g"]
    assert empty["status"] == "unlabelled"


@pytest.mark.parametrize(
    ("name", "accuracy"),
    [("d_sentiment", 0.960), ("rte", 0.9275), ("dog", 0.8426), ("bluebird", 0.8981)],
)
def test_accuracy_against_known_answers(real_data, run, name, accuracy):
    """The first figure is crowd-kit's. The rest are those of the unsmoothed model."""
    labels, truth = (
        pl.read_csv(real_data / "crowd_truth" / name / f) for f in ("label.csv", "truth.csv")
    )
    rows = labels.select("item", "worker", "label").rows()
    found = {int(row["item"]): int(row["label"]) for row in aggregated(run, rows)}
    plain = dawid_skene(from_rows(rows), smoothing=0)
    for guess in (found, dict(zip(plain.items, plain.labels, strict=True))):
        right = [guess[item] == label for item, label in truth.rows()]
        assert np.mean(right) == pytest.approx(accuracy, abs=1e-4)
