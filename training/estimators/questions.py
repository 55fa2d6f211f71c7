"""Estimates for a message that a researcher types. Jobs make them, so no page loads a model."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.models import Study
from criteria.spans import check_text
from jobs import control
from jobs.models import Job
from reception.studies import message_field
from tabular.errors import InputError, did_you_mean
from training.estimators.plans import ROLES
from training.models import Estimate, Estimator

QUICK, SLOW = "estimate_message", "estimate_message_with_model"
MAX_LENGTH = 10_000
LABELS = {-1: "negative", 0: "neutral", 1: "positive", None: "unlabelled"}
KEPT_FOR = timedelta(days=1)


def ask(
    study: Study, estimators: Sequence[Estimator], fields: Mapping[str, str], *, here: bool = False
) -> str:
    """Returns the question's token. `here` waits, and needs no worker."""
    typed, question = _checked(study, fields), secrets.token_hex(8)
    if not estimators:
        raise InputError("Choose an estimator that has finished its training.")
    if unready := [each for each in estimators if not each.ready]:
        raise InputError(f"“{unready[0]}” has not finished its training.")
    with transaction.atomic():
        made = [each.estimates.create(question=question, fields=typed) for each in estimators]
        for estimate in () if here else made:
            control.start(_kind(estimate.estimator), estimate.subject, estimate=estimate.pk)
    for estimate in made if here else ():
        try:
            control.run_here(_kind(estimate.estimator), estimate.subject, estimate=estimate.pk)
        except InputError as error:  # the others may still answer
            Estimate.objects.filter(pk=estimate.pk).update(failure=str(error))
    return question


def answers(study: Study, question: str) -> list[tuple[Estimate, Job | None]]:
    """Each with its job, until it has finished. One whose job failed has that as its failure."""
    rows = _typed().filter(estimator__study=study, question=question).order_by("estimator")
    rows = rows.select_related("estimator__study", "estimator__instrument")
    found = Job.objects.filter(subject__in=[each.subject for each in rows.all()])
    jobs = control.latest_of_each(found)
    paired = [(each, jobs.get(each.subject)) for each in rows]
    for estimate, job in paired:
        if not estimate.finished and not (job and job.active):
            estimate.failure = (job and job.message) or "It was stopped."
    return [(estimate, None if estimate.finished else job) for estimate, job in paired]


def summarise(estimate: Estimate) -> dict[str, Any]:
    estimator = estimate.estimator
    replies = [r | {"label": LABELS[r["sentiment"]]} for r in estimate.replies or ()]
    return {
        "estimator": estimator.name,
        "ponos": estimate.value,
        "failure": estimate.failure,
        "simulated": bool(estimator.split and estimator.split.simulated),
        "generated_replies": replies,
    }


def forget_old() -> None:
    old = _typed().filter(created_at__lt=timezone.now() - KEPT_FOR)
    if subjects := [each.subject for each in old.select_related("estimator__study")[:500]]:
        Job.objects.filter(subject__in=subjects).delete()
        old.delete()


def _typed() -> QuerySet[Estimate]:
    return Estimate.objects.filter(task=None)


def _kind(estimator: Estimator) -> str:
    """What loads no model need not wait behind a training."""
    by_classifier = estimator.instrument and hasattr(estimator.instrument, "classifier")
    return SLOW if estimator.method in ROLES or by_classifier else QUICK


def _checked(study: Study, fields: Mapping[str, str]) -> dict[str, str]:
    message = message_field(study)
    assert study.dataset is not None
    shared = study.dataset.shared_fields
    for name, text in fields.items():
        if name not in shared:
            raise InputError(f"A message has no field “{name}”. {did_you_mean(name, shared)}")
        if len(check_text(text)) > MAX_LENGTH:
            raise InputError(f"The {name} takes at most {MAX_LENGTH:,} characters.")
    if not fields.get(message, "").strip():
        raise InputError("Type the message.")
    return {name: fields.get(name, "").replace("\r\n", "\n").strip() for name in shared}
