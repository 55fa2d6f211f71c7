import zipfile

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import Membership
from jobs.models import Job
from tests.factories import StudyFactory, UserFactory
from tests.test_console.pages import assert_private, main_of, signed_in, words
from tests.test_ponos.helpers import thread_study
from tests.test_training.classifying import SENTIMENT, labelled_study, labels_by, rows, train
from tests.test_training.test_distilling import models_root
from tests.workers import run_jobs
from training import extra
from training.models import Classifier, TrainedModel

__all__ = ["models_root"]


def choices(study, **changes):
    settings = {"epochs": 3, "batch_size": 8, "learning_rate": 5e-5, "seed": 0, "held_out": 0.1}
    teacher = study.label_sets().get(name="original").pk
    chosen = {"labels": teacher, "outcome": "toxic", "base_model": "tfidf", "keep": 0}
    return settings | chosen | changes


def test_from_the_models_tab_to_a_download(new_page):
    study = labelled_study()
    other = StudyFactory(owner=study.owner, name="Others", rows=rows(7, start=300))
    page = new_page(study.owner)
    page.goto(reverse("study-models", args=[study.slug]))
    page.get_by_role("link", name="Classifiers").click()
    page.get_by_role("link", name="Train a classifier").click()
    page.get_by_label("Base model").select_option("tfidf")
    page.get_by_label("Keep for people").fill("20")
    page.get_by_label("Name").fill("<b>small</b>")
    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("It has labelled 28 of 100 items")).to_be_visible()
    expect(page.get_by_role("heading", name="<b>small</b>")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert "bsmallb/README.md" in zipfile.ZipFile(download.value.path()).namelist()

    page.get_by_role("link", name="Figures").click()
    expect(page.locator(".lead")).to_contain_text("100.0% of 8 held-out items")
    page.go_back()
    page.get_by_text("Label another study").click()
    page.get_by_role("button", name="Label its items").click()
    expect(page.get_by_text("Trained in another study")).to_be_visible()
    run_jobs()
    assert len(labels_by(other, "<b>small</b>")) == 7

    page.get_by_role("link", name="Use a pretrained one").click()
    page.get_by_label("Model", exact=True).select_option(SENTIMENT)
    page.get_by_role("button", name="Match its labels").click()
    page.get_by_label("NEGATIVE").select_option("Yes")
    page.get_by_label("POSITIVE").select_option("No")
    page.get_by_role("button", name="Label the items").click()
    expect(page.get_by_text("“NEGATIVE” is 1, “POSITIVE” is 0")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Go on labelling")).to_be_visible()


def test_a_failed_training_says_why_and_can_be_removed():
    study = labelled_study(rows(10))
    client = signed_in(study.owner)
    client.post(reverse("study-train", args=[study.slug]), choices(study))
    run_jobs()
    page = main_of(client.get(reverse("study-classifiers", args=[study.slug])))
    assert words(page.select_one(".notice.bad")).startswith("Too little data")
    client.post(page.select_one("[id^=remove-model]")["action"], {"action": "remove"})
    assert not TrainedModel.objects.exists()


def test_a_page_loads_only_what_the_operator_allows(tmp_path):
    study, threads = labelled_study(), thread_study("+-")
    client = signed_in(study.owner)
    for name in (str(tmp_path), "distilbert/distilgpt2"):
        for response in [
            client.post(reverse("study-train", args=[study.slug]), choices(study, base_model=name)),
            client.post(
                reverse("study-classifier-add", args=[study.slug]),
                query_params={"model": name, "outcome": "toxic"},
            ),
        ]:
            assert "Select a valid choice" in words(main_of(response))
        path, form = reverse("study-scorers", args=[threads.slug]), {"action": "classify"}
        response = signed_in(threads.owner).post(path, form | {"model": name}, follow=True)
        assert "RUBRICATE_CLASSIFIERS" in response.content.decode()
    assert not Job.objects.exists()


@pytest.mark.parametrize(("role", "guest"), [("reader", False), ("researcher", True)])
def test_readers_and_guests_look_but_start_nothing(role, guest):
    study, user = labelled_study(), UserFactory(is_guest=guest)
    train(study)
    Membership.objects.create(study=study, user=user, role=role)
    model, rater, client = TrainedModel.objects.get(), Classifier.objects.get(), signed_in(user)
    page = words(main_of(client.get(reverse("study-classifiers", args=[study.slug]))))
    assert "Held-out accuracy" in page
    assert "Train a classifier" not in page
    for name, *pk in [
        ("study-train",),
        ("study-classifier-add",),
        ("study-run-new",),
        ("study-trained", model.pk),
        ("study-classifier", rater.pk),
    ]:
        assert_private(path := reverse(name, args=[study.slug, *pk]), "post")
        assert client.post(path, {"action": "run"}).status_code == 403
    assert_private(reverse("study-trained-zip", args=[study.slug, model.pk]))


def test_a_model_reaches_only_its_researchers_other_studies():
    study, foreign = labelled_study(), StudyFactory()
    train(study)
    client, path = signed_in(study.owner), reverse("study-train", args=[study.slug])
    response = client.post(path, choices(study, evaluate_on=foreign.slug))
    path = reverse("study-trained", args=[study.slug, TrainedModel.objects.get().pk])
    assert response.status_code == 200
    assert client.post(path, {"action": "label", "study": foreign.slug}).status_code == 404
    assert not foreign.classifiers.exists()


def test_without_the_extra_the_pages_say_how_to_add_it(monkeypatch):
    monkeypatch.setattr(extra, "installed", lambda: False)
    study = thread_study("+-")
    for name in ("study-classifiers", "study-classifier-add", "study-scorers", "study-train"):
        page = main_of(signed_in(study.owner).get(reverse(name, args=[study.slug])))
        assert "pip install '.[models]'" in words(page)
    assert [each["value"] for each in page.select("#id_base_model option")] == ["tfidf"]
