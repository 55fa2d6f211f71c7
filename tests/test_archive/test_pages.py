import io
from datetime import timedelta

import pytest
from django.conf import settings
from django.db.models import F
from django.test import Client
from django.urls import reverse
from playwright.sync_api import expect

from annotation.deleting import delete_study
from annotation.models import LogEntry, Membership, Study
from archive import transfers
from jobs.models import Job
from tests.factories import StudyFactory, UserFactory
from tests.people import Person
from tests.test_archive.helpers import edit, export
from tests.workers import run_jobs


def client_of(user):
    (client := Client()).force_login(user)
    return client


def files():
    return list((settings.HOME / "archives").iterdir())


def upload(client, content):
    (file := io.BytesIO(content)).name = "study.zip"
    return client.post(reverse("archive-import"), {"file": file}, follow=True)


def test_a_study_travels_through_the_browser(new_page, tmp_path):
    study = StudyFactory(name="<b>Tweets</b>")
    Person(study).start().work()
    page = new_page(study.owner)
    page.goto(reverse("study-export", args=[study.slug]))
    page.get_by_role("link", name="Archive the study").click()
    page.get_by_role("button", name="Make the archive").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    download.value.save_as(tmp_path / "study.zip")
    assert LogEntry.objects.get(action="export").who == study.owner.username

    page = new_page(colleague := UserFactory())
    page.get_by_role("link", name="Import an archive").first.click()
    page.get_by_label("Archive").set_input_files(tmp_path / "study.zip")
    page.get_by_role("button", name="Upload and import").click()
    expect(page.get_by_role("heading", name="Importing <b>Tweets</b>")).to_be_visible()
    run_jobs()
    page.get_by_role("link", name="Go to the study").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>Tweets</b>")
    copy = Study.objects.of(colleague).get()
    assert copy.counted_labels(copy.arms.get().label_set).count() == 5


def test_only_an_owner_archives_and_only_the_uploader_sees_an_import(tmp_path):
    study, researcher = StudyFactory(), UserFactory()
    Membership.objects.create(study=study, user=researcher)
    colleague = client_of(researcher)
    for name in ("study-archive", "study-archive-download"):
        assert colleague.get(reverse(name, args=[study.slug])).status_code == 403
    content = export(study, tmp_path / "study.zip").read_bytes()
    assert upload(client_of(UserFactory(is_guest=True)), content).status_code == 403
    address = upload(client_of(UserFactory()), content).request["PATH_INFO"]
    assert (colleague.get(address).status_code, colleague.post(address).status_code) == (404, 404)


def test_a_bad_upload_says_why_and_leaves_no_file(tmp_path):
    client, path = client_of(UserFactory()), export(StudyFactory(), tmp_path / "study.zip")
    assert "its end is missing" in upload(client, path.read_bytes()[:-50]).text
    address = upload(client, edit(path, "items", task=-1).read_bytes()).request["PATH_INFO"]
    run_jobs()
    assert "Nothing was imported" in client.get(address).text
    assert "tables/items.jsonl" in client.get(address).text
    assert (files(), Study.objects.count()) == ([], 1)


def test_an_import_that_is_cancelled_or_run_twice_makes_no_extra_study(tmp_path):
    client = client_of(UserFactory())
    content = export(StudyFactory(), tmp_path / "study.zip").read_bytes()
    client.post(upload(client, content).request["PATH_INFO"])
    transfers.discard_old_files()
    assert files() == []
    upload(client, content)
    run_jobs()
    Job.objects.filter(kind=transfers.IMPORT, state="done").update(state="running")
    run_jobs()
    assert Study.objects.count() == 2
    assert Job.objects.filter(kind=transfers.IMPORT).latest("pk").state == "done"


@pytest.mark.parametrize("why", ["a day passes", "the study is deleted"])
def test_the_server_does_not_keep_an_archive(why):
    study = StudyFactory()
    client_of(study.owner).post(reverse("study-archive", args=[study.slug]))
    run_jobs()
    transfers.discard_old_files()
    assert len(files()) == 1
    if why == "a day passes":
        Job.objects.update(alive_at=F("alive_at") - timedelta(hours=25))
    else:
        delete_study(study)
    transfers.discard_old_files()
    assert files() == []
