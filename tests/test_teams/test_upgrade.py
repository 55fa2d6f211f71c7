"""A database with only the first release's migrations, filled by its own models."""

import json

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import Client

from annotation.models import Participant, Study
from criteria import rubric_source
from tests.people import Person
from tests.test_gold.helpers import command
from tests.test_teams.helpers import url

APPS = ["accounts", "jobs", "annotation", "reports", "recruitment", "llm_autolabel", "reception"]
RELEASED = [(app, "0001_initial") for app in APPS]


def migrate(targets=None):
    executor = MigrationExecutor(connection)
    executor.migrate(targets or executor.loader.graph.leaf_nodes())


@pytest.fixture
def released(transactional_db):
    migrate(RELEASED)
    yield MigrationExecutor(connection).loader.project_state(RELEASED).apps
    migrate()


def fill(apps):
    def make(model, /, **fields):
        app = "accounts" if model == "User" else "annotation"
        return apps.get_model(app, model).objects.create(**fields)

    users = [make("User", username=name, password="!") for name in ("researcher", "second")]
    source = rubric_source("toxicity-plain")
    rubric = make("RubricVersion", owner=users[0], name="toxicity-plain", number=1, source=source)
    dataset = make(
        "Dataset",
        spec={"items": {"file": "items.csv"}},
        fields=["text"],
        shared_fields=[],
        hidden_columns=[],
        **dict.fromkeys(["n_rows", "n_items", "n_tasks"], 2),
    )
    study = make(
        "Study",
        name="Pilot",
        slug="pilot",
        state="open",
        dataset=dataset,
        labels_per_item=1,
        minutes_per_task=30,
        recruitment="link",
        consent="Agree.",
        closing="Thanks.",
        **dict.fromkeys(["attention_checks", "repeats", "practice"], 0),
    )
    for user in users:
        make("Membership", study=study, user=user)
    people = make("LabelSet", kind="people", name="plain", study=study)
    people.arm = arm = make(
        "Arm", study=study, name="plain", rubric=rubric, label_set=people, next_task=1
    )
    people.save()
    items = [
        make(
            "Item",
            dataset=dataset,
            key=f"00{n}",
            row=n + 1,
            task=n,
            fields={"text": f"Tëxt {n}"},
            hidden={},
        )
        for n in range(2)
    ]
    rater = make("Rater", label_set=people, name="P001")
    counts = {"tasks_done": 1, "pages_done": 1, "pages_wanted": 2, "practice_pages": 0, "step": 1}
    person = make(
        "Participant", arm=arm, rater=rater, key="a" * 32, briefed=True, plan=[], **counts
    )
    make("Quota", arm=arm, task=0, target=1, taken=1)
    make(
        "Assignment",
        participant=person,
        arm=arm,
        step=1,
        kind="task",
        task=0,
        state="done",
        revision=1,
    )
    given = {"answers": {"toxic": "yes"}, "values": {"toxic": 1}, "sequence": 1}
    make("Label", label_set=people, rater=rater, item=items[0], rubric=rubric, **given)


def contents(apps):
    models = [model for model in apps.get_models() if model._meta.app_label in APPS]
    return {model._meta.label: list(model.objects.order_by("pk").values()) for model in models}


def test_a_released_database_migrates_whole_and_goes_on(released, tmp_path):
    fill(released)
    before = contents(released)
    migrate()
    assert contents(released) == before

    study = Study.objects.get()
    assert set(study.memberships.values_list("role", "user__is_guest")) == {("owner", False)}
    client = Client()
    client.get(command("researcher", "link", "second").stdout.strip())
    assert client.get(url("study-log", study)).status_code == 200
    person = Person(study).open(f"{study.entry_path}resume/{'a' * 32}/")
    assert person.work() == ["Tëxt 1"]
    assert Participant.objects.get().tasks_done == 2
    command("export", "pilot", "labels", "--output", tmp_path / "labels.jsonl")
    rows = map(json.loads, (tmp_path / "labels.jsonl").read_text().splitlines())
    assert [(row["item"], row["rater"]) for row in rows] == [("000", "P001"), ("001", "P001")]
