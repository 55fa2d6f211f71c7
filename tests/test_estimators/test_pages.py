import os
import subprocess
import sys
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from jobs.models import Job
from jobs.registry import MODELS_QUEUE, queue_of
from tests.browser import PHONE
from tests.openai_standin import completion
from tests.test_estimators.helpers import (
    MINI,
    is_writing,
    labelled,
    train,
    true_to_the_rule,
    unlabelled,
)
from tests.test_reports.helpers import give
from tests.workers import run_jobs
from training import extra
from training.estimators import questions
from training.models import Estimate, Estimator

pytestmark = pytest.mark.django_db(transaction=True)


def test_from_labels_to_an_estimate(new_page, standin):
    study = labelled(standin)
    page = new_page(study.owner)
    page.goto(f"/studies/{study.slug}/reports/")
    page.get_by_role("link", name="Estimating PONOS").click()
    page.get_by_role("link", name="Train estimators").click()
    page.get_by_role("button", name="Train and test").click()
    page.get_by_role("button", name="Stop").click()
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("link", name="Replies by an LLM").click()
    page.get_by_label("Budget for LLMs").fill("-1")
    page.get_by_role("button", name="Train and test").click()
    expect(page.get_by_role("alert")).to_contain_text("budget")
    page.get_by_label("Budget for LLMs").fill("1")
    page.get_by_role("button", name="Train and test").click()
    expect(page.locator("#estimators .card")).to_have_count(2)
    run_jobs()
    expect(page.locator("#estimators .badge.good")).to_have_count(2, timeout=15_000)
    page.get_by_role("link", name="Compare them").click()
    expect(page.locator("#errors tbody tr")).to_have_count(3)
    page.locator("#errors-plot img").evaluate("image => image.decode()")

    page.get_by_role("link", name="Try a message").click()
    page.get_by_label("Comment").fill("You are a stupid idiot")
    standin.script = lambda body: (
        completion({"replies": ["<b>awful</b>", "Nice"]})
        if is_writing(body)
        else true_to_the_rule(body)
    )
    page.get_by_role("button", name="Estimate").click()
    expect(page.locator("#answers .job")).to_have_count(2)
    run_jobs()
    expect(page.locator("#answers")).to_contain_text("Estimated PONOS: 0.50", timeout=15_000)
    expect(page.locator("#answers article").first).to_have_text("Generated · negative<b>awful</b>")

    phone = new_page(study.owner, **PHONE)
    for url in (page.url, *(f"/studies/{study.slug}/reports/estimat{e}/" for e in ("es", "ors"))):
        phone.goto(url)
        assert phone.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_page_takes_only_allowed_models(client, standin, settings, monkeypatch):
    study = labelled(standin)
    client.force_login(study.owner)
    url, given = f"/studies/{study.slug}/reports/estimators/", {"labels": "m (arm)"}
    assert "valid choice" in client.post(f"{url}?method=sbert", given | {"model": "/etc"}).text
    assert client.post(f"{url}?method=sbert", given | {"model": MINI}).status_code == 302
    assert queue_of(Job.objects.latest("pk").kind) == MODELS_QUEUE
    action = f"{url}{Estimator.objects.get().pk}/"
    client.post(action, {"action": "stop"})
    settings.ALLOWED_MODELS = settings.ALLOWED_MODELS | {"encoders": []}
    assert "not among" in client.post(action, {"action": "run"}, follow=True).text
    monkeypatch.setattr(extra, "installed", lambda: False)
    assert "pip install" in client.get(f"{url}?method=lora").text
    client.post(action, {"action": "remove"})
    assert not Estimator.objects.exists()


def test_typed_messages_are_checked_and_forgotten(client, standin):
    study = labelled(standin)
    train(study, "tfidf")
    client.force_login(study.owner)
    url = f"/studies/{study.slug}/reports/estimators/try/"
    chosen = {"estimator": study.estimators.get().pk}
    for given, words in [
        (chosen | {"field-comment": " "}, "Type the message"),
        (chosen | {"field-comment": "x" * 10_001}, "at most 10,000"),
        (chosen | {"field-comment": "a\0b"}, 'role="alert"'),
        ({"field-comment": "Hello"}, "Choose an estimator"),
    ]:
        assert words in client.post(url, given).text
    address = client.post(url, chosen | {"field-comment": "Hello"}).url
    other = unlabelled(owner=study.owner)
    assert "Hello" in client.get(address).text
    assert "Hello" not in client.get(address.replace(study.slug, other.slug)).text
    Estimate.objects.update(created_at=timezone.now() - timedelta(days=2))
    questions.forget_old()
    assert (Estimate.objects.count(), Estimate.objects.filter(task=None).count()) == (12, 0)

    study.owner.is_guest = True
    study.owner.save()
    assert client.post(url, chosen | {"field-comment": "Hello"}).status_code == 403
    assert client.post(url.removesuffix("try/"), {"labels": "m (arm)"}).status_code == 403


def test_simulated_labels_are_marked(client):
    study = unlabelled(is_demo=True)
    give(study, "a", [-1, -1, 1, 1] * 20, outcome="sentiment")
    study.arms.get().label_set.raters.update(simulated=True)
    assert train(study, "tfidf")["all"]["simulated"]
    client.force_login(study.owner)
    url = f"/studies/{study.slug}/reports/estimators/try/"
    given = {"estimator": study.estimators.get().pk, "field-comment": "Hello"}
    assert "simulated labels" in client.post(url, given, follow=True).text


def test_the_pages_load_no_heavy_library():
    script = (
        "import sys, django; django.setup(); import console.views.estimators, training.tasks;"
        "print(*{'torch', 'sklearn', 'numpy', 'polars', 'openai'} & set(sys.modules))"
    )
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).strip() == b""
