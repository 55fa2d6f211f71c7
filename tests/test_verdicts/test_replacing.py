import json

import pytest

from tests.factories import StudyFactory, texts
from tests.test_reports.helpers import Reader, command, give
from tests.test_verdicts.helpers import labelled_study, model, noisy

pytestmark = pytest.mark.django_db


def test_the_page_agrees_with_the_command(tmp_path):
    study, truths, people = labelled_study(120)
    good = noisy(truths, 0.95, "good")
    model(study, "good", good)
    model(study, "poor", noisy(truths, 0.5, "poor"))
    raters = {"good": good} | {f"P{n}": labels for n, labels in enumerate(people)}
    rows = (f"{i},{name},{v}\n" for name, own in raters.items() for i, v in enumerate(own))
    (file := tmp_path / "ratings.csv").write_text("item,rater,label\n" + "".join(rows))
    reader = Reader(study, "alt-test")
    for kind, epsilon in {"crowd": 0.1, "trained": 0.15, "experts": 0.2}.items():
        result = command("alt-test", file, "--model", "good", "--epsilon", epsilon, "--json")
        found = reader.look(annotators=kind).download()["tests"][0]
        assert found["epsilon"] == epsilon
        assert found["raters"] == [
            pytest.approx(row) for row in json.loads(result.stdout)["raters"]
        ]
    assert "“good” passes; “poor” does not pass" in reader.text(".lead")


@pytest.mark.parametrize(
    ("design", "advice"),
    [
        ({"n_people": 2}, "more people"),
        ({"n_items": 20, "tasks_per_participant": 20}, "only 20 tasks"),
        ({"n_people": 1, "labels_per_item": 1}, "one label an item"),
    ],
)
def test_a_design_that_cannot_support_it(design, advice):
    study, truths, _ = labelled_study(**design)
    model(study, "m", truths)
    reader = Reader(study, "alt-test").look()
    assert "can't be tested. The test needs 3 people" in reader.text(".lead")
    assert advice in reader.text(".notice")
    assert reader.download()["tests"][0]["passed"] is None


def test_a_pass_with_refusals_is_qualified():
    study, truths, _ = labelled_study(120)
    model(study, "m", truths, refused=range(0, 30, 3))
    lead = Reader(study, "alt-test").look().text(".lead")
    assert "passes" in lead
    assert "covers only the items" in lead


def test_a_pass_on_a_rare_class_points_to_recall():
    study = StudyFactory(rows=texts(200))
    for name in "ABC":
        give(study, name, [1] * 6 + [0] * 194)
    model(study, "blind", [0] * 200)
    reader = Reader(study, "alt-test").look()
    assert "“blind” passes" in reader.text(".lead")
    assert "97% of the people's labels" in reader.text(".notice.warn")
    assert "F1 of 0.00" in reader.follow(".notice.warn a").text(".lead")
