import pytest

from annotation import exclusion, leaving
from tests.factories import StudyFactory, texts
from tests.people import Person
from tests.test_reports.helpers import Reader

pytestmark = pytest.mark.django_db


def truthful(text):
    return {"toxic": "yes" if int(text.strip(".").split()[-1]) % 2 else "no"}


def test_it_counts_people_and_shows_the_result_with_and_without_them():
    rules = {"exclude_when": {"one_answer_on_items": 6}}
    study = StudyFactory(rows=texts(6), labels_per_item=2, quality=rules)
    reader = Reader(study, "exclusions")
    assert "Nobody has joined" in reader.look().text("main")

    Person(study).start().work()
    gone = Person(study).start()
    gone.work(truthful)
    leaving.erase(gone.participant)
    Person(study).press()
    for _ in range(2):
        Person(study).start().work(truthful)

    assert reader.look().table("#participants") == {
        "Recruited": ["5"],
        "Failed the comprehension check": ["0"],
        "Left or still at work": ["1"],
        "Finished": ["3"],
        "Excluded: Erased on request": ["1"],
        "Excluded: Gave one answer throughout, on 6 or more items": ["1"],
        "Retained": ["2"],
    }
    retained, everyone = reader.download()["results"]["groups"]
    assert (retained["n_labels"], everyone["n_labels"]) == (12, 18)
    assert retained["coefficients"]["percent"]["value"] == 1
    assert everyone["coefficients"]["percent"]["value"] == pytest.approx(2 / 3)


def test_the_difference_between_arms_is_given_both_ways():
    arms = {"a": "toxicity-plain", "b": "toxicity-plain"}
    study = StudyFactory(rows=texts(6), rubrics=arms, labels_per_item=3)
    careless = Person(study).start()
    careless.work()
    exclusion.exclude(careless.participant)
    for _ in range(6):
        Person(study).start().work(truthful)
    retained, everyone = Reader(study, "exclusions").look().download()["results"]["differences"]
    assert retained["difference"] == 0
    assert (everyone["difference"] < 0) == (careless.participant.arm.name == "a")
    assert abs(everyone["difference"]) > 0.4
