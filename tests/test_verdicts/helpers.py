import random

from annotation.ballots import find_ballot
from reports.gold import seal_gold
from tests.factories import StudyFactory, texts
from tests.test_reports.helpers import give, model_set

PAGES = ["models", "ranking", "model-errors", "alt-test", "prevalence", "disputed"]


def model(study, name, *repeats, arm=None, refused=(), **options):
    """A model's values for the items in the file's order, less those that it `refused`."""
    label_set = model_set(study, arm, name)
    for n, values in enumerate(repeats):
        kept = [None if row in refused else value for row, value in enumerate(values)]
        give(study, f"{name} #{n}", kept, label_set=label_set, **options)
        blank = [{} if row in refused else None for row in range(len(values))]
        give(study, f"{name} #{n}", blank, label_set=label_set, status="refused")
    return label_set


def noisy(truths, accuracy, seed):
    rng = random.Random(seed)
    return [truth if rng.random() < accuracy else 1 - truth for truth in truths]


def labelled_study(n_items=60, n_people=4, accuracy=0.8, **settings):
    """Every third item is toxic. Returns the study, the truths and each person's labels."""
    study = StudyFactory(rows=texts(n_items), **settings)
    truths = [int(n % 3 == 0) for n in range(n_items)]
    people = [noisy(truths, accuracy, n) for n in range(n_people)]
    for n, labels in enumerate(people):
        give(study, f"P{n}", labels)
    return study, truths, people


def seal(study, source=None):
    return seal_gold(find_ballot(study, source), study.owner, keep_ties=True)
