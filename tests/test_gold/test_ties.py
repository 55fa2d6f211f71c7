import pytest
from django.urls import reverse

from annotation import exclusion, tallies
from annotation.labelimport.sets import remove_set
from annotation.models import Label, LabelSet, Membership, Rater
from tests.factories import StudyFactory, UserFactory, texts
from tests.people import Person
from tests.test_gold.helpers import Researcher, seal, vote, voted, voted_on_moods
from tests.workers import run_jobs

pytestmark = pytest.mark.django_db

CONDITIONAL = """
name: conditional
main_outcome: severity
questions:
  - {name: spam, type: choice, options: [no, yes]}
  - {name: severity, type: scale, min: 1, max: 3, when: {spam: yes}}
"""


def colleague(study):
    user = UserFactory()
    Membership.objects.create(study=study, user=user)
    return Researcher(study, user)


def test_an_extra_label_settles_a_tie_and_leaves_the_votes_as_they_were():
    owner = Researcher(
        voted([[1, 1, 1, 0], [1, 1, 0, 0]], owner=UserFactory(username="ada"))
    ).open()
    assert "1 of 2 items is tied" in owner.text
    assert "Text number 1." in owner.click("Break 1 tie").text
    assert "Not saved yet" in owner.answer().text
    assert "No tie is left" in owner.answer(toxic="no").text
    row = owner.rows("gold")[1]
    assert (row["label"], row["status"], row["tie_break"]) == (0, "tie_break", 0)
    assert row["votes"] == {"0": 2, "1": 2}
    [extra] = owner.rows("labels", source="tie-break")
    assert (extra["rater"], extra["arm"], extra["toxic"]) == ("researcher-1", "plain", "no")


def test_the_blind_page_is_the_same_whatever_the_votes():
    study = voted_on_moods(["sad sad glad glad"])
    owner = Researcher(study).open().click("Break")

    def page():
        owner.open(owner.address).main.select_one("[name=csrfmiddlewaretoken]").decompose()
        return str(owner.main)

    before = page()
    Label.objects.filter(values={"mood": "sad"}).update(values={"mood": "calm"})
    study.touch()
    assert page() == before


def test_a_tie_that_the_extra_label_leaves_is_decided_with_the_votes_in_view():
    owner = Researcher(voted_on_moods(["sad sad glad glad"])).open().click("Break")
    assert "Sad 2 votes Calm extra label Glad 2 votes" in owner.answer(mood="calm").text
    assert "Take back" not in owner.text
    assert owner.gold() == [(None, "tied")]
    assert "not a value of mood" in owner.press("Decide", value="cross").text
    owner.press("Decide", value="glad")
    assert owner.gold() == [("glad", "decision")]
    assert "Still tied" in owner.press("Take back").text
    owner.press("Decide", value="sad")
    assert owner.gold() == [("sad", "decision")]
    assert "1 was decided by a researcher with the votes in view" in owner.seal().text


def test_nobody_decides_before_the_blind_label():
    owner = Researcher(voted([[1, 0]])).open().click("Break")
    owner.press("Save", action="decide", value="1")
    assert "was not used" in owner.text
    assert owner.gold() == [(None, "tied")]


def test_a_decision_lapses_when_the_votes_change():
    study = voted_on_moods(["sad sad glad glad"])
    owner = Researcher(study).open().click("Break").answer(mood="calm")
    late = owner.filled("Decide", {"value": "glad"})
    owner.send(late)
    Rater.objects.filter(name__in=["P001", "P003"]).update(excluded=True)
    study.touch()
    assert owner.gold() == [(None, "tied")]
    assert "The votes on that item have changed" in owner.send(late).text
    owner.press("Decide", value="sad")
    assert owner.gold() == [("sad", "decision")]


def test_a_majority_outranks_an_earlier_tie_break():
    study = StudyFactory(rows=texts(1), labels_per_item=2)
    people = [Person(study).start().answer(toxic=answer) for answer in ("yes", "no")]
    owner = Researcher(study).open().click("Break").answer(toxic="no")
    exclusion.exclude(people[1].participant)
    assert owner.gold() == [(1, "majority")]
    assert "By majority1" in owner.open().text


def test_a_slip_can_be_taken_back_by_its_author_only():
    study = voted([[1, 0]])
    owner = Researcher(study).open().click("Break").answer(toxic="no")
    undo = owner.filled("Take back")
    assert "No label of yours" in colleague(study).send(undo).text
    owner.send(undo).answer(toxic="yes")
    assert owner.gold() == [(1, "tie_break")]
    rows = owner.rows("labels", source="tie_break", all="on")
    assert [(row["status"], row["revision"]) for row in rows] == [("superseded", 1), ("counted", 2)]


def test_skipped_ties_stay_open_and_those_short_of_labels_come_last():
    owner = Researcher(voted([[1, 0, None, None], [1, 0, 1, 0]])).open()
    assert "That includes 1 of the ties" in owner.text
    assert "Text number 1." in owner.click("Break 2 ties").text
    assert "Text number 0." in owner.press("Skip").text
    assert "still open" in owner.answer(toxic="no").text
    assert "Text number 1." in owner.click("Go through them again").text


def test_not_asked_is_never_a_vote():
    spam, clean = {"spam": "yes"}, {"spam": "no"}
    votes = [[clean, clean, spam | {"severity": 2}], [clean] * 3]
    votes.append([clean, spam | {"severity": 1}, spam | {"severity": 3}])
    owner = Researcher(voted(votes, rubrics={"a": CONDITIONAL}))
    assert owner.gold() == [(2, "majority"), (None, "unlabelled"), (None, "tied")]
    assert "gave no value" in owner.open().click("Break").answer(spam="no").text
    owner.press("Decide", value="3")
    assert owner.gold()[2] == (3, "decision")


def test_an_open_number_can_be_decided():
    votes = [[{"aggression_score": 0.5}, {"aggression_score": 2}]]
    owner = Researcher(voted(votes, rubrics={"a": "toxicity-criteria"}))
    owner.open().click("Aggression score").click("Break").answer(direction="internal")
    assert [tag["value"] for tag in owner.main.select("[name=value]")] == ["0", "0.5", "2"]
    owner.press("Decide", value="0.5")
    assert seal(owner.study, "--outcome", "aggression_score")["labelled"] == 1
    assert owner.gold() == [(0.5, "decision")]


@pytest.mark.parametrize("under_arm", [True, False])
def test_an_imported_set_has_ties_and_gold_of_its_own(under_arm):
    study = voted([[1, 0]])
    arm = study.arms.get() if under_arm else None
    crowd = LabelSet.objects.create(kind="import", name="crowd", study=study, arm=arm)
    vote(study, [[0, 1]], label_set=crowd)
    owner = Researcher(study).open().click("crowd").click("Break").answer(toxic="yes")
    assert owner.gold(source="plain") == [(None, "tied")]
    assert seal(study, "--from", "crowd")["labelled"] == 1
    remove_set(study, crowd, wait=True)
    assert owner.gold() == [(1, "tie_break")]
    assert "imported as “crowd”" in owner.open().click("Gold set 1").text


def test_a_large_set_is_counted_by_a_job_and_then_never_read_again(monkeypatch):
    monkeypatch.setattr(tallies, "AT_ONCE", 3)
    study = voted([[1, 0], [1, 1], [0, 1]])
    owner = Researcher(study).open()
    assert "Counting the votes" in owner.text
    run_jobs()
    assert "2 of 3 items are tied" in owner.open().text
    vote(study, [[None, None, 1]])
    assert "Counting again" in owner.open().text
    assert "Text number 2." in owner.click("Break").text
    run_jobs()
    monkeypatch.setattr(tallies, "recount", None)
    assert "1 of 3 items is tied" in owner.open().text


def test_queries_do_not_grow_with_the_ties(django_assert_max_num_queries):
    owner = Researcher(voted([[1, 0]] * 40)).open().click("Break")
    for _ in range(3):
        owner.answer(toxic="no")
    for address in (owner.address, reverse("study-gold", args=[owner.study.slug])):
        with django_assert_max_num_queries(22):
            owner.open(address)


def test_the_gold_of_a_corrected_import_replaces_that_of_the_removed_one():
    study = voted([[1, 1]])
    for value in (0, 1):
        crowd = LabelSet.objects.create(kind="import", name="crowd", study=study)
        vote(study, [[value]], label_set=crowd)
        seal(study, "--from", "crowd")
        if value == 0:
            remove_set(study, crowd, wait=True)
    assert Researcher(study).gold() == [(1, "majority")]
    assert Researcher(study).gold(number=1) == [(0, "majority")]
