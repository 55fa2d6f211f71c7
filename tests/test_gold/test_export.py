import io
import json

import openpyxl
import pandas as pd
import pytest

from annotation import exclusion
from annotation.models import LabelSet
from annotation.studies import copy_study
from tests.factories import StudyFactory, texts, threads
from tests.people import Person
from tests.test_gold.helpers import Researcher, command, seal, vote, voted

pytestmark = pytest.mark.django_db

ARMS = {"criteria": "toxicity-criteria", "plain": "toxicity-plain"}
AWKWARD = {
    "007": "=1+1",
    "1478720431326732291": '@you, "quoted"\nand 👩‍👩‍👧',
    "1e5": "NA",
    "-3": "-1",
    "x": "+so",
}
READERS = {
    "csv": lambda path: pd.read_csv(path, dtype=str, keep_default_na=False),
    "xlsx": lambda path: pd.read_excel(
        path, engine="openpyxl", dtype=object, keep_default_na=False
    ),
    "jsonl": lambda path: pd.read_json(path, lines=True, dtype=False),
    "parquet": pd.read_parquet,
}


def awkward_study():
    study = StudyFactory(rows=[{"id": key, "text": text} for key, text in AWKWARD.items()])
    Person(study).start().work(lambda text: {"toxic": "yes"})
    return study


@pytest.mark.parametrize("format", READERS)
def test_pandas_loads_each_table_with_exact_ids_and_texts(format, tmp_path):
    study, tables = awkward_study(), {}
    for table in ("items", "labels", "gold"):
        path = tmp_path / f"{table}.{format}"
        result = command("export", study.slug, table, "--output", path, "--exact")
        assert (result.exit_code, result.stdout) == (0, "")
        assert "Wrote 5 rows" in result.stderr
        tables[table] = READERS[format](path)
        page = Researcher(study).download(table, format="exact" if format == "csv" else format)
        assert READERS[format](io.BytesIO(page.getvalue())).equals(tables[table])
    for table in (tables["items"], tables["gold"]):
        assert list(zip(table["item"], table["text"], strict=True)) == list(AWKWARD.items())
    assert sorted(tables["labels"]["item"]) == sorted(AWKWARD)
    assert set(tables["labels"]["toxic"]) == {"yes"}
    assert set(map(int, tables["labels"]["toxic_value"])) == {1}
    assert set(map(int, tables["gold"]["label"])) == {1}


def test_spreadsheets_run_no_formula():
    owner = Researcher(awkward_study())
    table = READERS["csv"](io.BytesIO(owner.download("items").getvalue()))
    assert [text[:2] for text in table["text"]] == ["'=", "'@", "NA", "-1", "'+"]
    book = openpyxl.load_workbook(io.BytesIO(owner.download("items", format="xlsx").getvalue()))
    assert {cell.data_type for row in book.active["A:B"] for cell in row} == {"s"}


def test_two_arms_have_a_column_for_each_question_and_one_spelling_of_what_they_share():
    study = StudyFactory(rows=[{"text": "You clown."}], rubrics=ARMS)
    for _ in ARMS:
        answers = {"toxic": "yes", "direction": "external", "aggression": ["noun_phrase"]}
        Person(study).start().answer(**answers, **{"targets-words": "You"})
    criteria, plain = Researcher(study).rows("labels")
    assert criteria.pop("seconds") >= 0
    assert criteria.pop("rater") in ("P001", "P002")
    assert criteria == {
        **{"item": "1", "arm": "criteria", "direction": "external", "direction_value": 1},
        **{"aggression": ["noun_phrase"], "targets": [{"start": 0, "end": 3, "text": "You"}]},
        **{"aggression_score": 1, "aggression_level": 1, "toxic": 1, "source": "people"},
        **{"status": "counted", "simulated": False, "excluded": False, "sequence": 1},
        **{"rubric": "toxicity-criteria v1", "revision": 1, "task": 1, "label_set": "criteria"},
    }
    assert (plain["toxic"], plain["direction"], plain["aggression"]) == (1, None, None)
    [alone] = Researcher(study).rows("labels", arm="plain")
    assert "direction" not in alone
    assert alone["toxic"] == 1


def test_only_labels_that_count_unless_all_are_asked_for():
    study = StudyFactory(rows=texts(3))
    Person(study).start().answer(toxic="no").press("back").answer(toxic="yes").press("skip")
    exclusion.exclude(Person(study).start().answer(toxic="no").participant)
    vote(study, [[1]], simulated=True)
    owner = Researcher(study)
    assert [(r["rater"], r["toxic"]) for r in owner.rows("labels")] == [("P001", "yes")]
    rows = owner.rows("labels", all="on")
    assert sorted((r["rater"], r["status"], r["excluded"], r["simulated"]) for r in rows) == [
        ("P001", "counted", False, False),
        ("P001", "skipped", False, False),
        ("P001", "superseded", False, False),
        ("P002", "counted", True, False),
        ("simulated-001", "counted", False, True),
    ]
    assert [row["toxic"] for row in rows if row["status"] == "skipped"] == [None]


def test_models_and_imports_are_there_and_a_copy_of_the_study_is_not():
    columns = [{"name": "original", "column": "class", "outcome": "toxic"}]
    study = voted([[1]], rows=[{"text": "a", "class": 0}], imported_labels=columns)
    run = LabelSet.objects.create(kind="model", name="run", study=study, arm=study.arms.get())
    vote(study, [[1]], label_set=run)
    vote(copy_study(study, study.owner), [[0, 0]])
    seal(study)
    owner = Researcher(study)
    assert {(r["source"], r["arm"], r["toxic"]) for r in owner.rows("labels")} == {
        ("people", "plain", "yes"),
        ("model", "plain", "yes"),
        ("import", None, "no"),
    }
    assert len(owner.rows("labels")) == 3
    for source in ("model", "run"):
        assert [row["label_set"] for row in owner.rows("labels", source=source)] == ["run"]


def test_no_column_of_the_user_is_lost_to_a_name_of_ours():
    rubric = "name: r\nfields: [label]\nquestions: [{name: label_set, type: text}, {name: q, type: scale}]"  # noqa: E501
    row = {"id": "a", "label": "words", "Item": "theirs", "item_2": "more", "Task": "too"}
    study = StudyFactory(rows=[row], rubrics={"a": rubric}, items={"task": ""})
    Person(study).start().answer(label_set="mine", q="2")
    owner = Researcher(study)
    assert owner.rows("items") == [{"item": "a", "label": "words", "task": 1}]
    [item] = owner.rows("items", all="on")
    assert [item[k] for k in ("item", "Item_3", "item_2", "Task_2")] == [
        "a",
        "theirs",
        "more",
        "too",
    ]
    [label], [gold] = owner.rows("labels"), owner.rows("gold")
    assert (label["label_set"], label["label_set_2"]) == ("mine", "a")
    assert (gold["label"], gold["label_2"]) == (2, "words")


def test_replies_keep_their_comment_and_task():
    study = StudyFactory(rows=threads(2, replies=2), rubrics={"a": "reply-reaction"})
    rows = Researcher(study).rows("items")
    assert [row["item"] for row in rows] == ["c0r0", "c0r1", "c1r0", "c1r1"]
    assert len({(row["comment"], row["task"]) for row in rows}) == 2


def test_with_no_sealed_set_gold_is_the_vote_marked_unsealed(tmp_path):
    study = voted([[1, 1, 1, 0], [1, 1, 0, 0], [None] * 4], rubrics=ARMS)
    vote(study, [[0]], label_set=study.arms.last().label_set)
    path = tmp_path / "gold.jsonl"
    assert "not a sealed gold set" in command("export", study.slug, "gold", "-o", path).stderr
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert [(r["arm"], r["label"], r["status"], r["votes"]) for r in rows[:4]] == [
        ("criteria", 1, "majority", {"0": 1, "1": 3}),
        ("criteria", None, "tied", {"0": 2, "1": 2}),
        ("criteria", None, "unlabelled", None),
        ("plain", 0, "majority", {"0": 1}),
    ]
    assert {(row["sealed"], row["gold_set"]) for row in rows} == {(False, None)}
    assert "gold-unsealed.csv" in Researcher(study).download("gold")["Content-Disposition"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("labels -o out.txt", "has to end in one of"),
        ("labels -o missing/out.csv", "can't be written"),
        ("labels -o out.csv --arm plian", "Did you mean “plain”?"),
        ("labels -o out.csv --source peple", "Did you mean “people”?"),
        ("items -o out.csv --number 0", "--number does not apply to items"),
        ("gold -o out.csv --number 1", "no gold set yet"),
        ("gold -o out.csv --outcome toxc", "Did you mean “toxic”?"),
        ("gold -o out.csv --arm plian", "Did you mean “plain”?"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(arguments, message, tmp_path, monkeypatch):
    study = StudyFactory()
    monkeypatch.chdir(tmp_path)
    result = command("export", study.slug, *arguments.split())
    assert result.exit_code == 1
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_what_xlsx_cannot_hold_is_said_on_the_page():
    owner = Researcher(StudyFactory(rows=[{"text": "a" * 40_000}]))
    assert "Choose CSV" in owner.open(owner.download("items", format="xlsx").url).text
    assert "not a format" in owner.open(owner.download("items", format="pdf").url).text


def test_commands_on_an_export_keep_models_apart_from_people(tmp_path):
    study = voted([[1, 1], [0, 0], [1, 1]])
    arm = study.arms.get()
    model = LabelSet.objects.create(kind=LabelSet.Kind.MODEL, name="m", study=study, arm=arm)
    vote(study, [[None, None, 0], [None, None, 1], [None, None, 0]], label_set=model)
    command("export", study.slug, "labels", "--output", path := tmp_path / "labels.csv")

    def agreement(*options):
        return command("agreement", path, "--label=toxic_value", "--json", *options)

    by_arm = agreement("--by=arm")
    [people] = json.loads(by_arm.stdout).values()
    assert (people["n_raters"], people["coefficients"]["percent"]["value"]) == (2, 1)
    assert "left out: model 3" in by_arm.stderr
    assert json.loads(agreement().stdout) == people
    assert json.loads(agreement("--by=label_set").stdout)["m"]["n_labels"] == 3
    assert json.loads(agreement("--source=people,model").stdout)["n_raters"] == 3
    assert "no source “robot”" in agreement("--source=robot").stderr
    votes = command("aggregate", path, "--label=toxic_value", "--source=model").stdout
    assert sorted(line.split(",")[1] for line in votes.splitlines()[1:]) == ["0", "0", "1"]
