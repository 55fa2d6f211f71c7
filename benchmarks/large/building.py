"""Building a study of any size that has something for every page to show."""

import json
import random
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from accounts.models import User
from annotation import exclusion, studies
from annotation.ballots import find_ballot
from annotation.labelimport.importing import import_file
from annotation.labelimport.spec import LabelsSpec
from annotation.loading import load_study
from annotation.models import Study
from benchmarks.large import crowd
from reports.gold import seal_gold
from tabular.read import read_table

MAIN_ARM = "with-criteria"
LABELS_AN_ITEM = 3
WORDS = "the you a is never what this that why so really people think just know good bad".split()  # noqa: SIM905


def texts_in(data: Path | None) -> list[str]:
    """The tweets of Davidson et al. (2017), or strings of words that are about as long."""
    if data:
        return read_table(data / "davidson2017" / "labeled_data.csv").frame["tweet"].to_list()
    rng = random.Random(1)
    return [" ".join(rng.choices(WORDS, k=rng.randint(5, 30))) for _ in range(25_000)]


def write_study(
    folder: Path, name: str, n_items: int, texts: Sequence[str], **more: object
) -> Path:
    """A study file, and beside it NAME.csv with its items. The texts repeat as often as needed."""
    number = pl.int_range(n_items, eager=True)
    text = pl.Series(texts).gather(number % len(texts))
    pl.DataFrame({"id": number, "text": text}).write_csv(folder / f"{name}.csv")
    arms = [{"name": MAIN_ARM, "rubric": "toxicity-criteria"}]
    spec = {"name": name, "items": {"file": f"{name}.csv"}, "arms": arms, **more}
    (path := folder / f"{name}.yaml").write_text(json.dumps(spec))
    return path


def write_labels(path: Path, n_labels: int, n_raters: int) -> Path:
    """Simulated answers to the aggression table, three an item."""
    number, rng = pl.int_range(n_labels, eager=True), random.Random(1)
    rows = ["noun_phrase", "verb_phrase", "irony", "imperative", "controversial_content"]
    ticks = pl.Series([json.dumps(rng.sample(rows, rng.randrange(3))) for _ in range(100)])
    item = number // LABELS_AN_ITEM
    pattern = (item + (number.hash(1) % 5 == 0)) % len(ticks)
    rater = (item.hash(2) % n_raters).cast(pl.Int64) + number % LABELS_AN_ITEM
    columns = {
        "item": item,
        "rater": "simulated-" + (rater % n_raters).cast(pl.String),
        "direction": pl.Series(["internal", "external"]).gather(pattern % 2),
        "aggression": ticks.gather(pattern),
    }
    pl.DataFrame(columns).write_csv(path)
    return path


def build_study(
    folder: Path, name: str, owner: User, n_items: int, n_people: int, texts: Sequence[str]
) -> Study:
    """Its main arm is full and sealed. A second arm and an import cover a hundredth of it."""
    arms = {MAIN_ARM: "toxicity-criteria", "without-criteria": "toxicity-plain"}
    path = write_study(
        folder,
        name,
        n_items,
        texts,
        arms=[{"name": arm, "rubric": rubric} for arm, rubric in arms.items()],
        labels_per_item=LABELS_AN_ITEM,
        tasks_per_participant=LABELS_AN_ITEM * n_items // n_people,
        attention_checks=crowd.CHECKS,
        repeats=crowd.REPEATS,
        recruitment="prolific",
    )
    study = load_study(path, owner, is_demo=True)  # or simulated raters would not count
    studies.open_study(study)
    main, other = study.arms.all()
    few = max(n_items // 100, min(n_items, 100))
    crowd.fill(main, n_items, n_people)
    crowd.fill(other, few, max(n_people // 100, 2 * LABELS_AN_ITEM))
    exclusion.exclude(main.participants.earliest("pk"), "Answered at random")
    labels = write_labels(folder / "earlier.csv", LABELS_AN_ITEM * few, 2 * LABELS_AN_ITEM)
    [imported] = import_file(study, labels, LabelsSpec(arm=MAIN_ARM)).added
    imported.raters.update(simulated=True)
    seal_gold(find_ballot(study, MAIN_ARM), owner, keep_ties=True)
    return study
