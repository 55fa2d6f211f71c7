import krippendorff
import pytest

from tests.factories import StudyFactory, texts
from tests.people import Person
from tests.test_reports.helpers import SCALE, Reader, give

pytestmark = pytest.mark.django_db


def test_the_coefficient_without_each_rater():
    study = StudyFactory(rows=texts(6))
    given = {"A": [1, 1, 0, 0, 1, 0], "odd": [0, 0, 1, 0, 1, 1], "B": [1, 1, 0, 0, 1, 1]}
    for name, labels in given.items():
        give(study, name, labels)
    reader = Reader(study, "raters").look()

    raters = reader.download()["sets"][0]["raters"]
    for rater in raters:
        rest = [labels for name, labels in given.items() if name != rater["name"]]
        assert rater["without"] == pytest.approx(krippendorff.alpha(rest))
    assert (raters[0]["name"], raters[0]["percent"]) == ("odd", pytest.approx(5 / 12))
    assert "Leaving out odd would raise it most, to 0.686" in reader.text(".lead")
    assert "Nobody labelled an item twice" in reader.text("#figures")


def test_repeats_give_self_agreement_and_nothing_else():
    study = StudyFactory()
    for name in ("A", "B"):
        give(study, name, [1, 0, 1, 0])
    give(study, "A", [1, 1], status="repeat")
    give(study, "B", [None] * 4 + [1], status="surplus")
    give(study, "B", [None] * 4 + [1], status="repeat")
    for status in ("counted", "repeat"):
        give(study, "gone", [1], status=status, excluded=True)
    reader = Reader(study, "raters").look()

    assert {name: row[-1] for name, row in reader.table(".exhibit").items()} == {
        "A": "50.0% of 2",
        "B": "100.0% of 1",
    }
    assert "is 1.000. There are too few raters to leave one out." in reader.text(".lead")
    assert "On 3 repeated items, raters gave the same label again 67%" in reader.text("#figures")


def test_a_participant_leads_to_their_page():
    study = StudyFactory()
    Person(study).start().answer(toxic="yes")
    reader = Reader(study, "raters").look()
    assert "Nobody else labelled this rater's items" in reader.text(".exhibit")
    assert "Exclude" in reader.follow(".exhibit tbody a").text("main")


def test_the_paper_says_whose_figure_it_is_its_level_and_why_one_is_undefined():
    study = StudyFactory(rubrics={"scale": SCALE})
    for name in "ABC":
        give(study, name, [0, 4, 2])
    give(study, "A", [0], status="repeat")
    reader = Reader(study, "paper").look()
    reason = reader.download()["raters"]["sets"][0]["self_agreement"]["krippendorff_alpha"][
        "reason"
    ]
    assert f"with themselves is undefined. {reason}" in reader.text("#figures")
    assert "in “scale” is 1.000" in reader.text("#figures")
    assert "(Krippendorff's α, ordinal) is 1.00" in reader.text("#figures")
