from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from annotation import deleting, previewing
from annotation.models import Label, LabelUpload
from jobs.models import Job
from tabular import limits, read
from tests.factories import StudyFactory, texts
from tests.test_console.pages import assert_private, main_of, queries, rows_of, signed_in, words
from tests.workers import run_jobs

pytestmark = pytest.mark.django_db

LONG = "item,worker,verdict\nt0,A1X,1\nt0,B2Y,0\nt1,A1X,0\n"


class Researcher:
    """Fills in the page's form as a browser without JavaScript does."""

    def __init__(self, study):
        self.study, self.client = study, signed_in(study.owner)

    def path(self, name, *args):
        return reverse(f"study-label-{name}", args=[self.study.slug, *args])

    def post(self, name, data=None, *args):
        self.main = main_of(self.client.post(self.path(name, *args), data, follow=True))
        return self

    def upload(self, content, name="ratings.csv"):
        return self.post("files", {"file": SimpleUploadedFile(name, content.encode())})

    def press(self, action, **changes):
        data = {}
        for tag in self.main.select(
            "#match :is(input:not([type=radio], [type=checkbox]), [checked])"
        ):
            data.setdefault(tag["name"], []).append(
                tag.get("value", "on" * tag.has_attr("checked"))
            )
        for tag in self.main.select("#match option[selected]"):
            data[tag.parent["name"]] = tag["value"]
        return self.post("match", data | changes | {"action": action})

    @property
    def outlook(self):
        return words(self.main.select_one("#outlook"))

    def sets(self):
        table = main_of(self.client.get(self.path("files"))).select_one("#sets")
        return rows_of(table) if table else []


@pytest.fixture
def researcher():
    return Researcher(StudyFactory(rubrics={"a": "toxicity-criteria", "b": "toxicity-plain"}))


@pytest.mark.parametrize(
    ("content", "gives"),
    [
        (LONG.replace("verdict", "label"), "outcome “toxic”"),
        (LONG, "outcome “toxic”"),
        ("id,note,ann,bo\nt0,hm,1,0\nt1,,0,\n", "outcome “toxic”"),
        (LONG.replace("verdict", "toxic"), "arm “b”"),
        (
            "item,rater,direction,aggression\nt0,a,internal,\nt0,b,external,irony\nt1,a,internal,\n",
            "arm “a”",
        ),
    ],
)
def test_the_columns_are_guessed(researcher, content, gives):
    assert "3 labels by 2 raters on 2 items" in researcher.upload(content).outlook
    assert gives in researcher.outlook
    researcher.press("import")
    assert not Label.objects.exists()
    run_jobs()
    [row] = researcher.sets()
    assert (row["Labels"], gives in row["Gives"]) == ("3", True)


def test_the_file_with_its_names_is_deleted(researcher, django_capture_on_commit_callbacks):
    for finish in (
        lambda: researcher.post("discard"),
        lambda: researcher.press("import") and run_jobs(),
        lambda: deleting.delete_study(researcher.study),
    ):
        researcher.upload(LONG)
        path = Path(LabelUpload.objects.get().file.path)
        with django_capture_on_commit_callbacks(execute=True):
            finish()
        assert not path.exists()


def test_a_fault_blocks_the_import_until_it_is_settled():
    researcher = Researcher(StudyFactory(rows=texts(4), items={"sample": 2}))
    researcher.upload("item,rater,toxic\n" + "".join(f"t{n},a,no\n" for n in range(4)))
    assert "the study has no item" in researcher.press("import").outlook
    assert "sample: 2." in researcher.press("preview", only_sampled="on").outlook
    assert "one line" in researcher.press("import", name="a\tb").outlook
    researcher.press("import", name="<b>Pilot</b>", keep_names="on")
    run_jobs()
    assert researcher.sets()[0]["Label set"].startswith("<b>Pilot</b>")
    assert list(Label.objects.values_list("rater__name", flat=True)) == ["a", "a"]


def test_an_unreadable_file_says_why(researcher):
    assert "can't be read" in researcher.upload("x", "ratings.pdf").outlook
    assert "The file is empty" in researcher.upload("").outlook
    assert "Name the column" in researcher.upload("a,b\n1,2\n").outlook


def test_two_conditions_are_split(researcher):
    researcher.upload("item,rater,c,direction,aggression,toxic\nt0,x,A,internal,,\nt0,y,B,,,no\n")
    researcher.press("preview", group="c").press("import")
    run_jobs()
    assert [row["Gives"][-3:] for row in researcher.sets()] == ["“a”", "“b”"]


def test_a_form_for_an_earlier_file_imports_nothing(researcher):
    researcher.upload(LONG)
    Researcher(researcher.study).upload(LONG + "t2,A1X,1\n")
    assert "4 labels" in researcher.press("import").outlook
    run_jobs()
    assert researcher.sets() == []


def test_a_running_import_blocks_another_and_can_be_cancelled(researcher):
    researcher.upload(LONG).press("import")
    assert "Another file is being imported" in words(researcher.upload(LONG).main)
    researcher.post("discard")
    run_jobs()
    assert not Label.objects.exists()


def test_only_members_reach_it_and_queries_do_not_grow(researcher):
    counts = []
    for n in range(3):
        researcher.upload(f"item,rater,label\nt{n},a,1\n", f"{n}.csv").press("import")
        run_jobs()
        counts.append(queries(researcher.client, researcher.path("files")))
    assert len(set(counts)) == 1
    label_set = Label.objects.first().label_set_id
    for path in map(researcher.path, ("files", "match", "discard")):
        assert_private(path, "post")
    assert_private(researcher.path("remove", label_set), "post")
    other = Researcher(StudyFactory())
    for pk in (label_set, other.study.arms.get().label_set_id):
        assert other.client.post(other.path("remove", pk)).status_code == 404


@pytest.fixture
def large(monkeypatch):
    """The text of a file that counts as large, with a word in it that only comes late."""
    monkeypatch.setattr(read, "LIGHT", limits.Size(1, 1))
    monkeypatch.setattr("annotation.labelimport.excerpt.FIRST_ROWS", 2)
    rows = [f"t{n % 5},r{n},{'rude' if n == 70 else 0}\n" for n in range(80)]
    return "item,rater,label\n" + "".join(rows)


def test_a_late_fault_in_a_large_file_is_found_by_the_import(researcher, large, monkeypatch):
    with monkeypatch.context() as in_the_request:
        in_the_request.delattr(read, "spool_table")
        researcher.upload(large.replace("rude", "1") + "t0,R3,0\n").press("import")
        assert "Reading ratings.csv Waiting for a worker" in words(researcher.main)
    run_jobs()
    with monkeypatch.context() as in_the_request:
        in_the_request.delattr(read, "spool_table")
        assert "this preview is of 6 of its rows" in researcher.press("preview").outlook
        researcher.press("import")
    run_jobs()
    assert "In row 82, the rater “R3” may be “r3”" in Job.objects.latest("pk").message
    assert not Label.objects.exists()
    researcher.post("discard")
    assert not Job.objects.filter(kind=previewing.KIND).exists()


def test_a_large_file_that_cannot_be_read(researcher, large):
    researcher.upload(large + "a,b,c,d\n")
    run_jobs()
    assert "row 82: it has 4 cells" in researcher.press("import").outlook


def test_a_large_file_in_a_browser(new_page, tmp_path, large):
    study = StudyFactory()
    (file := tmp_path / "all.csv").write_text(large)
    page = new_page(study.owner)
    page.goto(reverse("study-label-files", args=[study.slug]))
    page.get_by_label("A file of labels").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("Reading all.csv")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("alert")).to_contain_text("row 72, “label”: “rude” is not a value")
    page.get_by_label("“rude” means").select_option("=1")
    expect(page.locator("#outlook")).to_contain_text("r0 → R001")
    expect(page.locator("#match")).to_have_count(1)
    page.get_by_role("button", name="Import all 80 rows").click()
    expect(page.locator("progress")).to_be_visible()
    run_jobs()
    assert (Label.objects.count(), Label.objects.filter(values__toxic=1).count()) == (80, 1)
    assert not Job.objects.filter(kind=previewing.KIND).exists()


def test_upload_map_import_and_remove_in_a_browser(new_page, tmp_path):
    study = StudyFactory()
    (file := tmp_path / "pilot.csv").write_text("id,ann,bo\nt0,yes,rude\nt1,no,no\n")
    page = new_page(study.owner)
    page.goto(reverse("study-items", args=[study.slug]))
    page.get_by_role("link", name="Import labels").click()
    page.get_by_label("A file of labels").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("alert")).to_contain_text("row 2, “bo”: “rude” is not a value")
    page.get_by_label("“rude” means").select_option("=1")
    expect(page.locator("#outlook")).to_contain_text("ann → R001")
    page.get_by_role("button", name="Import 4 labels").click()
    expect(page.locator("progress")).to_be_visible()
    run_jobs()
    expect(page.locator("#sets")).to_contain_text("pilot")
    assert Label.objects.filter(values__toxic=1).count() == 2
    page.get_by_role("link", name="Remove pilot").click()
    page.get_by_role("button", name="Remove the set").click()
    expect(page.get_by_role("status")).to_contain_text("is removed")
    run_jobs()
    assert not Label.objects.exists()
