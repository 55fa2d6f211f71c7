"""Keeping each study's report close behind its labels."""

import time
from datetime import timedelta

from django.db import transaction
from django.db.models import CharField, Exists, F, OuterRef, Q, Subquery, Sum, Value
from django.db.models.functions import Concat
from django.utils import timezone

from annotation.models import Arm, Study
from annotation.models.studies import StudyQuerySet
from jobs import control
from jobs.models import ACTIVE, Job
from reports.models import Report

KIND = "compute_agreement"

# A report rests for this many times as long as it took, so a busy study costs 5% of one worker.
REST_FACTOR = 19
REST_AFTER_FAILURE = timedelta(minutes=5)


def start(study: Study) -> Job:
    return control.start(KIND, study.subject, study=study.pk)


def start_where_due(studies: StudyQuerySet) -> None:
    """Start the job for those whose labels have changed since its last attempt."""
    arms = Arm.objects.filter(study=OuterRef("pk")).values("study").annotate(sum=Sum("changes"))
    subject = Concat(Value("study:"), OuterRef("pk"), output_field=CharField())
    due = (
        studies.live()
        .filter(dataset__isnull=False)
        .alias(arm_changes=Subquery(arms.values("sum")))
        # Study.stamp(), for all of them in one query.
        .alias(now=Concat("changes", Value("."), "arm_changes", output_field=CharField()))
        .filter(
            Q(report=None)
            | Q(~Q(report__tried_stamp=F("now")), report__rest_until__lte=timezone.now())
        )
        .filter(arm_changes__isnull=False)
        .exclude(Exists(Job.objects.filter(kind=KIND, subject=subject, state__in=ACTIVE)))
    )
    for study in due.only("pk"):
        start(study)


def recompute(job: Job) -> None:
    from reports.figures import compute_figures  # NumPy loads only where a report is computed

    study = Study.objects.live().filter(pk=job.params["study"]).first()
    if study is None:
        return
    # Before the labels: one that arrives while they are read then leaves the report stale.
    stamp, computed_at, began = study.stamp(), timezone.now(), time.monotonic()
    with transaction.atomic():
        job.progress(0, 0)
        # Noted as a failure until it succeeds, so that not even a killed worker starts a loop.
        attempt = {"tried_stamp": stamp, "rest_until": computed_at + REST_AFTER_FAILURE}
        Report.objects.update_or_create(study=study, defaults=attempt)
        Job.objects.filter(kind=KIND, subject=job.subject, pk__lt=job.pk).delete()
    figures = compute_figures(study)
    rest = timedelta(seconds=REST_FACTOR * (time.monotonic() - began))
    with transaction.atomic():
        job.progress(0, 0)
        Report.objects.filter(study=study).update(
            figures=figures, stamp=stamp, computed_at=computed_at, rest_until=timezone.now() + rest
        )
