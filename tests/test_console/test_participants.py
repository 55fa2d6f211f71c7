from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from annotation import leaving, screening
from annotation.models import Assignment, Label, Participant
from tests.browser import PHONE
from tests.factories import StudyFactory, texts
from tests.people import Person
from tests.test_console.pages import assert_private, main_of, queries, rows_of, signed_in, words

pytestmark = pytest.mark.django_db


def work(study, *, attentive=True, consistent=True):
    person = Person(study).start()
    while person.main.form:
        page = person.participant.assignments.latest("step")
        answer = "yes" if page.kind == "repeat" and not consistent else "no"
        if page.kind == "check":
            asked = page.probe["expected"]["toxic"]
            answer = asked if attentive else {"yes": "no", "no": "yes"}[asked]
        person.answer(toxic=answer)
    return person.participant


def roster(study, **query):
    path = reverse("study-participants", args=[study.slug])
    return main_of(signed_in(study.owner).get(path, query))


def address(study, participant, name="participant"):
    return reverse(f"study-{name}", args=[study.slug, participant.pk])


def act(study, participant, name, **data):
    client = signed_in(study.owner)
    return words(main_of(client.post(address(study, participant, name), data, follow=True)))


def counted(study):
    return study.counted_labels(study.arms.get().label_set).count()


@pytest.fixture
def study():
    return StudyFactory(rows=texts(3), attention_checks=1, repeats=1, labels_per_item=9)


def test_each_persons_checks_repeats_and_time(study):
    work(study)
    careless = work(study, attentive=False, consistent=False)
    Assignment.objects.update(seconds=4)
    careless.assignments.filter(step=1).update(seconds=60)
    columns = ["Attention checks", "Repeats", "Tasks", "Median a page", "Total time"]
    assert [[row[name] for name in columns] for row in rows_of(roster(study).table)] == [
        ["1 passed", "1 of 1 the same", "3", "4.0 s", "20.0 s"],
        ["1 failed", "0 of 1 the same", "3", "4.0 s", "1 min 16 s"],
    ]
    assert [row["Participant"] for row in rows_of(roster(study, failed=1).table)] == ["P002"]

    page = main_of(signed_in(study.owner).get(address(study, careless)))
    [check] = rows_of(page.select_one("#checks"))
    assert (check["Result"], check["Asked for"] == check["Their answer"]) == ("Failed", False)
    assert "Differs" in words(page.select_one(".repeat"))
    assert len(page.select(".times rect")) == 5
    statuses = [row["Status"] for row in rows_of(page.select_one("#labels"))]
    assert sorted(statuses) == ["counted"] * 3 + ["repeat"]


def test_every_state_has_its_name_and_its_page(study):
    assert study.entry_path in words(roster(study))
    work(study)
    _, gone, excluded, stopped, withdrew = (Person(study).start().participant for _ in range(5))
    Participant.objects.filter(pk=gone.pk).update(seen_at=timezone.now() - timedelta(hours=1))
    Participant.objects.filter(pk=stopped.pk).update(ending="failed_comprehension")
    act(study, excluded, "exclude")
    leaving.withdraw(withdrew)
    assert [row["State"] for row in rows_of(roster(study).table)] == [
        "Finished",
        "At work",
        "Dropped out",
        "Excluded",
        "Screened out failed comprehension",
        "Withdrew",
    ]
    client = signed_in(study.owner)
    pages = [words(main_of(client.get(address(study, p)))) for p in Participant.objects.all()]
    assert sum("Restore" in page for page in pages) == 1


def test_excluding_reopens_tasks_and_restoring_never_passes_the_target():
    study = StudyFactory(rows=texts(3), labels_per_item=1)
    first = work(study)
    assert not Person(study).start().texts
    page = act(study, first, "exclude", reason="<b>Too quick</b>")
    assert "3 tasks reopened" in page
    assert "<b>Too quick</b>" in page
    assert "excluded already" in act(study, first, "exclude")
    assert counted(study) == 0

    assert "none of their work is surplus" in act(study, first, "restore")
    assert counted(study) == 3
    act(study, first, "exclude")
    second = work(study)
    assert "taken their place on 3 tasks" in act(study, first, "restore")
    assert counted(study) == 3
    assert "0 tasks reopened. Others’ surplus work" in act(study, second, "exclude")
    assert first.rater.labels.filter(status="counted").count() == counted(study) == 3


def test_flags_feedback_known_answers_and_rules_are_shown():
    known = [{"fields": {"text": "You fool."}, "expect": {"toxic": "yes"}}]
    quality = {"known_answers": known, "exclude_when": {"failed_checks": 2}}
    study = StudyFactory(rows=texts(2), attention_checks=2, quality=quality)
    quick, *_ = (work(study) for _ in range(3))
    Participant.objects.update(pace=10)
    Participant.objects.filter(pk=quick.pk).update(feedback="<b>Fun</b>")
    Label.objects.exclude(rater=quick.rater).update(seconds=10)
    quick.rater.labels.update(seconds=1)
    assert [(row["State"], row["Known answers"]) for row in rows_of(roster(study).table)][:2] == [
        ("Finished Speeding Wrote feedback", "1 failed"),
        ("Finished", "1 failed"),
    ]
    assert "excludes anyone who: failed 2 or more attention checks." in words(roster(study))
    assert "<b>Fun</b>" in words(main_of(signed_in(study.owner).get(address(study, quick))))


@pytest.mark.parametrize(("answers", "one_answer_on"), [("yny", 0), ("yyn", 0), ("yyy", 3)])
def test_conduct_is_the_same_once_they_have_ended(monkeypatch, study, answers, one_answer_on):
    person = work(study)
    labels = person.rater.labels.filter(status="counted").order_by("sequence")
    monkeypatch.setattr(screening, "OPENING_STEPS", labels[1].sequence)
    outcome = person.arm.rubric.parsed.main_outcome
    for label, answer in zip(labels, answers, strict=True):
        Label.objects.filter(pk=label.pk).update(values={outcome: answer})
    person.refresh_from_db()
    assert person.pace is not None
    ended = screening.conduct_of(person)
    person.pace = None
    assert ended == screening.conduct_of(person)
    assert ended.one_answer_on == one_answer_on


def test_erasing_needs_a_confirmation(study):
    person = work(study)
    assert "Nothing was erased" in act(study, person, "erase")
    assert counted(study) == 3
    assert "P001 is erased" in act(study, person, "erase", sure="on")
    assert not Label.objects.exists()


def test_only_members_reach_them(study):
    person, other = work(study), StudyFactory()
    assert_private(reverse("study-participants", args=[study.slug]))
    for name, method in (
        ("participant", "get"),
        ("exclude", "post"),
        ("restore", "post"),
        ("erase", "post"),
    ):
        assert_private(address(study, person, name), method)
        ask = getattr(signed_in(other.owner), method)
        assert ask(address(other, person, name)).status_code == 404
    client = signed_in(study.owner)
    assert client.get(address(study, person, "exclude")).status_code == 405
    assert person.key not in client.get(address(study, person)).content.decode()
    assert counted(study) == 3


def test_queries_do_not_grow_with_people_or_their_work():
    counts = []
    for size in (1, 3):
        study = StudyFactory(rows=texts(2 * size), attention_checks=size, repeats=size)
        people = [work(study) for _ in range(size)]
        paths = reverse("study-participants", args=[study.slug]), address(study, people[0])
        counts.append([queries(signed_in(study.owner), path) for path in paths])
    assert counts[0] == counts[1]


def test_from_a_failed_check_to_exclusion_and_back_on_a_phone(new_page, study):
    work(study)
    work(study, attentive=False)
    page = new_page(study.owner, **PHONE)
    page.goto(reverse("study-participants", args=[study.slug]))
    page.locator(".stats a").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="P002").click()
    page.get_by_label("Reason to exclude").fill("Failed the check")
    page.get_by_role("button", name="Exclude P002").click()
    expect(page.get_by_role("status")).to_contain_text("3 tasks reopened")
    assert (counted(study), page.evaluate("document.documentElement.scrollWidth")) == (3, 375)
    page.get_by_role("button", name="Restore P002").click()
    expect(page.get_by_role("status")).to_contain_text("is restored")
    assert counted(study) == 6
