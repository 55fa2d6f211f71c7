import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import Study, Upload
from tabular import limits
from tests.factories import UserFactory
from tests.test_console.pages import assert_private, main_of, signed_in, words
from tests.test_gold.helpers import command, seal, vote
from tests.test_reception.test_dumps import COMMENTS, DAY, POST, lines, long_window
from tests.workers import run_jobs

pytestmark = pytest.mark.django_db

DUMP = {"RC.zst": long_window(lines(COMMENTS))}


class Draft:
    def __init__(self, rubric="reply-reaction"):
        self.user = UserFactory()
        self.client = signed_in(self.user)
        choices = main_of(self.client.get(reverse("study-new"))).select("[name=arm1-rubric] option")
        [value] = [option["value"] for option in choices if rubric in option["value"]]
        self.client.post(
            reverse("study-new"), {"action": "create", "name": "s", "arm1-rubric": value}
        )
        self.study = Study.objects.get()

    def path(self, name):
        return reverse(f"study-{name}", args=[self.study.slug])

    def sample(self, files, **changes):
        comments = [SimpleUploadedFile(*file) for file in files.items()]
        data = {"comments": comments, "min_replies": 3, "top": 2, "seed": 0} | changes
        return words(main_of(self.client.post(self.path("threads"), data, follow=True)))

    def outcome(self):
        run_jobs()
        self.study.refresh_from_db()
        return words(main_of(self.client.get(self.path("import"), follow=True)))


def test_a_dump_becomes_the_items():
    draft = Draft()
    assert "Sampling threads from RC.zst" in draft.sample(
        DUMP, posts=SimpleUploadedFile("RS", lines([POST]))
    )
    assert "2 items in 1 task from RC-threads.jsonl" in draft.outcome()
    item = draft.study.dataset.items.get(key="r1")
    assert item.fields == {"topic": "Q&A", "comment": "Tea?", "reply": "> a &lt;"}
    assert item.hidden == {
        "parent_id": "c1",
        "community": "Tea",
        "post": "p",
        "comment_time": str(DAY),
        "n_replies": "3",
        "score": "5",
        "time": str(DAY + 30),
        "order": "3",
    }
    assert not Upload.objects.exists()


@pytest.mark.parametrize(
    ("choices", "origin"),
    [
        ({}, "2 or more direct replies: 2. We took all, and kept each one's top 2 replies"),
        ({"sample": 1, "seed": 5}, "direct replies: 2. We drew 1 at random (seed 5), and kept"),
        ({"communities": "tea", "since": "2020-01-02"}, "written in tea from 2020-01-02: 2."),
    ],
)
def test_the_datasheet_and_the_study_file_say_how_threads_were_sampled(choices, origin):
    draft, rows = Draft(), ["id,parent_id,body,subreddit,created_utc"]
    for comment in "ab":
        rows += [f"{comment},,Tea?,tea,2021-01-01"]
        rows += [f"{comment}{n},{comment},Yes,tea,2021-01-02" for n in range(3)]
    draft.sample({"c.csv": "\n".join([*rows, ""]).encode()}, min_replies=2, **choices)
    draft.outcome()
    assert origin in draft.client.get(draft.path("file")).text
    assert "rubricate threads writes it again" in words(
        main_of(draft.client.get(draft.path("settings")))
    )
    seal(vote(draft.study, [(1, 1), (-1, -1)], outcome="sentiment"))
    sheet = command("gold", "datasheet", draft.study.slug).stdout
    assert sheet.replace("\\", "").count(origin) == 2  # in the methods, and under the items


def test_a_corpus_becomes_the_items():
    draft = Draft()
    said = [{"id": "a", "text": "Q"}, {"id": "b", "text": "A", "reply_to": "a"}]
    titles = json.dumps({"p": {"title": "T"}}).encode()
    utterances = lines(each | {"conversation_id": "p"} for each in said)
    draft.sample(
        {"conversations.json": titles, "x-bin.p": b"x", "utterances.jsonl": utterances},
        min_replies=1,
    )
    draft.outcome()
    assert draft.study.dataset.items.get().fields == {"topic": "T", "comment": "Q", "reply": "A"}


def test_the_files_wait_for_another_try():
    draft = Draft()
    draft.sample(DUMP, min_replies=9, since="2020-01-01")
    assert "No comment fits" in draft.outcome()
    draft.sample({})
    draft.client.post(draft.path("threads-cancel"))
    assert "Cancelled." in draft.outcome()
    draft.sample({})
    assert "2 items" in draft.outcome()


def test_what_is_refused(monkeypatch):
    draft = Draft()
    assert "Choose a file" in draft.sample({})
    assert "Choose one file" in draft.sample({"a.csv": b"a", "b.csv": b"b"})
    assert "is after the last" in draft.sample(DUMP, since="2021-01-01", until="2020-01-01")
    draft.sample({"RC.zst": DUMP["RC.zst"][:-5]})
    assert "RC.zst, line 1: the file is cut off" in draft.outcome()
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    assert "Sample them with" in draft.sample(DUMP)
    assert draft.study.dataset is None


def test_a_later_upload_of_items_wins():
    draft = Draft()
    draft.sample(DUMP)
    draft.client.post(draft.path("upload"), {"file": SimpleUploadedFile("own.csv", b"a,b\n1,2\n")})
    assert "own.csv" in draft.outcome()
    assert draft.study.dataset is None


def test_only_for_members_and_rubrics_of_replies():
    draft = Draft("toxicity-plain")
    assert "Sample threads" not in draft.outcome()
    assert draft.client.get(draft.path("threads")).status_code == 302
    assert_private(draft.path("threads"))
    assert_private(draft.path("threads-progress"))
    assert_private(draft.path("threads-cancel"), "post")


def test_pics_and_funny_from_file_to_study(new_page, real_data):
    draft = Draft()
    page = new_page(draft.user)
    page.goto(draft.path("import"))
    page.get_by_role("link", name="Sample threads").click()
    page.locator("#comments").set_input_files(real_data / "reddit/pics_funny/comments.csv")
    page.locator("#posts").set_input_files(real_data / "reddit/pics_funny/posts.csv")
    page.get_by_role("button", name="Sample and import").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.locator("main")).to_contain_text("2,236 items in 416 tasks")
