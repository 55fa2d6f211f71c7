import json
import random
import re
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps

from annotation import exclusion
from annotation.ballots import find_ballot
from annotation.models import Membership, Study
from annotation.ties import break_tie
from reception.scoring import importing, scorers
from tests.factories import StudyFactory, UserFactory, threads
from tests.test_gold.helpers import seal, vote
from tests.test_llm_autolabel.helpers import command, connect, start, worked
from tests.test_ponos.helpers import label
from tests.test_recruitment.helpers import Launched, make_study
from tests.test_reports.helpers import model_set
from training.models import Split

AWKWARD = ["007", "=1+1", "naïve 😀 \u2028", 'a "quote", a \\u0000\nand a line', "<b>x</b>"]


def ok(*arguments):
    result = command(*arguments)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def refusal(*arguments):
    result = command(*arguments)
    assert result.exit_code == 1, result.output
    return result.stderr.splitlines()[-1]


def export(study, path):
    ok("archive", "export", study.slug, "--output", path)
    return path


def bring(path, *options, owner=None):
    """Import it for a new researcher."""
    owner = owner or UserFactory()
    made = json.loads(ok("archive", "import", path, "--owner", owner, "--json", *options))
    study = Study.objects.get(slug=made["study"])
    study.owner, study.notes = owner, " ".join(made["notes"])
    return study


def members(path):
    with ZipFile(path) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def rows_in(path, table):
    return [json.loads(line) for line in members(path)[f"tables/{table}.jsonl"].splitlines()]


def repack(path, changes):
    """A member that is changed to None goes."""
    content = members(path) | changes
    with ZipFile(path, "w", ZIP_DEFLATED) as bundle:
        for name, data in content.items():
            if data is not None:
                bundle.writestr(name, data)
    return path


def edit(path, table, **values):
    """Change a table's last row or, for "manifest", the manifest."""
    if table == "manifest":
        manifest = json.loads(members(path)["manifest.json"])
        return repack(path, {"manifest.json": json.dumps(manifest | values)})
    rows = rows_in(path, table)
    rows[-1] |= values
    return repack(path, {f"tables/{table}.jsonl": "".join(json.dumps(r) + "\n" for r in rows)})


def census():
    """How many rows each table has, but for what the sweep adds."""
    models = (model for model in apps.get_models() if model.__name__ not in ("Job", "Report"))
    return {model._meta.label: model._base_manager.count() for model in models}


def results(run, slug, folder):
    """A study's exports and reports. `run` runs a command on its installation."""
    found = {}
    for table in ("items", "labels", "gold"):
        options = ["--all"] * (table != "gold")
        run("export", slug, table, "--output", str(folder / "out.jsonl"), *options)
        found[table] = [json.loads(line) for line in (folder / "out.jsonl").open()]
    # A rater's number is the installation's own. Their name stands beside it.
    found["paper"] = json.loads(
        re.sub(r'"rater": \d+', '"rater": 0', run("report", slug, "--json"))
    )
    found["datasheet"] = run("gold", "datasheet", slug)
    return found


def crowd_study(prolific, standin, folder):
    """Generated and scripted: two arms on Prolific, with something of everything."""
    rng = random.Random(1)
    rows = [
        {
            "id": AWKWARD[n] if n < 3 else f"t{n}",
            "text": f"{'You fool' if n % 2 else 'Good day'}, number {n}. {AWKWARD[n % 5]}",
            "class": str(n % 2),
        }
        for n in range(70)
    ]
    study = make_study(
        name="Simulated crowd",
        owner=UserFactory(username="first-owner"),
        rows=rows,
        rubrics={"a": "toxicity-plain", "b": "toxicity-plain"},
        imported_labels=[{"name": "original", "column": "class", "outcome": "toxic"}],
        labels_per_item=4,
        attention_checks=1,
        repeats=1,
    )
    launched = Launched(prolific, study)
    people = [launched.completed(minutes=20) for _ in range(3)]
    launched.approve_all().post("prepare").confirm(action="pay")
    exclusion.exclude(people[0].participant, "Scripted")
    launched.arrive().start()

    arm = study.arms.first()
    votes = [[1, 1, 0, 0]] + [
        [int(rng.random() < 0.2 + n % 2 * 0.6) for _ in range(3)] for n in range(9)
    ]
    arm.label_set.labels.filter(item__row=1).update(status="surplus")
    vote(study, [[None] * 10 + row for row in votes])
    judge = UserFactory(username="adjudicator")
    Membership.objects.create(study=study, user=judge, role="adjudicator")
    ballot, tied = find_ballot(study, "a"), study.items().get(row=1).pk
    break_tie(ballot, tied, judge, {"toxic": "yes"})
    seal(study, "--from", "a", "--keep-ties")

    worked(start(study, connect(standin), limit=6))
    lines = "".join(f"t{n},{rater},{n % 2}\n" for n in range(3, 9) for rater in "xy")
    (folder / "extra.csv").write_text(f"item,rater,label\n{lines}")
    ok("labels", "import", study.slug, folder / "extra.csv", "--outcome", "toxic")
    training = ("--labels", "original", "--outcome", "toxic", "--base-model", "tfidf")
    ok("train", study.slug, *training, "--keep", 4)
    return study


def thread_study():
    """Generated and scripted: threads, with a score for each."""
    rows = [row | {"toxicity": n / 10} for n, row in enumerate(threads(6))]
    study = StudyFactory(name="Simulated threads", rows=rows, rubrics={"a": "reply-reaction"})
    [scorer] = importing.from_items(study, ["toxicity"])
    scorers.run(scorer, here=True)
    label(study, "m", "-0+-" * 6, label_set=(labels := model_set(study)))
    own = {"study": study, "dataset": study.dataset}
    sides = {"training": [[0, 0, 0.5]], "held_out": [[1, 1, 0.5]], "counts": {}, "mean": 0.5}
    split = Split.objects.create(**own, **sides, seed=1, simulated=True, outcome="sentiment")
    estimator = split.estimators.create(**own, name="e", method="tfidf", plan={}, labels=labels)
    estimator.estimates.create(task=1, value=0.25)
    return study
