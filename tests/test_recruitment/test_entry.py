import logging

import pytest
from django.conf import settings
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils.module_loading import import_string

from annotation import exclusion, leaving, studies
from annotation.models import Label, Participant
from recruitment.links import QUERY
from recruitment.models import Submission
from tabular.errors import InputError
from tests.factories import StudyFactory, texts
from tests.people import Person
from tests.prolific_standin import new_id
from tests.test_recruitment.helpers import (
    TWO_ARMS,
    Researcher,
    Visitor,
    careless,
    link_to,
    make_study,
)

pytestmark = pytest.mark.django_db


def test_someone_who_completes_gets_the_code_that_the_tab_lists(prolific):
    study = make_study()
    visitor = Visitor(study).finish()
    assert visitor.code_kind == "completed"
    assert visitor.main.select_one("a.primary")["href"] == (
        f"https://app.prolific.com/submissions/complete?cc={visitor.code}"
    )
    tab = Researcher(study).get("")
    assert f"Completed{visitor.code}Manually review" in tab.text
    assert tab.main.select_one("input[readonly]")["value"].endswith(study.entry_path + QUERY)
    assert prolific.calls == []


def test_no_code_is_on_any_page_before_the_end():
    study = make_study()
    visitor, codes = Visitor(study), Researcher(study).listing.codes.values()
    while visitor.main.form:
        assert not any(code in visitor.html for code in codes)
        visitor.press(answers=visitor.answers(lambda text: {"toxic": "no"}))


def test_declining_stores_nothing_and_can_be_taken_back():
    visitor = Visitor(make_study()).press("decline")
    assert visitor.code_kind == "no_consent"
    assert not Participant.objects.exists()
    assert visitor.open(visitor.main.a["href"]).finish().code_kind == "completed"


def test_they_are_told_that_their_id_is_stored_and_that_a_break_stops_no_clock():
    visitor = Visitor(make_study())
    assert "Your Prolific id is stored" in visitor.html
    assert "time on Prolific runs on" in visitor.start().press("stop").html


def test_failing_comprehension():
    quality = {"comprehension": [{"question": "Which?", "right": "This", "wrong": ["That"]}]}
    visitor = Visitor(make_study(quality=quality)).press()
    for _ in range(2):
        visitor.press(answers={"quiz-0": "That"})
    assert visitor.code_kind == "failed_comprehension"


def test_failing_attention():
    study = make_study(attention_checks=2, quality={"exclude_when": {"failed_checks": 2}})
    assert Visitor(study).finish(choose=careless).code_kind == "failed_attention"


def test_nothing_left_pays_and_the_code_stays_when_tasks_come_free():
    study = make_study(rows=texts(2), labels_per_item=1)
    first = Visitor(study).finish()
    late = Visitor(study).press()
    assert late.code_kind == "nothing_left"
    exclusion.exclude(first.participant)
    assert late.open(late.link).code_kind == "nothing_left"
    assert first.open(first.link).code_kind == "completed"


def test_skipping_everything_or_finishing_at_once_does_not_pay():
    skipper = Visitor(make_study(rows=texts(2))).start().press("skip").press("skip")
    quitter = Visitor(make_study(tasks_per_participant=None)).start().press("stop").press("finish")
    assert skipper.code_kind == quitter.code_kind == "no_place"


def test_withdrawing_keeps_the_reward_of_finished_work():
    study = make_study()
    assert Visitor(study).start().answer(toxic="no").withdraw().code_kind == "withdrew"
    assert Visitor(study).finish().withdraw().code_kind == "completed"


@pytest.mark.parametrize(
    ("end", "kind"),
    [
        (lambda person: leaving.end(person, Participant.Ending.COMPLETED), "completed"),
        (lambda person: leaving.end(person, Participant.Ending.NOTHING_LEFT), "nothing_left"),
        (lambda person: studies.close_study(person.arm.study), "study_closed"),
        (exclusion.exclude, "completed"),
    ],
)
def test_withdrawing_after_an_early_end_changes_neither_code_nor_pay(end, kind):
    visitor = Visitor(make_study()).start().answer(toxic="no")
    end(visitor.participant)
    assert visitor.open().code_kind == kind
    researcher = Researcher(visitor.study).post("pay", reward=2, minutes=10, currency="USD")
    assert (visitor.withdraw().heading, visitor.code_kind) == ("You have withdrawn", kind)
    assert not Label.objects.exists()
    assert "No bonus is due" in researcher.post("prepare").text
    assert researcher.get("approve").pasted == [visitor.submission.person_id]


@pytest.mark.parametrize(
    ("event", "kind"),
    [
        (lambda person: studies.close_study(person.arm.study), "study_closed"),
        (exclusion.exclude, "completed"),
        (lambda person: leaving.mark_as_left(person, "Timed out"), "no_place"),
    ],
)
def test_being_cut_short_gives_a_code_that_pays_only_for_work(event, kind):
    study = make_study()
    worker, idler = Visitor(study).start().answer(toxic="no"), Visitor(study).start()
    for visitor in (worker, idler):
        event(visitor.participant)
    assert worker.open(worker.link).code_kind == kind
    assert idler.open(idler.link).code_kind == "no_place"


def test_in_a_pause_they_can_wait_or_take_their_code():
    study = make_study(tasks_per_participant=3)
    leaver, waiter = Visitor(study).start(), Visitor(study).start()
    studies.pause_study(study)
    request = leaver.answer(toxic="no").filled()
    assert leaver.send(request).code_kind == "study_closed"
    assert Visitor(study).code_kind == "no_place"
    waiter.answer(toxic="no")
    studies.open_study(study)
    assert waiter.press().heading == "1 of 3 done"  # the button no longer ends their work


def test_a_study_that_closes_under_the_consent_form_admits_nobody():
    study = make_study()
    visitor = Visitor(study)
    studies.close_study(study)
    assert visitor.press().code_kind == "no_place"
    assert not Participant.objects.exists()


def test_the_whole_link_resumes_on_another_device():
    first = Visitor(make_study(rubrics=TWO_ARMS)).start().answer(toxic="no")
    second = Visitor(first.study, first.link)
    assert (second.participant, second.texts) == (first.participant, first.texts)


def test_consent_on_two_devices_admits_one_person():
    first = Visitor(make_study(rubrics=TWO_ARMS))
    second = Visitor(first.study, first.link)
    assert first.press().participant == second.press().participant


def test_a_prolific_id_alone_opens_nothing_and_cannot_enter_again():
    study, person, session = make_study(rubrics=TWO_ARMS), new_id(), new_id()
    waiting = Visitor(study, link_to(study, person))
    Visitor(study, link_to(study, person, session)).finish()
    alone = Visitor(study, f"{study.entry_path}?PROLIFIC_PID={person}")
    assert (alone.heading, alone.code) == ("Open this study from Prolific", None)
    links = [link_to(study, person), link_to(study, person.upper()), link_to(study, None, session)]
    for again in [waiting.press(), *(Visitor(study, link) for link in links)]:
        assert (again.heading, again.code_kind) == (
            "You have entered this study before",
            "no_place",
        )
        assert again.open().heading == "Open this study from Prolific"
    assert Participant.objects.count() == 1


def test_two_people_on_one_browser_stay_apart():
    first = Visitor(make_study()).start()
    left_open = first.filled(answers={"0-toxic": "yes"})
    second = Visitor(first.study, client=first.client)
    assert second.heading == "Before you begin"
    second.start()
    assert first.client.post(*left_open).status_code == 403
    assert not Label.objects.exists()
    other = second.participant
    assert first.open(first.link).participant != other


@pytest.mark.parametrize(
    ("query", "heading"),
    [
        ("", "Open this study from Prolific"),
        (QUERY, "Prolific has not filled in this link"),
        ("?PROLIFIC_PID=a,9.99&STUDY_ID=b&SESSION_ID=c", "Open this study from Prolific"),
        ("?PROLIFIC_PID=a&STUDY_ID=b&SESSION_ID=../c%00", "Open this study from Prolific"),
        (f"?PROLIFIC_PID={'a' * 65}&STUDY_ID=b&SESSION_ID=c", "Open this study from Prolific"),
        ("?pass=made-up", "This link has expired"),
    ],
)
def test_other_links_get_a_helpful_page(query, heading):
    study = make_study()
    visitor = Visitor(study, study.entry_path + query)
    assert (visitor.heading, visitor.main.form, visitor.code) == (heading, None, None)


@pytest.mark.parametrize(
    ("person", "session", "noted"),
    [(None, None, False), (None, "0k3p9qz71xw", True), ("me@uni.example", "try.1", True)],
)
def test_a_preview_or_a_typed_link_is_told_so_and_not_turned_away(person, session, noted):
    study = make_study()
    visitor = Visitor(study, link_to(study, person, session))
    assert ("looks like a preview or a test" in visitor.html) == noted
    assert not Participant.objects.exists()
    assert visitor.finish().code_kind == "completed"


def test_a_study_by_link_shows_no_code_and_no_tab():
    study = StudyFactory()
    person = Person(study).start()
    person.work()
    assert "code" not in person.main.text
    researcher = Researcher(study)
    assert researcher.client.get(researcher.url("")).status_code == 404
    assert b">Prolific<" not in researcher.client.get(f"/studies/{study.slug}/").content


def test_recruitment_stays_once_people_have_joined():
    study = Visitor(make_study()).start().study
    by_link = studies.settings_of(study).model_copy(update={"recruitment": "link"})
    with pytest.raises(InputError, match="recruitment stays"):
        studies.change_settings(study, by_link)


def test_saving_a_page_asks_nothing_of_recruitment():
    visitor = Visitor(make_study()).start()
    with CaptureQueriesContext(connection) as queries:
        visitor.answer(toxic="no")
    assert not [query for query in queries if "recruitment_" in query["sql"]]


def test_the_servers_log_holds_no_ids():
    study, person, session = make_study(), new_id(), "short-session"
    link = link_to(study, person, session)
    assert Client().get(link)["Referrer-Policy"] == "strict-origin"
    formatter = import_string(settings.LOGGING["formatters"]["plain"]["class"])()
    fault = ValueError(f"Key (person_id)=({person}) already exists")
    told = {"name": "django", "msg": f"GET {link}", "exc_info": (ValueError, fault, None)}
    record = logging.makeLogRecord(told)
    line = formatter.format(record)
    assert "ValueError" in line
    assert person not in line
    assert session not in line


def test_erasure_takes_the_ids():
    visitor = Visitor(make_study()).finish()
    leaving.erase(visitor.participant)
    assert not Submission.objects.exists()
