import io
import json

import openpyxl
import polars as pl
import pytest
from django.conf import settings

from annotation import importing, uploads
from annotation.models import Dataset, Item, Upload
from tests.factories import threads
from tests.people import Person
from tests.test_setup.researcher import contents, imported_values
from tests.workers import run_jobs

ROWS = [
    ["007", "NA"],
    ["1478720431326732291", "null"],
    ["7", "None"],
    ["1e3", "nan"],
    ["-1", "=SUM(A1); café"],
    ["a b", '@you said "<b>hi</b>",\nthen left'],
]
FRAME = pl.DataFrame(ROWS, schema=["id", "text"], orient="row")


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
            for cell in sheet[sheet.max_row]:
                cell.data_type = "s"
    book.save(data := io.BytesIO())
    return data.getvalue()


def parquet():
    FRAME.write_parquet(data := io.BytesIO())
    return data.getvalue()


def numbered(count):
    return "id,text\n" + "".join(f"t{n},Text {n}\n" for n in range(count))


SAVED_AS = {
    "clean.csv": FRAME.write_csv(),
    "marked.csv": FRAME.write_csv(line_terminator="\r\n").encode("utf-8-sig"),
    "unicode.txt": FRAME.write_csv(separator="\t").encode("utf-16"),
    "european.CSV": FRAME.write_csv(separator=";").encode("cp1252"),
    "tabs.tsv": FRAME.write_csv(separator="\t"),
    "book.xlsx": workbook(data=[FRAME.columns, *ROWS]),
    "list.json": FRAME.write_json(),
    "lines.jsonl": FRAME.write_ndjson(),
    "columns.parquet": parquet(),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_ids_and_texts_are_kept_exactly_however_the_file_was_saved(ada, name):
    study = ada.create()
    ada.upload(name, SAVED_AS[name])
    assert ada.main.select("tbody td")[1].text == "NA"
    assert "6 items from" in ada.run_import().text
    assert {key: fields["text"] for key, _, fields, _ in contents(study)} == dict(ROWS)


@pytest.mark.parametrize(
    ("content", "rubric", "guesses"),
    [
        (",count,class,tweet\n0,3,2,what a day\n1,3,1,so so", "toxicity-plain", {"text": "tweet"}),
        (
            "text_kind,body\nno way,今天的天气很好我们一起去公园散步然后再去吃饭看电影吧",
            "toxicity-plain",
            {"text": "body"},
        ),
        ("note,Text\na much longer note here,hi", "toxicity-plain", {"text": "Text"}),
        (
            "url,text_id,bio,fullText\nhttps://example.org/a/long/path,1,a b c d e,hi you",
            "toxicity-plain",
            {"text": "fullText", "id": "text_id"},
        ),
        (
            "user_id,prompt,model,response\n1,Why is it?,m,It is so.\n1,And then?,m,No more.",
            "chatbot-answer",
            {"question": "prompt", "answer": "response"},
        ),
    ],
)
def test_columns_are_guessed(ada, content, rubric, guesses):
    ada.create(rubric=rubric)
    ada.upload("items.csv", content)
    assert ada.value("Id") == guesses.get("id", "")
    for field in guesses.keys() - {"id"}:
        assert ada.value(f"Column for “{field}”") == guesses[field]


def test_texts_and_labels_survive_a_bulk_load(ada):
    study, text = ada.create(), '\\N\t"\\.\r\n\\u0041 👩‍🎨'
    rows = [{"text": f"{n}{text}", "gold": "yes"} for n in range(300)]
    ada.upload("a.json", json.dumps(rows)).run_import({"Add a column of labels": "gold"})
    assert {fields["text"] for _, _, fields, _ in contents(study)} == {row["text"] for row in rows}
    assert list(imported_values(study).values()) == [{"toxic": 1}] * 300


def test_a_file_that_is_imported_twice_replaces_itself(ada):
    study = ada.create()
    ada.upload("items.csv", numbered(9)).run_import()
    first = contents(study)
    ada.upload("items.csv", numbered(9)).run_import()
    assert contents(study) == first
    assert (Item.objects.count(), Dataset.objects.count(), Upload.objects.count()) == (9, 1, 0)


def test_import_is_clicked_twice(ada):
    study = ada.create()
    form = ada.upload("items.csv", numbered(3)).main
    ada.press("Import").main = form
    ada.run_import().main = form
    assert "3 items from" in ada.press("Import").text
    assert len(contents(study)) == Item.objects.count() == 3


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("t5,Again", "the id “t5” is already used in row 7"),
        ("x,", "“text” is empty"),
        (",No id", "the id in “id” is empty"),
        ("x,Nul \0 here", "“text” holds a NUL character"),
        ("x,One,too many", ""),
    ],
)
def test_a_broken_row_9000_is_named_and_the_earlier_items_stay(ada, row, cause):
    study = ada.create()
    ada.upload("old.csv", numbered(2)).run_import()
    before = contents(study)
    ada.upload("new.csv", f"{numbered(8998)}{row}\nlast,Fine\n")
    if ada.main.select("#matching"):
        assert ada.run_import({"Sample": 5, "Seed": 8}).value("Seed") == "8"
    assert f"new.csv, row 9000: {cause}" in ada.main.select_one("[role=alert]").text
    assert contents(study) == before
    assert Item.objects.count() == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", "%PDF", "This kind of file can't be read"),
        ("a.csv", "", "The file is empty"),
        ("a.csv", "id,text\n", "has no rows"),
        ("a.xlsx", "id,text", "not an xlsx workbook"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2"),
    ],
)
def test_an_unreadable_file_can_be_replaced(ada, name, content, cause):
    ada.create()
    assert cause in ada.upload(name, content).text
    assert "1 item from" in ada.upload("b.csv", numbered(1)).run_import().text


def test_a_file_past_the_limit_is_not_kept(ada, monkeypatch):
    monkeypatch.setattr("tabular.limits.FILE_BYTES", 10)
    ada.create()
    assert "is larger than" in ada.upload("a.csv", numbered(9)).text
    assert not Upload.objects.exists()


def test_cancelling_half_way_leaves_nothing_and_keeps_the_choices(ada, monkeypatch):
    study, prepare = ada.create(), importing._as_json

    def cancel_after_a_batch(frame):
        if Item.objects.exists():
            uploads.cancel_import(study)
        return prepare(frame)

    ada.upload("items.csv", numbered(3)).press("Import", {"Seed": 4})
    assert "Waiting for a worker" in ada.text
    assert "was cancelled" in ada.press("Cancel").text
    with monkeypatch.context() as patch:
        patch.setattr(importing, "BATCH", 1)
        patch.setattr(importing, "_as_json", cancel_after_a_batch)
        ada.run_import()
    assert "was cancelled" in ada.text
    assert not Item.objects.exists()
    assert not Dataset.objects.exists()
    assert ada.value("Seed") == "4"
    assert "3 items from" in ada.run_import().text


def test_uploads_are_removed_once_used_or_given_up(ada, django_capture_on_commit_callbacks):
    ada.create()
    before = set(settings.MEDIA_ROOT.glob("*"))
    with django_capture_on_commit_callbacks(execute=True):
        ada.upload("a.csv", numbered(2)).press("Use another file")
        ada.upload("b.csv", numbered(2)).run_import()
    assert set(settings.MEDIA_ROOT.glob("*")) == before


def test_a_form_of_a_file_that_was_replaced_imports_nothing(ada):
    study = ada.create()
    stale = ada.upload("a.csv", numbered(2)).main
    ada.press("Use another file").upload("b.csv", numbered(3)).main = stale
    assert "b.csv" in ada.run_import().text
    assert contents(study) == []


def test_repeated_ids_can_give_way_to_row_numbers(ada):
    study = ada.create()
    assert "already used" in ada.upload("a.csv", "id,text\n1,a b\n1,c d").run_import().text
    ada.run_import({"Id": "The row’s number"})
    assert sorted((key, hidden) for key, _, _, hidden in contents(study)) == [
        ("1", {"id": "1"}),
        ("2", {"id": "1"}),
    ]


def test_the_seed_decides_the_sample(ada):
    samples = []
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        study = ada.create(name)
        ada.upload("items.csv", numbered(50)).run_import({"Sample": 10, "Seed": seed})
        samples.append(contents(study))
    assert "10 items from items.csv, drawn from 50 rows with seed 2" in ada.text
    assert samples[0] == samples[1] != samples[2]
    assert (
        "but items.csv has 5" in ada.upload("items.csv", numbered(5)).run_import({"Sample": 6}).text
    )


def test_an_encoding_and_a_sheet_can_be_named(ada):
    study = ada.create()
    ada.upload("ru.csv", "text\nПривет мир\n".encode("cp1251"))
    assert "is not an encoding" in ada.press("Read again", {"Encoding": "russian"}).text
    ada.press("Read again", {"Encoding": "cp1251"}).run_import()
    assert contents(study)[0][2] == {"text": "Привет мир"}
    sheets = {title: [["id", "text"], ["1", f"On {title}"]] for title in ("train", "test")}
    assert "Several sheets" in ada.upload("a.xlsx", workbook(**sheets)).text
    ada.press("Read again", {"Sheet": "test"}).run_import()
    assert contents(study)[0][2] == {"text": "On test"}


def test_labels_need_a_meaning_for_each_value_and_stay_hidden(ada):
    study = ada.create()
    ada.upload(
        "a.csv", "id,text,class\na,A text,0\nb,B text,1\nc,C text,2\nd,D text,\ne,E t,SECRET"
    )
    ada.press("Import", {"Add a column of labels": "class"})
    assert "Nothing was imported yet" in ada.text
    assert ada.value("“0” means") == ""  # though 0 is a value of the outcome
    meanings = {"0": "Yes", "1": "Yes", "2": "No", "SECRET": "No label"}
    ada.run_import({f"“{cell}” means": meaning for cell, meaning in meanings.items()})
    assert imported_values(study) == {"a": {"toxic": 1}, "b": {"toxic": 1}, "c": {"toxic": 0}}
    ada.visit(study).press("Open to annotators")
    person = Person(study).start()
    while person.main.form:
        assert "SECRET" not in person.html
        person.answer(toxic="no")


def test_plain_labels_are_understood_and_cannot_be_shown(ada):
    study = ada.create()
    ada.upload("a.csv", "id,text,gold\na,A text,yes\nb,B text,No")
    ada.press("Update the form", {"Add a column of labels": "gold"})
    assert "annotators can't be shown it" in ada.run_import({"field-text": "gold"}).text
    ada.run_import({"field-text": "text"})
    assert imported_values(study) == {"a": {"toxic": 1}, "b": {"toxic": 0}}


def test_threads_become_one_task_a_comment(ada):
    study = ada.create(rubric="reply-reaction")
    rows = [row | {"comment": "Same words."} | {"topic": "Same"} for row in threads(3)]
    ada.upload("threads.jsonl", "\n".join(map(json.dumps, rows)))
    assert "8 items in 2 tasks" in ada.run_import({"Sample": 2, "field-topic": ""}).text
    key, _, fields, _ = contents(study)[0]
    assert key.endswith("r0")
    assert set(fields) == {"comment", "reply"}


def test_a_column_can_name_the_task(ada):
    study = ada.create()
    ada.upload("a.csv", "text,page\na a,x\nb b,y\nc c,x").run_import({"Task": "page"})
    tasks = {key: task for key, task, _, _ in contents(study)}
    assert tasks["1"] == tasks["3"] != tasks["2"]


def test_items_stay_once_the_study_opens_even_during_an_import(ada, rubricate):
    study = ada.create()
    ada.upload("a.csv", numbered(2)).run_import().upload("b.csv", numbered(5)).press("Import")
    rubricate("study", "open", study.slug)
    run_jobs()
    assert len(contents(study)) == Item.objects.count() == 2
    assert "Labelling has begun" in ada.visit(study, "import/").text
