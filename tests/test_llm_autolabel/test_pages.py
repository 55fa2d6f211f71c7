import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import LabelSet, Rater
from llm_autolabel.models import Run
from tests.factories import StudyFactory, UserFactory, texts, threads
from tests.openai_standin import completion, schema_of
from tests.test_llm_autolabel.helpers import (
    CRITERIA,
    KEY,
    connect,
    for_item,
    in_turn,
    start,
    summary,
    worked,
)
from tests.workers import run_jobs

pytestmark = pytest.mark.django_db


def url(name, study, *args):
    return reverse(f"study-{name}", args=[study.slug, *args])


def soup(response):
    assert response.status_code == 200
    return BeautifulSoup(response.content, "html.parser").main


def choices(study, **changes):
    return {"connection": "lab", "arm": study.arms.get().pk, "repeats": 1, "budget": 5} | changes


@pytest.fixture
def study(client):
    study = StudyFactory(rubrics=CRITERIA, rows=texts(8))
    client.force_login(study.owner)
    return study


def test_only_members_see_or_steer_runs(client, study, standin):
    run = worked(start(study, connect(standin)))
    pages = [url("models", study), url("run-new", study), url("run", study, run.pk)]
    pages.append(url("run-calls", study, run.pk, study.items().first().pk))
    control = url("run-control", study, run.pk)

    def statuses():
        posts = [(control, {"action": "pause"}), (pages[1], choices(study))]
        answers = [*map(client.get, pages), *(client.post(*post) for post in posts)]
        return [answer.status_code for answer in answers]

    assert statuses() == [200, 200, 200, 200, 302, 200]
    client.force_login(other := UserFactory())
    assert set(statuses()) == {404}
    theirs = StudyFactory(owner=other)
    assert client.get(url("run", theirs, run.pk)).status_code == 404
    borrowed = client.post(url("run-new", theirs), choices(study, action="start"))
    assert "Select a valid choice" in soup(borrowed).text
    client.logout()
    assert set(statuses()) == {302}


def test_without_a_connection_the_page_teaches_and_lists_a_simulated_model(client, study):
    made_up = LabelSet.objects.create(kind="model", name="Pretend", study=study)
    Rater.objects.create(label_set=made_up, name="Pretend", simulated=True)
    page = soup(client.get(url("run-new", study), follow=True))
    assert "rubricate connection add" in page.text
    assert page.select_one("#runs .badge").text == "Simulated"


def test_with_only_a_key_set_the_page_just_works(client, study, standin, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    standin.key = KEY
    form = soup(client.get(url("run-new", study)))
    assert "should cost about $" in form.text
    for _ in range(2):  # a double click
        client.post(url("run-new", study), choices(study, connection="OpenAI", action="start"))
    run = worked(Run.objects.get())
    assert (run.labelled, {body["model"] for body in standin.bodies}) == (8, {"gpt-6-luna"})
    assert KEY not in str(form) + str(soup(client.get(url("run", study, run.pk))))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"budget": ""}, "Set a budget."),
        ({"budget": "-1"}, "above 0"),
        ({"connection": "http://127.0.0.1:1/v1"}, "Select a valid choice"),
        ({"concurrency": 99}, "lab allows 4 calls"),
        ({"instructions": "Mine. {{question}}"}, "Did you mean “questions”?"),
    ],
)
def test_a_mistake_starts_nothing_and_keeps_the_form(client, study, standin, changes, message):
    connect(standin)
    data = choices(study, action="start", item="Kept {{item}}", **changes)
    page = soup(client.post(url("run-new", study), data))
    assert (message in page.text, Run.objects.count()) == (True, 0)
    assert page.select_one("[name=item]").text.strip() == "Kept {{item}}"


def test_texts_and_replies_stay_text(client, standin):
    study = StudyFactory(rubrics=CRITERIA, rows=[{"text": "<b>You</b> clown"}, {"text": "b"}])
    client.force_login(study.owner)
    answer = {"aggression": [{"row": "irony", "quote": "<b>You"}], "targets": ["<i>x</i>"]}
    standin.script = lambda b: "targets" in schema_of(b)["properties"] and completion(answer)
    summary(study, standin)
    run = study.runs.get()
    page = soup(client.get(url("run", study, run.pk), {"show": "misquoted"}))
    assert [mark.text for mark in page.select(".text mark")] == ["<b>You"]
    calls = soup(client.get(url("run-calls", study, run.pk, study.items().get(key="1").pk)))
    assert "<i>x</i>" in calls.text
    assert page.select("b, i") == calls.select("b, i") == []


def test_no_query_count_grows_with_the_data(client, standin):
    counts, lab = [], connect(standin)
    for size in (1, 4):
        study = StudyFactory(rubrics={"a": "reply-reaction"}, rows=threads(size * 2))
        client.force_login(study.owner)
        run = [worked(start(study, lab, temperature=n / 4)) for n in range(size)][-1]
        with CaptureQueriesContext(connection) as queries:
            for page in (url("models", study), url("run-new", study), url("run", study, run.pk)):
                soup(client.get(page))
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_researcher_tries_runs_and_repairs_in_the_browser(new_page, standin):
    study = StudyFactory(rubrics=CRITERIA, rows=texts(8))
    connect(standin)
    page = new_page(study.owner)

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name).click()

    page.goto(url("models", study))
    page.get_by_role("link", name="New run").click()
    page.get_by_text("Edit the templates").click()
    page.get_by_label("The message with the item").fill("Read closely.\n\n{{item}}")
    expect(page.locator("#prompts")).to_contain_text("Read closely.")
    standin.script = for_item(3, completion(None, refusal="Not this one."))
    press("Try on five items")
    run_jobs()
    expect(page.locator(".model-answer")).to_have_count(5)
    page.get_by_role("link", name="Go on to the full run").click()
    page.get_by_label("Budget").fill("0.0001")
    press("Start the run")
    press("Pause")
    run_jobs()
    press("Resume")
    run_jobs()
    expect(page.get_by_text("Raise the budget")).to_be_visible()
    page.get_by_label("Budget").fill("1")
    press("Resume")
    run_jobs()
    expect(page.get_by_text("7 of 8 labelled; 1 failed.")).to_be_visible()
    page.get_by_role("link", name="The model refused").click()
    expect(page.locator(".model-answer")).to_have_count(1)
    page.get_by_role("link", name="Requests and replies").click()
    expect(page.locator("pre").first).to_contain_text('"refusal": "Not this one."')
    expect(page.locator("pre").nth(2)).to_contain_text("Read closely.")
    page.go_back()
    standin.script = in_turn()
    press("Retry the failures")
    run_jobs()
    expect(page.get_by_text("8 of 8 labelled.")).to_be_visible()
    page.get_by_text("Delete this run").click()
    press("Delete it for good")
    expect(page.locator("#runs tbody tr")).to_have_count(1)


def test_the_full_run_keeps_the_choices_made_before_its_trial(client, study, standin):
    connect(standin, batch_limit=100)
    client.post(url("run-new", study), choices(study, action="try", limit=7, repeats=2, batch="on"))
    trial = worked(Run.objects.get())
    assert (trial.labelled, standin.batches) == (5, {})
    form = soup(client.get(url("run-new", study), {"like": trial.pk}))
    assert [field["value"] for field in form.select("#id_limit, #id_repeats")] == ["7", "2"]
    assert form.select_one("[name=batch]").has_attr("checked")
