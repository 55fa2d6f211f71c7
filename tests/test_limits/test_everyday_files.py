"""Files as spreadsheets, R, pandas and chats leave them, through each reader."""

import json
from datetime import UTC, datetime

import polars as pl
import pytest
from click.testing import CliRunner

from annotation.models import Label
from annotation.studyfile import StudyFile
from criteria import parse_rubric, rubric_source, yamlfile
from reception.quantities import mostly_numbers
from recruitment.demographics import import_export
from recruitment.models import Listing
from rubricate.cli import main
from tabular.errors import InputError
from tabular.ids import without_point_zero
from tests.factories import StudyFactory
from tests.test_recruitment.helpers import Visitor, link_to, make_study

STUDY = "name: a\nitems: {file: a.csv}\narms: [{name: a, rubric: a}]\n"


@pytest.fixture
def threads(tmp_path):
    def threads(comment_time, reply_time):
        path = tmp_path / "comments.csv"
        path.write_text(
            f'id,parent_id,body,time\n1,,Tea?,"{comment_time}"\n2,1,Yes,"{reply_time}"\n'
        )
        return CliRunner().invoke(main, ["threads", str(path), "--min-replies", "1"])

    return threads


@pytest.mark.parametrize(
    "written",
    [
        ("04/03/2024 14:30", "13/03/2024 00:00"),
        ("3/4/2024 2:30:00 PM", "3/13/2024 12:00:00 AM"),
        ("3/4/24 14:30", "3/13/24 0:00"),
        ("04.03.2024 14:30:00", "13.03.2024"),
        ("2024/03/04 14:30", "2024-03-13"),
        ("2024-03-04 2:30 pm", "2024-03-13 0:00"),
        ("4 Mar 2024 14:30", "13 March 2024"),
        ("Mar 4, 2024, 2:30\u202fPM", "March 13, 2024"),
        ("Mon Mar 04 15:30:00 +0100 2024", "Wed Mar 13 00:00:00 +0000 2024"),
    ],
)
def test_dates_that_can_mean_one_thing_only(threads, written):
    thread = json.loads(threads(*written).stdout)
    assert thread["comment_time"] == datetime(2024, 3, 4, 14, 30, tzinfo=UTC).timestamp()
    assert thread["replies"][0]["time"] == datetime(2024, 3, 13, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (("03/03/2024", "04/03/2024"), "row 3: '04/03/2024' in “time” may have its day or"),
        (("13/03/2024", "03/14/2024"), "row 2: '13/03/2024' in “time” may have its day or"),
        (("45355.604", "45364"), "row 2: '45355.604' in “time” looks like a spreadsheet's"),
        (("04.03.2024", "31.02.2024"), "row 3: '31.02.2024' in “time” is neither"),
        (("04.03.2024 25:00", ""), "row 2: '04.03.2024 25:00' in “time” is neither"),
    ],
)
def test_no_date_is_guessed(threads, written, words):
    assert words in threads(*written).stderr


def test_what_a_chat_has_fenced(tmp_path):
    source = rubric_source("toxicity-criteria")
    assert parse_rubric(f"```yaml\r\n{source}```\r\n") == parse_rubric(source)
    last_is_a_block = f"```\n{STUDY}consent: |\n  Agree?\n  ```\n```"
    assert yamlfile.load(last_is_a_block, StudyFile).consent == "Agree?\n```"
    (path := tmp_path / "answers.jsonl").write_text('```json\n{"toxic": "yes"}\n```\n')
    scored = CliRunner().invoke(main, ["score", "toxicity-plain", str(path)])
    assert json.loads(scored.stdout) == {"toxic": 1}


def test_a_study_file_as_it_is_typed():
    assert yamlfile.load(f"{STUDY}recruitment: Prolific", StudyFile).recruitment == "prolific"
    with pytest.raises(InputError, match=r"Line 4.*\(practice\): Nothing follows this"):
        yamlfile.load(f"{STUDY}practice:", StudyFile)


def test_na_in_a_column_of_labels_is_no_label_unless_it_is_mapped(db):
    rows = [{"id": cell, "text": "Hi", "class": cell} for cell in ("1.0", "NA", "NaN", "n/a")]
    column = {"name": "a", "column": "class", "outcome": "toxic", "map": {"1": "1", "n/a": "0"}}
    StudyFactory(rows=rows, imported_labels=[column])
    labels = dict(Label.objects.values_list("item__key", "values"))
    assert labels == {"1.0": {"toxic": 1}, "n/a": {"toxic": 0}}


def regions(cell, **column):
    rubric = "name: a\nquestions: [{name: region, type: choice, options: [EU, NA]}]"
    column |= {"name": "a", "column": "class", "outcome": "region"}
    rows = [{"id": "1", "text": "Hi", "class": cell}]
    return StudyFactory(rubrics={"a": rubric}, rows=rows, imported_labels=[column])


def test_an_option_named_na_is_read(db):
    regions("NA")
    assert Label.objects.get().values == {"region": "NA"}


@pytest.mark.parametrize(("cell", "map"), [("NA", {"1": "EU"}), ("N/A", {}), ("NaN", {})])
def test_what_may_mean_an_option_named_na_is_never_dropped(db, cell, map):
    with pytest.raises(InputError, match=f"“{cell}” is not"):
        regions(cell, map=map)


def test_a_mistake_in_the_map_s_entry_for_na_is_refused(db):
    column = {"name": "a", "column": "class", "outcome": "toxic", "map": {"NA": "nno"}}
    with pytest.raises(InputError, match="“nno” is not a value"):
        StudyFactory(rows=[{"id": "1", "text": "Hi", "class": "na"}], imported_labels=[column])


def test_demographics_that_have_been_through_pandas(db, tmp_path):
    study = make_study()
    (visitor := Visitor(study, link_to(study, "a" * 24))).press()
    path = tmp_path / "export.csv"
    path.write_text(f"Participant id,Age,Country\n{'a' * 24},21.0,Côte d’Ivoire\n", "utf-8")
    import_export(Listing.of(study), study.owner, path)
    assert visitor.submission.demographics == {"Age": "21", "Country": "Côte d'Ivoire"}


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["1\xa0000", "1 211,5", "3"], True),
        (["NA", "NA", "0.5"], True),
        (["45%", "3%"], True),
        (["1", "two", "three"], False),
        (["", "."], False),
    ],
)
def test_which_columns_are_meant_as_scores(cells, meant):
    assert mostly_numbers(pl.Series(cells)) is meant


def test_only_a_whole_number_loses_its_point():
    ids = pl.Series(["7.0", "-7.00", "007.0", "7.10", "v7.0", "70"])
    assert without_point_zero(ids).to_list() == ["7", "-7", "007", "7.10", "v7.0", "70"]


@pytest.mark.parametrize("name", ["RC_2024-03.zst", "comments.csv.gz", "comments"])
def test_an_empty_file_is_called_by_its_name(tmp_path, name):
    (tmp_path / name).touch()
    result = CliRunner().invoke(main, ["threads", str(tmp_path / name)])
    assert result.stderr == f"Error: {name}: The file is empty.\n"
