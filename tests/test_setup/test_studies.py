"""The list of studies, creating one, and its overview."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from annotation import exclusion, progress, rubrics
from annotation.models import Assignment, Dataset, Item, Label, Participant, Study
from console.urls.studies import study_patterns
from tests.factories import StudyFactory, UserFactory, texts
from tests.people import Person
from tests.test_setup.researcher import OWN_RUBRIC, contents
from tests.workers import run_jobs


def test_an_empty_list_teaches_and_shows_nobody_elses_study(ada):
    StudyFactory(name="Not hers")
    assert "Your first study" in ada.open("/").text
    assert "Not hers" not in ada.text


def test_a_demo_is_marked_and_can_be_joined(ada):
    demo = StudyFactory(owner=ada.user, is_demo=True)
    Person(StudyFactory(owner=ada.user, labels_per_item=2)).start().work()
    real, marked = ada.open("/").main.select(".studies li")
    assert "5 of 10 answers" in real.text
    assert "Join" not in real.text
    assert "simulated" in marked.text
    assert marked.find("a", string="Join as an annotator")["href"] == demo.entry_path


def test_a_study_with_a_built_in_and_an_own_rubric(ada):
    own = rubrics.register(ada.user, OWN_RUBRIC)
    study = ada.create("<i>Größe</i>", **{"arm2-rubric": own.pk, "arm2-name": "mine"})
    assert [(arm.name, arm.rubric.name) for arm in study.arms.all()] == [
        ("toxicity-plain", "toxicity-plain"),
        ("mine", "My / tone"),
    ]
    assert ada.main.h1.text == "<i>Größe</i>"
    assert "Upload the items" in ada.visit(study).text


def test_a_study_that_cannot_be_made_leaves_nothing(ada):
    theirs = rubrics.register(UserFactory(), OWN_RUBRIC)
    assert ada.create(rubric=theirs.pk) is None
    assert ada.create(**{"arm2-rubric": "toxicity-plain"}) is None
    assert "can't both be named" in ada.text
    assert ada.create(**{"arm2-name": "no rubric"}) is None
    assert ada.create("two\tparts") is None
    assert ada.create("new").slug == "new-2"
    ada.create("new")
    assert "already have a study" in ada.text
    assert Study.objects.count() == 1


def test_open_pause_resume_and_close(ada):
    study = StudyFactory(owner=ada.user, opened=False, tasks_per_participant=2)
    assert "at least 8 participants" in ada.visit(study).text
    for button, admits in [
        ("Open to annotators", True),
        ("Pause", False),
        ("Resume", True),
        ("Close", False),
        ("Open it again", True),
    ]:
        ada.press(button)
        assert bool(Person(study).main.form) == admits
    assert ada.main.select_one("[data-copy]")["data-copy"].endswith(study.entry_path)


def test_a_draft_says_what_keeps_it_from_opening(ada):
    study = StudyFactory(owner=ada.user, opened=False)
    ready = ada.visit(study).main
    ada.visit(study, "settings/").press("Add the arm", {"arm-rubric": "chatbot-answer"})
    assert "shows “question”, which the imported items lack" in ada.visit(study).text
    ada.main = ready
    assert "Draft" in ada.press("Open to annotators").text


def test_fill_counts_only_finished_work_that_counts(ada):
    study = StudyFactory(owner=ada.user, rows=texts(3), labels_per_item=2, attention_checks=1)

    def counts():
        [arm] = progress.fill_of([study])[study.pk]
        counted = study.counted_labels(arm.arm.label_set)
        assert arm.answers == counted.count()
        assert f"{arm.answers} of {arm.wanted} answers" in ada.visit(study).text
        return arm.answers, arm.complete_tasks

    first = Person(study).start()
    assert counts() == (0, 0)
    first.work()
    assert counts() == (3, 0)
    ada.visit(study, "settings/").press("Save the settings", {"Attention checks": 0})
    late = Person(study).start().press("skip").answer(toxic="no")
    assert counts() == (4, 1)
    Assignment.objects.filter(state="open").update(expires_at=timezone.now() - timedelta(1))
    assert counts() == (4, 1)
    Person(study).start().work()
    late.answer(toxic="no")
    assert counts() == (6, 3)
    assert "Every task has its labels" in ada.text
    exclusion.exclude(first.participant)
    assert counts() == (4, 1)
    ada.visit(study, "settings/").press("Save the settings", {"Labels per item": 3})
    assert counts() == (4, 0)


def test_a_poll_brings_the_fill_or_a_new_page(ada):
    study = StudyFactory(owner=ada.user, labels_per_item=1)
    address = ada.visit(study).main.select_one("[hx-get]")["hx-get"]
    person = Person(study).start().answer(toxic="no")
    assert b"1 of 5 answers" in ada.client.get(address).content
    person.work()
    assert ada.client.get(address)["HX-Refresh"] == "true"


def test_queries_do_not_grow_with_the_data(ada):
    study = StudyFactory(owner=ada.user)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            ada.open("/").visit(study)
        return len(captured)

    Person(study).start()
    few = queries()
    for _ in range(2):
        Person(study).start().work()
        StudyFactory(owner=ada.user)
    assert queries() == few


def test_a_copy_has_no_labels_and_outlives_its_original(ada):
    study = StudyFactory(owner=ada.user, name="Pilot", repeats=1)
    items = contents(study)
    Person(study).start().work()
    ada.visit(study).press("Copy the study")
    copy = Study.objects.get(name="Pilot (copy)")
    assert (copy.state, copy.repeats, copy.token == study.token) == ("draft", 1, False)

    ada.visit(study, "delete/")
    assert "1 participant and 5 answers" in ada.text
    assert "Nothing was deleted" in ada.press("Delete for good", {"name": "pilot"}).text
    assert "“Pilot” is deleted" in ada.press("Delete for good", {"name": "Pilot"}).text
    assert Client().get(study.entry_path).status_code == 404
    run_jobs()
    assert contents(copy) == items
    assert (Label.objects.count(), Participant.objects.count()) == (0, 0)

    ada.visit(copy, "delete/").press("Delete for good", {"name": copy.name})
    run_jobs()
    assert [model.objects.count() for model in (Study, Dataset, Item)] == [0, 0, 0]


@pytest.mark.parametrize("pattern", study_patterns, ids=lambda pattern: pattern.name)
def test_only_members_reach_a_study(db, client, pattern):
    study = StudyFactory(opened=False)
    keys = [study.arms.get().pk] if pattern.pattern.converters else []
    address = reverse(pattern.name, args=[study.slug, *keys])
    assert client.get(address).url.startswith(reverse("sign-in"))
    client.force_login(UserFactory())
    answers = {client.get(address).status_code, client.post(address).status_code}
    assert answers - {405} == {404}
