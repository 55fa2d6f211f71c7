"""Sealing a gold set together with its datasheet, as a job."""

from collections.abc import Callable
from typing import Any

from django.db import transaction

from accounts.models import User
from annotation import sealing
from annotation.ballots import Ballot, ballot_in
from annotation.logbook import Action, Actor, Via, record
from annotation.models import GoldSet, Study
from criteria.spans import check_text
from jobs import control
from jobs.models import ACTIVE, Job
from tabular.errors import InputError, did_you_mean

KIND = "seal_gold"
MAX_NOTE = 5000
Method = GoldSet.Method


def start_sealing(
    ballot: Ballot,
    user: User | None = None,
    *,
    method: str = Method.MAJORITY,
    keep_ties: bool = False,
    note: str = "",
    via: str = Via.PAGE,
    run: Callable[..., Job] = control.start,
) -> Job:
    """A study seals one set at a time. Asked for twice at once, it is one job."""
    note = check_text(note.replace("\r\n", "\n").strip())
    if len(note) > MAX_NOTE:
        raise InputError(f"The note has {len(note):,} characters. Use at most {MAX_NOTE:,}.")
    if method not in Method.values:
        raise InputError(f"There is no method “{method}”. {did_you_mean(method, Method.values)}")
    wanted = ballot.as_params() | {"method": method, "keep_ties": keep_ties, "note": note}
    subject = _subject(ballot.study)
    job = Job.objects.filter(kind=KIND, subject=subject, state__in=ACTIVE).first()
    if job is None or _asks_for(job, wanted):
        job = run(KIND, subject, user=user and user.pk, via=via, **wanted)
    if not _asks_for(job, wanted):
        raise InputError("Another gold set is being sealed. Try again when that is done.")
    return job


def seal_gold(ballot: Ballot, user: User | None = None, **choices: Any) -> GoldSet:
    """As `start_sealing`, but here and to the end."""
    job = start_sealing(ballot, user, via=Via.COMMAND, run=control.run_here, **choices)
    return sealing.find_gold(ballot.study, job.params["number"])


def latest_sealing(study: Study) -> Job | None:
    return control.latest(KIND, _subject(study))


def run(job: Job) -> None:
    """When it is done, the job's `number` is its gold set's."""
    from reports.datasheet_facts import gather

    params = job.params
    result = sealing.aggregate(ballot_in(params), params["method"])
    if not params["keep_ties"]:
        sealing.check_ties(result)
    gold = sealing.seal(result, gather(result, params["note"]), params["user"], job.progress)
    # A job that was queued by an earlier version names no way.
    by = Actor(User.objects.filter(pk=params["user"]).first(), params.get("via", Via.PAGE))
    with transaction.atomic():
        job.update_if_held(params=params | {"number": gold.number})
        if "number" not in params:
            record(
                gold.study, by, Action.SEAL, f"gold set {gold.number}, from “{gold.source_name}”"
            )


def _subject(study: Study) -> str:
    return f"{study.subject}:gold"


def _asks_for(job: Job, wanted: dict[str, Any]) -> bool:
    return all(job.params[key] == value for key, value in wanted.items())
