"""Public data, imported and read through the pages."""

import json

import pandas as pd
import pytest

from tests.factories import StudyFactory
from tests.test_reports.helpers import Reader, command, values

pytestmark = pytest.mark.django_db

SEVERITY = "{name: s, questions: [{name: toxic, type: scale, prompt: Severity, min: -3, max: 1}]}\n"


def convabuse(folder):
    rows = pd.read_csv(folder / "convabuse/ConvAbuseEMNLPfull.csv", keep_default_na=False)
    item = rows.groupby(["conv_id", "prev_agent", "prev_user", "agent", "user"]).ngroup()
    label = rows.filter(like="is_abuse.").idxmax(axis=1).str.removeprefix("is_abuse.")
    return pd.DataFrame({"item": item, "rater": rows.annotator_id, "label": label})


def toxic_spans(folder):
    rows = pd.read_csv(folder / "toxic_spans/annotations.csv")
    label = rows["not toxic"].astype(int)
    return pd.DataFrame({"item": rows.comment_id, "rater": rows.worker, "label": label})


@pytest.mark.parametrize(
    ("read", "rubric", "name"),
    [
        (convabuse, SEVERITY, "convabuse/severity_keep_first"),
        (toxic_spans, "toxicity-plain", "toxic_spans/not_toxic"),
    ],
    ids=["convabuse", "toxic_spans"],
)
def test_the_reference_values(real_data, tmp_path, read, rubric, name):
    expected, labels = (
        json.loads((real_data / "expected.json").read_text())["sets"][name],
        read(real_data),
    )
    rows = [{"id": str(item), "text": "A text."} for item in labels["item"].unique()]
    study = StudyFactory(rows=rows, rubrics={"a": rubric}, opened=False)
    labels.to_csv(tmp_path / "labels.csv", index=False)
    command("labels", "import", study.slug, tmp_path / "labels.csv", "--outcome", "toxic")
    reader = Reader(study).recompute()

    [found] = reader.download()["sets"]
    alpha = expected["krippendorff_alpha"][found["level"]]["value"]
    assert (found["n_raters"], found["n_labels"]) == (
        expected["n_raters"],
        expected["n_judgements"],
    )
    assert [
        values(found)[key] for key in ("percent", "fleiss_kappa", "krippendorff_alpha")
    ] == pytest.approx(
        [
            expected["percent_agreement"]["value"],
            expected["fleiss_kappa_generalised"]["value"],
            alpha,
        ],
        abs=1e-6,
    )
    assert len(reader.page.select("tr")) < 150
    [raters] = Reader(study, "raters").recompute().download()["sets"]
    assert raters["overall"]["value"] == pytest.approx(alpha, abs=1e-6)
    assert (len(raters["raters"]), raters["n_repeated"] > 0) == (expected["n_raters"], True)
