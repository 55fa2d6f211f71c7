"""Keeping stored reports close behind the labels."""

import time
from datetime import timedelta

from django.db import transaction
from django.db.models import CharField, Exists, OuterRef, Q, Subquery, Sum, Value
from django.db.models.functions import Concat
from django.utils import timezone

from annotation.models import Arm, Study
from jobs import control
from jobs.models import ACTIVE, Job
from reports.ask import Ask, key_of
from reports.building import build
from reports.models import Report
from reports.pages import PAGES

KIND = "compute_report"

# A report rests for this many times as long as it took, so a busy study costs 5% of one worker.
REST_FACTOR = 19
REST_AFTER_FAILURE = timedelta(minutes=5)
KEPT_FOR_A_STUDY = 50
FIRST_PAGE = key_of("agreement", {}, [])


def subject_of(ask: Ask) -> str:
    return f"{ask.study.subject}:{ask.key}"


def start(ask: Ask) -> Job:
    params = {"page": ask.page.slug, "query": ask.query, "peers": [p.pk for p in ask.peers]}
    return control.start(KIND, subject_of(ask), study=ask.study.pk, **params)


def start_where_due() -> None:
    """Each study's agreement follows its labels unasked. Other reports wait for a reader."""
    arms = Arm.objects.filter(study=OuterRef("pk")).values("study").annotate(sum=Sum("changes"))
    subject = Concat(
        Value("study:"), OuterRef("pk"), Value(f":{FIRST_PAGE}"), output_field=CharField()
    )
    settled = Q(tried_stamp=OuterRef("now")) | Q(rest_until__gt=timezone.now())
    due = (
        Study.objects.live()
        .filter(dataset__isnull=False)
        .alias(arm_changes=Subquery(arms.values("sum")))
        # Study.stamp(), for all of them in one query.
        .alias(now=Concat("changes", Value("."), "arm_changes", output_field=CharField()))
        .filter(arm_changes__isnull=False)
        .exclude(Exists(Report.objects.filter(settled, study=OuterRef("pk"), key=FIRST_PAGE)))
        .exclude(Exists(Job.objects.filter(kind=KIND, subject=subject, state__in=ACTIVE)))
    )
    for study in due.only("pk"):
        start(Ask(study, PAGES["agreement"]))


def run(job: Job) -> None:
    params, studies = job.params, Study.objects.live()
    study = studies.filter(pk=params["study"]).first()
    peers = list(studies.filter(pk__in=params["peers"]).order_by("pk"))
    if study is None:
        return
    ask = Ask(study, PAGES[params["page"]], params["query"], peers, progress=job.progress)
    with transaction.atomic():
        job.progress(0, 0)
        # Noted as a failure until it succeeds, so that not even a killed worker starts a loop.
        attempt = {"tried_stamp": ask.stamp(), "rest_until": timezone.now() + REST_AFTER_FAILURE}
        Report.objects.update_or_create(study=study, key=ask.key, defaults=attempt)
    compute(ask)


def compute(ask: Ask) -> Report:
    # Before the labels: one that arrives while they are read then leaves the report stale.
    stamp, computed_at, began = ask.stamp(), timezone.now(), time.monotonic()
    document = build(ask).as_json()
    rest = timedelta(seconds=REST_FACTOR * (time.monotonic() - began))
    values = {
        "document": document,
        "stamp": stamp,
        "tried_stamp": stamp,
        "computed_at": computed_at,
        "rest_until": timezone.now() + rest,
    }
    with transaction.atomic():
        ask.progress(0, 0)
        report, _ = Report.objects.update_or_create(study=ask.study, key=ask.key, defaults=values)
        _prune(ask)
    return report


def _prune(ask: Ask) -> None:
    """Forget the study's oldest reports, and the ended jobs of those and of this one."""
    others = ask.study.reports.exclude(key__in=[FIRST_PAGE, ask.key]).order_by("-rest_until")
    old = list(others.values_list("key", flat=True)[KEPT_FOR_A_STUDY:])
    others.filter(key__in=old).delete()
    subjects = [f"{ask.study.subject}:{key}" for key in (ask.key, *old)]
    Job.objects.filter(kind=KIND, subject__in=subjects).exclude(state__in=ACTIVE).delete()
