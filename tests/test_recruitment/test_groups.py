"""The demographic export, and the report by group."""

import json

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from annotation import leaving
from recruitment.grouping import SMALLEST, shown_groups
from recruitment.models import Submission
from rubricate.cli import main
from tests.factories import texts
from tests.prolific_standin import new_id
from tests.test_recruitment.helpers import Researcher, Visitor, make_study

HEADER = "Submission id,Participant id,Status,Started at,Time taken,Completion code,Age,Sex"


def row(visitor, age="25", sex="Female", status="AWAITING REVIEW"):
    ids = f"{visitor.submission.remote_id},{visitor.submission.person_id}"
    return f"{ids},{status},2026-01-05T10:00:00Z,612.0,ABC,{age},{sex}"


def upload(researcher, *rows, header=HEADER):
    file = SimpleUploadedFile("export.csv", "\n".join([header, *rows]).encode())
    return researcher.post("import", file=file)


def people(**columns):
    rows = zip(*columns.values(), strict=True)
    return {
        n: {c: a for c, a in zip(columns, r, strict=True) if a != "?"} for n, r in enumerate(rows)
    }


@pytest.mark.django_db
def test_rates_and_agreement_by_group():
    researcher = Researcher(make_study(rows=texts(2), labels_per_item=10))
    rows = []
    for sex, answer in 5 * [("Female", "yes"), ("Male", "no")]:
        visitor = Visitor(researcher.study).finish(choose=lambda text, a=answer: {"toxic": a})
        rows.append(row(visitor, sex=sex))
    stranger = f"{new_id()},{new_id()},RETURNED,,,,CONSENT_REVOKED,CONSENT_REVOKED"
    upload(researcher, *rows, stranger)
    assert (
        "found: 10. Rows of people who never joined, left out: 1. Columns: Age, Sex."
        in researcher.text
    )
    report = f"/studies/{researcher.study.slug}/reports/groups/"
    assert b"Female" in researcher.client.get(report).content
    female, male = researcher.client.get(report + "figures.json").json()["arms"]["plain"]
    assert [share["share"] for share in female["prevalence"]["shares"]] == [0, 1]
    assert (male["name"], male["n_raters"]) == ("Male", 5)
    assert male["coefficients"]["percent"]["value"] == 1

    leaving.withdraw(visitor.participant)  # which leaves four men, and so hides the women too
    page = researcher.client.get(report, {"by": "Sex"}).content
    assert b"too small to show" in page
    assert b"Female" not in page


@pytest.mark.parametrize(
    ("columns", "shown"),
    [
        ({"Sex": "FFFFFMMMMM"}, {"Sex": ["F", "M"]}),
        ({"Sex": "FFFFFMMMMM?"}, {"Sex": ["F", "M"]}),
        ({"Sex": "FFFFFFMMMMMX"}, {"Sex": ["F"]}),
        ({"Sex": "FFFFFFMMXX?"}, {"Sex": ["F"]}),
        ({"Sex": "FFFFFFFFFM"}, {"Sex": []}),
        ({"Born": "AAAAAABBBBBB", "Lives": "AAAAAAABBBBB"}, {"Born": ["A", "B"], "Lives": []}),
        ({"Age": ["18", "22", "29.0", "25", "25"]}, {"Age": ["18 to 29"]}),
    ],
)
def test_which_groups_are_shown(columns, shown):
    assert {c: list(groups) for c, groups in shown_groups(people(**columns)).items()} == shown


@given(st.lists(st.tuples(*2 * [st.sampled_from("AAABBC")]), min_size=12, max_size=40))
def test_no_subtraction_leaves_a_small_group(rows):
    shown = shown_groups(people(one=[a for a, _ in rows], two=[b for _, b in rows]))
    groups = [group for each in shown.values() for group in each.values()]
    sizes = [len(a - b) for a in groups for b in groups if b <= a] + list(map(len, groups))
    sizes += [len(rows) - sum(map(len, each.values())) for each in shown.values()]
    assert all(size == 0 or size >= SMALLEST for size in sizes)


@pytest.mark.django_db
def test_statuses_are_read_and_an_old_file_takes_back_no_decision():
    researcher = Researcher(make_study())
    done, gone = Visitor(researcher.study).finish(), Visitor(researcher.study).start()
    rows = row(done, sex="DATA_EXPIRED"), row(gone, status="TIMED-OUT")
    upload(researcher, *rows).get("approve").confirm()
    upload(researcher, *rows)
    assert (done.submission.status, done.submission.seconds) == ("APPROVED", 612)
    assert done.submission.demographics == {"Age": "25"}
    assert gone.participant.ending == "left"


@pytest.mark.django_db
def test_a_wrong_file_changes_nothing():
    researcher = Researcher(make_study())
    visitor = Visitor(researcher.study).finish()
    assert "has no column “Participant id”" in upload(researcher, "1,2", header="a,b").text
    assert "Is it the right export?" in upload(researcher, f"{new_id()},{new_id()},,,,,3,F").text
    assert "P001 has two different rows" in upload(researcher, row(visitor), row(visitor, "9")).text
    ambiguous = row(visitor).replace("612.0", "1.200")
    assert "The time taken by P001 is “1.200”" in upload(researcher, ambiguous).text
    assert "Choose the file" in researcher.post("import").text
    assert Submission.objects.get().demographics == {}


@pytest.mark.django_db
def test_the_commands(tmp_path):
    def run(*args):
        return CliRunner().invoke(main, ["prolific", args[0], study.slug, *map(str, args[1:])])

    visitor = Visitor(study := make_study()).finish()
    assert json.loads(run("codes", "--json").stdout)["codes"]["completed"] == visitor.code
    assert visitor.code in run("codes").stdout
    (tmp_path / "export.csv").write_text(f"{HEADER}\n{row(visitor)}\n")
    assert "Columns: Age, Sex" in run("demographics", tmp_path / "export.csv").stderr
    assert "10.2" in run("rates").stdout
    assert json.loads(run("rates", "--json").stdout)["arms"][0]["median_minutes"] == 10.2
    run("key", "--output", tmp_path / "key.csv")
    assert visitor.submission.person_id in (tmp_path / "key.csv").read_text()
    assert "is not connected" in run("sync").stderr
