"""The job in which a classifier labels a study's items."""

import json
import time
from collections.abc import Sequence
from itertools import islice

from django.db import transaction

from annotation.bulk import insert_labels
from annotation.models import LabelSet, Rater
from jobs.models import Job
from tabular.errors import InputError
from training import classifiers, deciding, texts
from training.models import Classifier

CHUNK = 2000  # items that are sorted by length, and stored, together
STEP_SECONDS = 120  # then other jobs get a turn, and the model is loaded again


def work(classifier: Classifier, job: Job) -> bool:
    """A trained model passes over the texts that it was trained on. With no label there, no
    report can judge it on them, whatever people label later."""
    dataset, ends = classifier.dataset, time.monotonic() + STEP_SECONDS
    first = dataset.items.order_by("pk").values_list("pk", flat=True)[classifier.n_done :].first()
    if first is None:
        return True
    job.progress(classifier.n_done, dataset.n_items)
    decide = deciding.load(classifier, lambda: job.progress(job.done, job.total))
    seen = texts.unpack(classifier.trained.seen) if classifier.trained else set()
    waiting = texts.read(dataset, classifier.fields, after=first - 1)
    while chunk := list(islice(waiting, CHUNK)):
        filled = [(item, text) for item, text in chunk if text]
        new = {item: text for item, text in filled if texts.fingerprint(text) not in seen}
        decisions = decide(list(new.values())) if new else []
        classifier.n_empty += len(chunk) - len(filled)
        classifier.n_seen += len(filled) - len(new)
        classifier.n_labelled += len(new)
        _store(classifier, job, list(new), decisions)
        if time.monotonic() > ends:
            break
    return classifier.n_done >= dataset.n_items


@transaction.atomic
def _store(
    classifier: Classifier, job: Job, items: Sequence[int], decisions: deciding.Decisions
) -> None:
    study = classifier.study
    study.lock()
    job.progress(classifier.n_done, classifier.dataset.n_items)
    if study.dataset_id != classifier.dataset_id:
        raise InputError("The study's items were replaced meanwhile.")
    if items:
        rows = [
            (item, json.dumps({classifier.outcome: value}), f'{{"probability": {chance:.2f}}}')
            for item, (value, chance) in zip(items, decisions, strict=True)
        ]
        insert_labels(_rater(classifier), ["item_id", "values", "detail"], rows)
        study.touch()
    classifier.save(update_fields=["label_set", "n_labelled", "n_seen", "n_empty"])


def _rater(classifier: Classifier) -> Rater:
    """Made with its first labels, so that a model that never loads is in no report."""
    if classifier.label_set:
        return classifier.label_set.raters.get()
    study, trained = classifier.study, classifier.trained
    values = trained.values if trained else classifier.mapping.values()
    classifier.label_set = LabelSet.objects.create(
        kind=LabelSet.Kind.MODEL,
        name=classifier.name,
        study=study,
        arm=classifiers.arm_for(study, classifier.outcome, values),
        outcome=classifier.outcome,
    )
    simulated = bool(trained and trained.simulated)
    return classifier.label_set.raters.create(name=classifier.name, simulated=simulated)
