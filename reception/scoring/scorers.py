"""What all scorers share: being added, run, stored and removed."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from annotation import sql
from annotation.models import Study
from jobs import control
from jobs.models import Job
from reception.models import Score, Scorer
from tabular.errors import InputError, pick

MOST = 20

# The score and then each category's, or else why there are none.
Result = Sequence[float] | str


def scorers_of(study: Study) -> QuerySet[Scorer]:
    """Those of its present items."""
    return study.scorers.filter(dataset=study.dataset_id or 0).defer("pending")


def usable(study: Study) -> QuerySet[Scorer]:
    """An import counts once all of it is stored."""
    return scorers_of(study).filter(pending=None, n_scored__gt=0)


def stamp(study: Study) -> str:
    """Scores change no label, so they leave the study's own stamp alone."""
    counts = tuple(usable(study).values_list("pk", "n_scored", "n_failed"))
    return f"{study.stamp()}.{hash(counts):x}"


def find(study: Study, name: str) -> Scorer:
    by_name = {scorer.name: scorer for scorer in scorers_of(study)}
    return pick(name, by_name, "There is no scorer")


@transaction.atomic
def add(study: Study, name: str, **fields: Any) -> Scorer:
    dataset = study.dataset_id
    study.lock()
    if not (name.strip() and name.isprintable() and len(name) <= 200):
        raise InputError("A scorer's name takes 1 to 200 printable characters.")
    if scorers_of(study).filter(name=name).exists():
        raise InputError(f"There is a scorer “{name}” already. Remove it, or give another name.")
    if scorers_of(study).count() >= MOST:
        raise InputError(f"A study takes at most {MOST} scorers.")
    return study.scorers.create(dataset_id=dataset or 0, name=name, **fields)


def run(scorer: Scorer, *, here: bool = False) -> Job:
    """Score what is missing, and try again what failed. `here` waits, and needs no worker."""
    with transaction.atomic():
        scorer.study.lock()
        job = job_of(scorer)
        if not (job and job.active):
            scorer.scores.filter(numbers=None).delete()
            Scorer.objects.filter(pk=scorer.pk).update(cursor=0, n_failed=0)
        if not here:
            return control.start(scorer.kind, scorer.subject, scorer=scorer.pk)
    return control.run_here(scorer.kind, scorer.subject, scorer=scorer.pk)


def job_of(scorer: Scorer) -> Job | None:
    return control.latest(scorer.kind, scorer.subject)


def stop(scorer: Scorer) -> None:
    control.cancel_latest(scorer.kind, scorer.subject)


@transaction.atomic
def remove(scorer: Scorer) -> None:
    stop(scorer)
    Job.objects.filter(subject=scorer.subject).delete()
    scorer.delete()


def waiting(scorer: Scorer, most: int) -> list[int]:
    """The next tasks that have neither a score nor a failure."""
    done = Exists(scorer.scores.filter(task=OuterRef("task")))
    rest = scorer.dataset.items.filter(~done, task__gte=scorer.cursor)
    return list(rest.order_by("task").values_list("task", flat=True).distinct()[:most])


@transaction.atomic
def store(scorer: Scorer, job: Job, results: Mapping[int, Result]) -> None:
    """By task. Nothing is stored unless this worker still holds the job."""
    n_failed = sum(isinstance(result, str) for result in results.values())
    job.progress(scorer.n_scored + scorer.n_failed + len(results), scorer.dataset.n_tasks)
    rows = [
        (scorer.pk, task, None, result)
        if isinstance(result, str)
        else (scorer.pk, task, struct.pack(f"<{len(result)}d", *result), "")
        for task, result in results.items()
    ]
    sql.insert_many(Score, ["scorer_id", "task", "numbers", "failure"], rows)
    Scorer.objects.filter(pk=scorer.pk).update(
        state=scorer.state,
        cursor=max(results, default=scorer.cursor - 1) + 1,
        n_scored=F("n_scored") + len(results) - n_failed,
        n_failed=F("n_failed") + n_failed,
    )
