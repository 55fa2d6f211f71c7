import pytest

from tests.factories import StudyFactory, texts
from tests.test_reports.helpers import Reader, command, give
from tests.test_verdicts.helpers import labelled_study, model, noisy, seal

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    study = StudyFactory(rows=texts(8))
    give(study, "A", [1, 1, 1, 0, 0, 0, 1, 1])
    give(study, "B", [1, 1, 1, 0, 0, 0, 0, 1])
    give(study, "C", [1, 1, 0, 0, 0, 1, None, 1])
    model(study, "weak", [1, 0, 0, 0, 0, 1, 1, 1])
    model(study, "strong", [1, 1, 1, 0, 0, 1, 1, 1], refused=[7])
    return study


def test_scores_on_the_common_items_without_ties(study):
    reader = Reader(study, "ranking").look()
    data = reader.download()
    assert (data["n_items"], data["n_tied"], data["n_not_in_common"]) == (6, 1, 1)
    found = [
        [m["model"], *(m[k]["value"] for k in ("precision", "recall", "f1"))]
        for m in data["ranking"]
    ]
    assert found == [
        pytest.approx(["strong", 0.75, 1, 6 / 7]),
        pytest.approx(["weak", 0.5, 1 / 3, 0.4]),
    ]
    assert "the order may be chance" in reader.text(".lead")
    assert "1 tied item" in reader.text("#ranking")
    assert reader.look(**{"class": 0}).download()["ranking"][0]["recall"]["value"] == pytest.approx(
        2 / 3
    )
    assert "strong" in command("report", study.slug, "--page", "ranking").stdout


def test_counts_of_errors_lead_to_their_items(study):
    reader = Reader(study, "ranking").look()
    assert reader.table("#errors")["weak"] == ["1 25.0%", "2 100.0%"]
    misses = reader.follow("#ranking tr:nth-child(2) td:last-child a").table("#items")
    assert sorted(misses) == ["t1", "t2"]
    split = reader.look().follow("#errors tr:nth-child(2) td:last-child a").table("#items")
    assert sorted(split) == ["t2", "t5"]
    assert split["t5"][1].startswith("2 × ")


def test_a_gold_set_is_the_default_and_keeps_its_votes(study):
    seal(study)
    before = Reader(study, "ranking").look().download()
    give(study, "D", [0, 0, 0, 1, 1, 1, 1, 1])
    after = Reader(study, "ranking").look().download()
    assert (after["against"], after["n_tied"]) == ("gold-1", 1)
    assert after["ranking"] == before["ranking"]
    assert after["ranking"][1]["by_split"]["clear"]["n_errors"] == 2


def test_a_clear_lead_is_called_one():
    study, truths, _ = labelled_study(200, 3, 1)
    model(study, "guess", noisy(truths, 0.5, 1))
    model(study, "right", truths)
    lead = Reader(study, "ranking").look().text(".lead")
    assert lead.startswith("“right” has the highest")
    assert "above every other" in lead


def test_a_class_that_the_reference_lacks():
    study = StudyFactory()
    give(study, "A", [0] * 5)
    model(study, "m", [1, 0, 0, 0, 0])
    assert "none of the 5 items" in Reader(study, "ranking").look().text(".lead")
