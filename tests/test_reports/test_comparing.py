import json
from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models import Membership, Participant, Study
from annotation.studies import copy_study
from tabular.write import save_table
from tests.factories import StudyFactory, UserFactory, texts
from tests.people import Person
from tests.test_reports.helpers import (
    BOTH,
    SCALE,
    Reader,
    command,
    crowd,
    give,
    imported_set,
    model_set,
    two_arms,
    two_raters,
)

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("key", ["krippendorff_alpha", "gwet_ac1"])
def test_the_page_and_the_command_on_a_file_agree(tmp_path, key):
    study, rows = StudyFactory(rubrics=BOTH, rows=texts(60)), []
    for arm, accuracy in zip(study.arms.all(), (0.95, 0.65), strict=True):
        rows += [(*row, arm.name) for row in crowd(study, arm.label_set, accuracy)]
    columns = dict.fromkeys(["item", "rater", "label", "arm"], str)
    save_table(file := tmp_path / "labels.csv", columns, rows)
    printed = command("compare", file, "--group", "arm", "--coefficient", key, "--json").stdout
    reader = Reader(study, "compare").look(coefficient=key)

    [found], expected = reader.download()["groups"], json.loads(printed)
    for name in ("difference", "low", "high", "p"):
        assert found[name] == pytest.approx(expected[name])
    assert reader.text(".lead").startswith("Agreement is higher for “criteria” than for “plain”")
    assert "at random" not in reader.text("#figures .notice")


def test_no_difference_is_not_called_equality():
    reader = Reader(two_arms((0.8, 0.8)), "compare").look()
    assert reader.text(".lead").startswith("These data don't show whether")


def test_two_annotators_an_arm_get_no_verdict():
    study = StudyFactory(rubrics=BOTH, rows=texts(400))
    counts = [(315, 14, 28, 43), (194, 22, 72, 112)]
    for arm, table in zip(study.arms.all(), counts, strict=True):
        for name, labels in zip("AB", two_raters(*table), strict=True):
            give(study, name, labels, label_set=arm.label_set)
    reader = Reader(study, "compare").look(coefficient="gwet_ac1")

    [found] = reader.download()["groups"]
    assert found["difference"] == pytest.approx(0.856400 - 0.548955, abs=1e-6)
    assert (found["low"] > 0, found["p"]) == (True, None)
    assert reader.text(".lead").startswith("No general verdict")
    assert "these annotators only" in reader.text(".lead")
    assert "is 84% in “criteria” and 60% in “plain”" in reader.text(".notice.warn")


def test_three_arms_are_corrected_for_their_three_comparisons():
    study = StudyFactory(rubrics=dict.fromkeys("abc", "toxicity-plain"), rows=texts(60))
    for arm, accuracy in zip(study.arms.all(), (0.65, 0.97, 0.65), strict=True):
        crowd(study, arm.label_set, accuracy)
    reader = Reader(study, "compare").look()

    found = reader.download()["groups"]
    least = min(found, key=lambda each: each["p"])
    assert least["p_adjusted"] == pytest.approx(3 * least["p"])
    assert reader.text(".lead") == (
        "After Holm's correction for 3 comparisons, agreement is higher for “b” than for “a” and "
        "for “b” than for “c”; the rest are unclear."
    )


def test_the_sides_are_shown_on_the_items_that_they_share():
    study = StudyFactory(rubrics=BOTH)
    for arm, labels in zip(study.arms.all(), ([1, 0, 1, 1, 1], [1, 0]), strict=True):
        for name in "AB":
            give(study, name, labels, label_set=arm.label_set)
    table = Reader(study, "compare").look().table("#sides")
    assert (table["Items"], table["Share of “Yes”"]) == (["2", "2"], ["50.0%", "50.0%"])


def test_a_copy_is_compared_only_for_those_who_belong_to_it():
    study = StudyFactory(rows=texts(20), name="first")
    copy = copy_study(study, study.owner)
    for each in (study, copy):
        crowd(each, each.arms.get().label_set, 0.8, seed=each.name)
    reader = Reader(study, "compare").look()
    assert reader.download()["groups"][0]["names"] == ["plain", "plain (first (copy))"]
    assert "not assigned to the sides at random" in reader.text("#figures .notice")

    give(copy, "late", [1])
    assert reader.look().table("#sides")["Raters"] == ["6", "7"]

    owner, study.owner = study.owner, UserFactory()
    Membership.objects.create(study=study, user=study.owner)
    for slug in ("compare", "paper"):
        colleague = Reader(study, slug).look(sets=copy.arms.get().label_set_id)
        assert "(copy)" not in colleague.text("main")

    study.owner = owner
    Study.objects.filter(pk=copy.pk).update(is_demo=True)
    assert "Nothing to compare yet" in reader.look().text(".empty")


def test_a_copy_is_compared_with_answers_that_were_imported_into_its_pilot():
    pilot = StudyFactory(rows=texts(20), name="pilot")
    copy, answers = copy_study(pilot, pilot.owner), imported_set(pilot)
    answers.arm = pilot.arms.get()
    answers.save()
    crowd(pilot, answers, 0.7)
    crowd(copy, copy.arms.get().label_set, 0.9)
    copy.owner = pilot.owner
    names = Reader(copy, "compare").look().download()["groups"][0]["names"]
    assert names == ["plain", "imported (pilot)"]


def test_a_name_in_two_imported_groups_is_one_person():
    study = StudyFactory(rows=texts(6))
    for group in (imported_set(study, "before"), imported_set(study, "after")):
        for n, name in enumerate(["ann", "bo", group.name]):
            give(study, name, [1, 0, 1, 0, n % 2, n // 2], label_set=group)
    assert Reader(study, "compare").look().download()["groups"][0]["n_raters_on_both_sides"] == 2


def test_two_runs_against_the_same_people():
    study = StudyFactory(rows=texts(60))
    crowd(study, study.arms.get().label_set, 0.95)
    for name, accuracy in [("good", 1), ("poor", 0.55)]:
        crowd(study, model_set(study, name=name), accuracy, n_raters=1)
    reader = Reader(study, "compare").look()

    assert reader.text(".lead").startswith("Agreement is higher for “good” than for “poor”")
    between = Reader(study).look().download()["between"][0]["with_one_person"]["coefficients"]
    [found] = reader.download()["runs"]
    assert found["first"]["estimate"] == pytest.approx(between["krippendorff_alpha"])


def test_different_scales_are_refused():
    study = StudyFactory(rubrics={"plain": "toxicity-plain", "scale": SCALE})
    for arm in study.arms.all():
        give(study, "A", [0, 1], label_set=arm.label_set)
    assert "different values or levels" in Reader(study, "compare").look().text(".bad")


def test_an_outcome_of_one_arm_asks_for_another_choice():
    reader = Reader(two_arms(), "compare").look(outcome="direction")
    assert reader.text(".lead").startswith("Choose two groups")


def test_drop_out_and_time_follow_the_people():
    study = StudyFactory(rubrics=dict.fromkeys("ab", "toxicity-plain"))
    people = [Person(study).start() for _ in range(4)]
    for person in people:
        person.answer(toxic="yes")
    reader = Reader(study, "compare").look()
    assert reader.table("#costs")["Still at work"] == ["2 100%", "2 100%"]

    of_a = Participant.objects.filter(arm__name="a")
    of_a.filter(pk=of_a[0].pk).update(seen_at=timezone.now() - timedelta(days=1))
    Participant.objects.filter(arm__name="b").update(ending="left")
    assert "Drop-out was 1 of 2 in “a” and 2 of 2 in “b”." in reader.look().text("#figures")
    assert "An item took a median of" in reader.text("#figures")


def test_an_item_whose_answer_one_arm_was_shown_is_not_compared():
    rows = [{"id": "seen", "text": "The new driver is a CLOWN."}, *texts(4)]
    study = StudyFactory(rows=rows, rubrics=BOTH)
    criteria, plain = (arm.label_set for arm in study.arms.all())
    for n, rest in enumerate([[1, 0, 1, 0], [1, 0, 1, 1], [1, 0, 0, 0]]):
        give(study, f"C{n}", [1, *rest], label_set=criteria)
        give(study, f"P{n}", [n % 2, *rest], label_set=plain)
    data = Reader(study, "compare").look().download()
    assert data["groups"][0]["difference"] == pytest.approx(0)
    assert [side["n_items"] for side in data["sides"]] == [4, 4]
    counted = Reader(study).look().download()["counted"]
    assert [each["set_aside"] for each in counted] == [{"example": 3}, {}]
