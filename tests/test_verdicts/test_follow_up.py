import hashlib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation import studies, uploads
from annotation.loading import dump_study, load_study
from annotation.models import Dataset, Study
from annotation.studyfile import ImportSpec
from llm_autolabel.verdicts import followup
from reports.datasheet import datasheet
from reports.wording import SELECTED
from tests.browser import PHONE
from tests.factories import StudyFactory, UserFactory, texts, threads
from tests.test_console.pages import assert_private, signed_in
from tests.test_reports.helpers import BOTH, Reader, command, give
from tests.test_verdicts.helpers import PAGES, labelled_study, model, noisy, seal
from tests.workers import run_jobs

pytestmark = pytest.mark.django_db


def click(study, **query):
    reader = Reader(study, "disputed").look(**query)
    response = reader.client.post(reader.page.select_one("#follow-up")["action"])
    return Study.objects.get(slug=response["Location"].split("/")[-2])


def contents(study):
    return {item.key: (item.fields, item.hidden) for item in study.items()}


@pytest.fixture
def study():
    rows = [
        {
            "id": f"00{n}",
            "tweet": f" =NA\r\n“{n}” 👩‍👩‍👧 ",
            "text": "other",
            "task": "x",
            "old": n % 2,
        }
        for n in range(6)
    ]
    study = StudyFactory(
        rubrics=BOTH,
        rows=rows,
        items={"fields": {"text": "tweet"}},
        imported_labels=[{"name": "old", "column": "old", "outcome": "toxic"}],
        labels_per_item=5,
        care={"blur": True},
    )
    model(study, "a", [0, 1, 0, 1, 0, 1], [0, 1, 0, 1, 0, 0])
    model(study, "b", [0, 0, 1, 1, 0, 1], refused=[3])
    return study


def test_one_click_makes_a_draft_of_the_disputed_items(study):
    made = click(study)
    reasons = {item.key: item.hidden["selected_because"] for item in made.items()}
    assert reasons == {"001": "disagree", "002": "disagree", "003": "failed"}
    assert all(contents(study)[key][0] == fields for key, (fields, _) in contents(made).items())
    assert (made.state, made.labels_per_item, made.care) == ("draft", 5, {"blur": True})
    assert [*made.arms.values_list("name", "rubric")] == [*study.arms.values_list("name", "rubric")]
    old = made.dataset.label_sets.get().labels.values_list("item__key", "values")
    assert dict(old) == {"001": {"toxic": 1}, "002": {"toxic": 0}, "003": {"toxic": 1}}
    assert "3 of 6 items" in made.dataset.selection
    studies.open_study(made)
    assert list(contents(click(study, why="unsteady"))) == ["005"]


def test_a_double_click_makes_one_study(study):
    assert click(study) == click(study)
    run_jobs()
    assert Dataset.objects.count() == 2


def test_threads_come_whole():
    study = StudyFactory(rubrics={"reactions": "reply-sentiment"}, rows=threads(5))
    model(study, "a", [0] * 20, outcome="sentiment")
    model(study, "b", [0] * 5 + [1] + [0] * 14, outcome="sentiment")
    made = click(study)
    items = list(made.items().order_by("pk"))
    assert [item.key for item in items] == [f"c1r{k}" for k in range(4)]
    assert [i.hidden["selected_because"] for i in items] == [
        "context",
        "disagree",
        *["context"] * 2,
    ]
    assert items[1].fields == study.items().get(key="c1r1").fields
    assert (made.n_tasks, made.dataset.shared_fields) == (1, study.dataset.shared_fields)
    assert "The other 3 share a page" in made.dataset.selection


def test_its_study_file_and_export_make_it_again(study, tmp_path):
    made = click(study)
    url = reverse("study-export-file", args=[made.slug, "items"])
    file = b"".join(signed_in(study.owner).get(url, {"format": "jsonl", "all": ""}))
    assert hashlib.sha256(file).hexdigest() == made.dataset.checksum
    (tmp_path / str(made.dataset)).write_bytes(file)
    (tmp_path / "study.yaml").write_text(dump_study(made))
    again = load_study(tmp_path / "study.yaml", UserFactory())
    assert again.dataset.selection == made.dataset.selection
    shown = [
        [*each.items().order_by("pk").values_list("key", "task", "fields")]
        for each in (made, again)
    ]
    assert shown[0] == shown[1]


def test_matching_the_columns_again_keeps_the_selection():
    study = StudyFactory(opened=False)
    upload = uploads.receive(study, SimpleUploadedFile("a.csv", b"text\nHello\n"))
    uploads.start_import(upload, ImportSpec(items={"file": "a", "id": "no", "selection": "Odd."}))
    run_jobs()
    uploads.start_import(upload, ImportSpec(items={"file": "a"}))
    run_jobs()
    assert Study.objects.get().dataset.selection == "Odd."


def test_a_selection_is_never_taken_for_a_sample():
    source = StudyFactory(rows=texts(40))
    model(source, "a", [0] * 40)
    model(source, "b", [1] * 30 + [0] * 10)
    study = studies.copy_study(click(source), source.owner)
    study.owner = source.owner
    for name in "AB":
        give(study, name, [1, 0] * 10)
    model(study, "m", [1, 0] * 15)
    reader = Reader(study, "prevalence").look(chosen="random")
    assert reader.download()["ppi"]["value"] is None
    assert "no random sample" in reader.text(".lead")
    reader = Reader(study, "paper").look()
    assert "don’t generalise" in reader.text("#selection")
    assert "30 of 40 items" in reader.download()["selection"]
    assert reader.file("agreement.md").decode().replace("\\", "").count(SELECTED) == 1
    assert "don't generalise" in command("report", study.slug).stdout
    sheet = datasheet(seal(study)).replace("\\", "")
    assert sheet.count("agreement on them don't generalise") == 2
    assert "at random" not in sheet


def test_a_failure_leaves_nothing(study, monkeypatch):
    monkeypatch.setattr(studies, "add_arm", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        click(study)
    assert (Study.objects.count(), Dataset.objects.count()) == (1, 1)


def test_refusals(study, monkeypatch):
    path, client = reverse("study-follow-up", args=[study.slug]), signed_in(study.owner)
    assert_private(path, "post")
    assert client.get(path).status_code == 405
    steady = study.label_sets().get(name="b").pk
    assert "No item is" in client.post(f"{path}?sets={steady}&why=unsteady", follow=True).text
    monkeypatch.setattr(followup, "MOST_ITEMS", 2)
    assert "That makes 3 items" in client.post(path, follow=True).text
    assert Study.objects.count() == 1


def test_a_large_study_s_list_comes_from_its_job(study, monkeypatch):
    monkeypatch.setattr("reports.ask.Ask.is_small", lambda ask: False)
    Reader(study, "disputed").look()
    run_jobs()
    assert click(study).dataset.n_items == 3


def test_in_a_browser(new_page):
    study, truths, _ = labelled_study()
    for name in "ab":
        model(study, name, noisy(truths, 0.9, name), refused=[2])
    page = new_page(study.owner, **PHONE)
    page.goto(reverse("study-models", args=[study.slug]))
    page.click("text=the ranking")
    for slug in PAGES:
        page.goto(reverse("study-report", args=[study.slug, slug]))
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    page.click("text=Make a study of these items")
    assert "no random sample" in page.inner_text("#selection")
    assert page.is_visible("text=Open to annotators")
