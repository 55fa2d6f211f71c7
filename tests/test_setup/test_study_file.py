"""Study files, through `rubricate study` and uploaded in the browser."""

import json
from collections import Counter

import pytest

from annotation import rubrics
from annotation.loading import dump_study
from annotation.models import Dataset, Item, RubricVersion, Study
from tests.people import Person
from tests.test_setup.researcher import OWN_RUBRIC, contents, file, imported_values
from tests.workers import run_jobs

ITEMS = "key,tweet,class\n007,One text,0\n8,Two texts,2\n9,Three texts,1\n"
STUDY = """\
name: tweets
items: {file: items.csv, fields: {text: tweet}, id: key}
arms:
  - {name: plain, rubric: toxicity-plain}
  - {name: own, rubric: own.yaml}
imported_labels:
  - {name: original, column: class, outcome: toxic, map: {0: 1, 1: 1, 2: 0}}
"""


@pytest.fixture
def create(rubricate, tmp_path):
    (tmp_path / "items.csv").write_text(ITEMS)
    (tmp_path / "own.yaml").write_text(OWN_RUBRIC)

    def run(text, *options):
        (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
        return rubricate("study", "create", tmp_path / "study.yaml", *options)

    return run


def upload(ada, text, files):
    others = [file(name, content) for name, content in files.items()]
    entries = {"study_file": file("study.yaml", text), "files": others}
    ada.open("/studies/new/").press("Upload and create", entries)
    run_jobs()
    return ada


def test_create_list_pause_and_close(create, rubricate):
    made = json.loads(create(STUDY, "--open", "--json").stdout)
    study = Study.objects.get(slug=made["study"])
    assert made["entry_path"] == study.entry_path
    assert Person(study).start().texts
    assert imported_values(study) == {"007": {"toxic": 1}, "8": {"toxic": 0}, "9": {"toxic": 1}}
    assert "already have a study" in create(STUDY).stderr
    assert "paused" in rubricate("study", "pause", "tweets").stdout
    assert "Did you mean “tweets”?" in rubricate("study", "close", "twets").stderr
    rubricate("study", "close", "tweets")
    assert "can't be paused" in rubricate("study", "pause", "tweets").stderr
    [listed] = json.loads(rubricate("study", "list", "--json").stdout)
    assert (listed["state"], listed["items"]) == ("closed", 3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("arms:", "amrs:", "study.yaml: Line 3, column 1"),
        ("items.csv", "gone.csv", "gone.csv: No such file"),
        ("items.csv", "~nobody-has-this-name/a.csv", "a.csv: No such file"),
        ("text: tweet", "text: twet", "Did you mean “tweet”?"),
        ("text: tweet", "txt: tweet", "Did you mean “text”?"),
        ("own.yaml", "toxicity-plane", "Did you mean “toxicity-plain”?"),
        ("name: own", "name: Plain", "can't both be named"),
        (", 2: 0", "", "items.csv, row 3, “class”: “2” is not in the map"),
        ("2: 0", "2: 5", "“5” is not a value of toxic"),
        ("id: key", "id: key, sample: 0", "greater than or equal to 1"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(create, old, new, message):
    result = create(STUDY.replace(old, new))
    assert result.exit_code == 1
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert not any(model.objects.exists() for model in (Study, Dataset, Item, RubricVersion))


def test_names_and_labels_as_people_save_them(create, tmp_path):
    (tmp_path / "items.csv").write_text("key,tweet,class\na,A,0E+00\nb,B,2.0\nc,C, 1.00")
    create(STUDY.replace("name: tweets", "name: Art\xa0👨\u200d🎨"))
    study = Study.objects.get(name="Art 👨\u200d🎨")
    assert imported_values(study) == {"a": {"toxic": 1}, "b": {"toxic": 0}, "c": {"toxic": 1}}


def test_a_study_that_cannot_open_takes_its_items_with_it(create, tmp_path):
    rubric = "name: notes\nquestions: [{name: note, type: text, prompt: Why?}]"
    (tmp_path / "own.yaml").write_text(rubric)
    assert "An attention check needs" in create(STUDY + "attention_checks: 1").stderr
    assert not any(model.objects.exists() for model in (Study, Dataset, Item, RubricVersion))


def test_an_uploaded_study_file_makes_the_same_study(ada, create):
    create(STUDY.replace("tweets", "typed"))
    text = STUDY.replace("items.csv", "data/items.csv").replace("own.yaml", r"C:\work\own.yaml")
    upload(ada, text, {"items.csv": ITEMS, "own.yaml": OWN_RUBRIC})
    typed, uploaded = Study.objects.order_by("pk")
    assert contents(uploaded) == contents(typed)
    assert dump_study(uploaded) == dump_study(typed).replace("typed", "tweets")


@pytest.mark.parametrize("name", ["items.csv", "own.yaml"])
@pytest.mark.parametrize("start", ["{folder}/", "../../../../../../../..{folder}/", "", "~/"])
def test_an_uploaded_study_file_reads_nothing_on_the_server(
    ada, create, tmp_path, monkeypatch, name, start
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    files = {"items.csv": ITEMS, "own.yaml": OWN_RUBRIC}
    del files[name]
    upload(ada, STUDY.replace(name, start.format(folder=tmp_path) + name), files)
    assert f"names “{name}”, which was not uploaded" in ada.text
    assert not Study.objects.exists()


def test_a_failed_import_from_a_study_file_can_be_corrected_in_the_form(ada):
    text = STUDY.replace(", 2: 0", "").replace("class", "Class").replace("id: key", "id: KEY")
    upload(ada, text, {"items.csv": ITEMS, "own.yaml": OWN_RUBRIC})
    assert "“2” is not in the map" in ada.open(ada.path).text
    ada.run_import({"“2” means": "No"})
    assert imported_values(Study.objects.get())["007"] == {"toxic": 1}


def test_a_study_made_in_the_browser_is_made_again_from_its_file(ada, create, tmp_path):
    own = rubrics.register(ada.user, OWN_RUBRIC)
    study = ada.create(**{"arm2-rubric": own.pk})
    ada.upload("items.csv", ITEMS).press("Update the form", {"Add a column of labels": "class"})
    meanings = {"“0” means": "Yes", "“1” means": "No label", "“2” means": "No"}
    ada.run_import({"Sample": 2, "Seed": 5, **meanings})
    ada.visit(study, "settings/").press("Save the settings", {"Closing": "Bye:\r\n\r\n- now"})
    for link in ada.main.select("a[href$='/download/']"):
        (tmp_path / link.text).write_bytes(ada.client.get(link["href"]).content)
    text = ada.client.get(ada.main.find("a", string="Download the study file")["href"]).text
    assert create(text.replace("Tweets", "Again")).exit_code == 0
    again = Study.objects.get(name="Again")
    assert contents(again) == contents(study)
    assert imported_values(again) == imported_values(study)
    assert dump_study(again) == text.replace("Tweets", "Again")


def test_davidson_tweets(ada, create, real_data):
    path = real_data / "davidson2017/labeled_data.csv"
    text = STUDY.replace("items.csv", str(path)).replace("id: key", "sample: 400, seed: 1")
    text = text.replace("own.yaml", "toxicity-criteria")
    text += "tasks_per_participant: 40\nattention_checks: 2\nrepeats: 2\npractice: 3\n"
    assert json.loads(create(text, "--open", "--json").stdout)["items"] == 400
    typed = Study.objects.get()
    labels = imported_values(typed)
    for key, _, _, hidden in contents(typed):
        assert labels[key] == {"toxic": int(hidden["class"] != "2")}
    clicked = ada.create("Clicked")
    ada.upload(path.name, path.read_bytes()).run_import({"Sample": 400, "Seed": 1})
    assert "drawn from 24,783 rows" in ada.text
    assert contents(clicked) == contents(typed)


def test_the_output_of_rubricate_threads(ada, rubricate, real_data):
    folder = real_data / "reddit/pics_funny"
    output = rubricate("threads", folder / "comments.csv", "--posts", folder / "posts.csv").stdout
    study = ada.create(rubric="reply-reaction")
    assert "in 416 tasks" in ada.upload("threads.jsonl", output).run_import().text
    replies = [r for line in output.split("\n")[:-1] for r in json.loads(line)["replies"]]
    items = contents(study)
    assert {key: f["reply"] for key, _, f, _ in items} == {r["id"]: r["reply"] for r in replies}
    assert set(Counter(task for _, task, _, _ in items).values()) == {4, 5, 6, 7}
