"""The job that trains a model.

Its `results` are `classes` (each with `value`, `name` and its counts), `left_out`, `scores` of
`model`, `tfidf` and `majority`, `losses`, `held_out_losses`, `device` and `seconds`.
"""

import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from django.db import transaction

from annotation.models import Study
from criteria import Outcome, Value
from jobs.models import Job
from training import classifiers, extra, folders, texts
from training.distilling import tfidf
from training.distilling.examples import Examples, gather
from training.distilling.plan import Plan
from training.distilling.scoring import score
from training.distilling.starting import source_of
from training.models import TrainedModel

CURVE_POINTS = 60


def train(model: TrainedModel, job: Job) -> None:
    """One step: a worker that dies starts it again, with the same seed."""
    if model.results:
        return
    source, started = source_of(model), time.monotonic()
    examples = gather(model, source)
    classes = _classes(examples, source.outcomes[model.outcome])
    baseline = tfidf.train(
        [example.text for example in examples.training],
        [examples.classes.index(example.value) for example in examples.training],
    )
    commonest = max(range(len(classes)), key=lambda at: classes[at]["n_training"])
    predicted = {
        "tfidf": baseline.predict([example.text for example in examples.held_out]),
        "majority": [commonest] * len(examples.held_out),
    }
    results: dict[str, Any] = {"losses": [], "held_out_losses": [], "device": "cpu"}
    if model.is_tfidf:
        predicted["model"], save = predicted["tfidf"], partial(tfidf.save, baseline)
    else:
        extra.require()
        from training.distilling.encoder import fine_tune

        names = [each["name"] for each in classes]
        tuned = fine_tune(model.base_model, examples, names, Plan(**model.plan), job)
        predicted["model"], save = tuned.predicted, partial(tuned.save)
        results = {
            "losses": _smoothed(tuned.losses, Plan(**model.plan).epochs),
            "held_out_losses": tuned.held_out_losses,
            "device": tuned.network.model.device.type,
        }
    model.results = results | {
        "classes": classes,
        "n_training": len(examples.training),
        "n_held_out": len(examples.held_out),
        "left_out": examples.left_out,
        "scores": {
            who: score(examples.held_out, [examples.classes[at] for at in said])
            for who, said in predicted.items()
        },
        "seconds": round(time.monotonic() - started, 1),
    }
    model.simulated = source.counted().filter(rater__simulated=True).exists()
    model.seen = _seen(model, examples)
    try:
        with folders.writing(model.folder, job) as draft:
            save(draft)
        _publish(model, job)
    except BaseException:
        if not TrainedModel.objects.filter(pk=model.pk, results__isnull=False).exists():
            folders.remove(model.folder)
        raise


@transaction.atomic
def _publish(model: TrainedModel, job: Job) -> None:
    """It becomes a rater in its study, and in the one on which it is to be evaluated."""
    studies = Study.objects.live().filter(pk__in=[model.study_id, model.evaluate_on_id or 0])
    raters = [classifiers.add_trained(study, model) for study in studies.order_by("pk")]
    job.progress(job.total, job.total)
    model.save(update_fields=["results", "simulated", "seen"])
    for rater in raters:
        classifiers.run(rater)


def _seen(model: TrainedModel, examples: Examples) -> bytes:
    """What a teacher was trained on reaches its pupil through its labels."""
    seen = {example.fingerprint for example in examples.training}
    if teacher := TrainedModel.objects.filter(classifiers__label_set=model.source_id).first():
        seen |= texts.unpack(teacher.seen)
    return b"".join(sorted(seen))


def _classes(examples: Examples, outcome: Outcome) -> list[dict[str, Any]]:
    training = Counter(example.value for example in examples.training)
    held_out = Counter(example.value for example in examples.held_out)
    names: dict[Value, str] = {value: outcome.labels[value] for value in examples.classes}
    if len(set(names.values())) < len(names):
        names = {value: str(value) for value in names}
    return [
        {"value": value, "name": name, "n_training": training[value], "n_held_out": held_out[value]}
        for value, name in names.items()
    ]


def _smoothed(losses: Sequence[float], epochs: int) -> list[tuple[float, float]]:
    """Means of runs of steps, each at the epoch in the middle of its run."""
    size = -(-len(losses) // CURVE_POINTS)
    runs = [(start, losses[start : start + size]) for start in range(0, len(losses), size)]
    return [
        (epochs * (start + len(run) / 2) / len(losses), sum(run) / len(run)) for start, run in runs
    ]
