"""A large upload is read by a worker, not in the request."""

import io

import polars as pl
import pytest

from annotation import previewing
from jobs.models import Job
from tabular import read
from tests.factories import UserFactory
from tests.test_setup.researcher import Researcher, imported_values
from tests.workers import run_jobs

ROWS = 9_000
LARGE = pl.DataFrame(
    {
        "text": [f"Привет {n}. {'a' * 500}" for n in range(ROWS)],
        "class": ["0"] * (ROWS - 1) + ["rare"],
    }
)


@pytest.fixture
def researcher(db):
    researcher = Researcher(UserFactory())
    researcher.study = researcher.create()
    return researcher


def saved_as(format):
    getattr(LARGE, f"write_{format}")(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(("ending", "format"), [("parquet", "parquet"), ("xlsx", "excel")])
def test_a_small_file_that_unpacks_to_a_large_one(researcher, ending, format):
    assert len(content := saved_as(format)) < 2**20
    assert f"Reading a.{ending}" in researcher.upload(f"a.{ending}", content).text
    run_jobs()
    assert "9,000 rows" in researcher.open(researcher.path).text


def test_from_the_wait_to_the_import(researcher, monkeypatch):
    study, poll = researcher.study, f"/studies/{researcher.study.slug}/import/progress/"
    with monkeypatch.context() as in_the_request:
        in_the_request.delattr(read, "spool_table")
        researcher.upload("a.csv", saved_as("csv").decode().encode("cp1251"))
        assert "Reading a.csv Waiting for a worker" in researcher.text
        assert "HX-Refresh" not in researcher.client.get(poll)
        again = f"{researcher.path}?encoding=cp1251"
        assert "Reading a.csv" in researcher.open(again).text  # behind the first reading
    run_jobs()
    assert "HX-Refresh" in researcher.client.get(poll)
    assert "Reading a.csv" in researcher.open(again).text
    run_jobs()
    previewing.forget_previews()
    assert "Привет 0." in researcher.open(again).text

    researcher.press("Update the form", {"label0-column": "class", "sample": "9000"})
    researcher.run_import({"“0” means": "No label", "“rare” means": "=1"})
    assert imported_values(study) == {str(ROWS): {"toxic": 1}}
    previewing.forget_previews()
    assert not Job.objects.filter(kind=previewing.KIND).exists()


def test_a_fault_at_the_end_of_a_large_file(researcher):
    researcher.upload("a.csv", saved_as("csv") + b"a,b,c\n")
    run_jobs()
    assert "a.csv, row 9002: it has 3 cells" in researcher.open(researcher.path).text
