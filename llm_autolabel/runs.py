"""Starting, pausing, resuming and cancelling runs."""

import json
import math
from dataclasses import asdict, replace
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotation.deleting import discard_dataset, take_out
from annotation.models import Arm, LabelSet, Rater, RubricVersion, Study
from annotation.readiness import check_items_fit
from jobs import control
from jobs.models import ACTIVE, Job
from jobs.sweep import free_abandoned
from llm_autolabel.connections import key_for
from llm_autolabel.ledger import STATUS
from llm_autolabel.models import Call, Connection, Run
from llm_autolabel.options import Options
from llm_autolabel.requests import digest, requests_for
from llm_autolabel.steps import SCORING
from tabular.errors import InputError

State = Run.State

TRIAL_ITEMS = 5
LANE_WIDTH = 32  # calls in flight in one job; a wider run is spread over several


class Busy(InputError):
    """One of the run's jobs has calls in flight."""


def of_study(study: Study) -> QuerySet[Run]:
    """Those on its present items."""
    return study.runs.filter(dataset=study.dataset_id or 0)


def draft_run(arm: Arm, connection: Connection, options: Options) -> Run:
    """An unsaved run, to estimate and to read the prompts of."""
    check_items_fit(arm)
    dataset, rubric = arm.study.dataset, arm.rubric.parsed
    assert dataset is not None
    options.check(connection)
    requests = json.dumps(requests_for(rubric, connection, options))
    run = Run(study=arm.study, arm=arm, dataset=dataset, connection=connection, requests=requests)
    run.rubric_source = arm.rubric.source
    run.fingerprint = digest(connection.base_url, requests, options.template("item"))
    _set_scope(run, options)
    return run


@transaction.atomic
def find_or_create(
    arm: Arm, connection: Connection, options: Options, *, trial: bool = False
) -> tuple[Run, bool]:
    """The run that asks exactly this, and whether it is new. A new one is still paused."""
    arm.study.lock()
    # From here on the rubric is frozen: see annotation.rubrics.revise.
    arm.rubric = RubricVersion.objects.select_for_update(no_key=True).get(pk=arm.rubric_id)
    run = draft_run(arm, connection, options)
    same = arm.runs.filter(fingerprint=run.fingerprint, dataset=run.dataset)
    same = same.filter(label_set__isnull=trial, rubric_source=run.rubric_source)
    for found in same.order_by("-total", "-pk"):
        if _costs_no_more(found, run):
            return found, False
    if connection.pk is None:
        connection.save()
    run.name = f"{connection.model} ({arm.name})"
    if not trial:
        taken = set(arm.study.label_sets().values_list("name", flat=True))
        names = (run.name + (f" {n}" if n > 1 else "") for n in count(1))
        run.name = next(name for name in names if name not in taken)
        run.label_set = LabelSet.objects.create(
            kind=LabelSet.Kind.MODEL, name=run.name, study=arm.study, arm=arm
        )
    run.save()
    return run, True


@transaction.atomic
def start(arm: Arm, connection: Connection, options: Options, *, trial: bool = False) -> Run:
    """Hand a run to the workers. If the same was asked before, that run does what it lacks."""
    if trial:
        scope: dict[str, Any] = {"limit": TRIAL_ITEMS, "repeats": 1, "batch": False}
        options = replace(options, full_run={key: getattr(options, key) for key in scope}, **scope)
    run, new = find_or_create(arm, connection, options, trial=trial)
    if new or run.state != State.RUNNING:  # a double click starts one run
        resume(run, options, connection, retry=trial)
    return run


def resume(
    run: Run,
    options: Options | None = None,
    connection: Connection | None = None,
    *,
    retry: bool = False,
    process: str = "",
) -> None:
    """Do what is missing. That includes the items on which the server failed and, with `retry`,
    those that the model refused or got wrong. `process` keeps it from the workers."""
    free_abandoned()
    with transaction.atomic():
        run.study.lock()
        run.lock()
        # A job without a lease has nothing in flight, and a cancelled one can take none.
        jobs_of(run).filter(lease="").update(state=Job.State.CANCELLED)
        if jobs_of(run).exists():
            raise Busy("The run still has calls in flight. Try again in a moment.")
        if run.dataset_id != run.study.dataset_id:
            raise InputError("The study's items have been replaced. Start a new run.")
        _use(run, connection or run.connection)
        if process or run.connection.origin == Connection.Origin.COMMAND:
            key_for(run.connection, by_command=bool(process))
        options = _continued(run, options or Options(**run.options))
        _set_scope(run, options)
        _add_raters(run, options.repeats)
        _reopen_failures(run, retry)
        _open_lanes(run, options, process)


def pause(run: Run, message: str = "") -> None:
    """The calls in flight finish, and their answers are kept."""
    running = Run.objects.filter(pk=run.pk, state=State.RUNNING)
    running.update(state=State.PAUSED, message=message)


@transaction.atomic
def cancel(run: Run) -> None:
    """As pausing, and its batches are called off. The labels so far stay."""
    run.lock()
    if run.state != State.DONE:
        run.change(state=State.CANCELLED, message="")
        if run.batches.exists() and run.connection.origin != Connection.Origin.COMMAND:
            control.start("autolabel_batch", f"{run.subject}0", run=run.pk, lane=0)


def delete(run: Run) -> None:
    """It vanishes at once, with its labels. A job then removes the rows."""
    free_abandoned()
    with transaction.atomic():
        run.study.lock()
        run.lock()
        if run.state == State.RUNNING or jobs_of(run).exists():
            raise InputError("Cancel the run, and let its calls end, before you delete it.")
        if run.state == State.PAUSED and run.batches.exists():
            raise InputError("Cancel the run first, to call off its batches.")
        holder = take_out(LabelSet.objects.filter(run=run), run.name)
        run.change(dataset=holder)
        run.study.touch()
        discard_dataset(holder.pk)


@transaction.atomic
def drop_if_empty(run: Run) -> None:
    """A start that got nowhere, as with a mistyped model, must not list a model, freeze the
    rubric or hold on to the items."""
    run.study.lock()
    run.lock()
    if not (run.spent or run.unconfirmed or run.calls.exists() or jobs_of(run).exists()):
        LabelSet.objects.filter(run=run).delete()
        run.study.touch()


def check_no_batches(study: Study) -> None:
    """Before a study is deleted, after which nothing could call its batches off."""
    for run in study.runs.filter(batches__isnull=False).distinct():
        if run.state != State.CANCELLED or jobs_of(run).exists():
            raise InputError(
                f"“{run}” has batches with the server, which would go on and be billed. "
                "Cancel that run on the Models tab, and let it end, first."
            )


def jobs_of(run: Run) -> QuerySet[Job]:
    return Job.objects.filter(state__in=ACTIVE, subject__startswith=run.subject)


def failures(run: Run) -> QuerySet[Call]:
    return run.calls.filter(final=True, cause__gt="")


def pause_orphans() -> None:
    """A run whose job failed, or whose command was killed, must not seem to be running."""
    for run in Run.objects.filter(state=State.RUNNING).only("study"):
        if not jobs_of(run).exists():
            with transaction.atomic():
                run.lock("state")
                if not jobs_of(run).exists():
                    ended = Job.objects.filter(subject__startswith=run.subject).exclude(message="")
                    last = ended.order_by("pk").last()
                    pause(run, last.message if last else "It was interrupted.")


def _costs_no_more(found: Run, asked: Run) -> bool:
    """A run never shrinks, so to continue a wider one would pay for what nobody asked for."""
    has, wants = found.options["repeats"], asked.options["repeats"]
    if has <= wants and found.last_item <= asked.last_item:
        return True
    if found.state == State.DONE:
        return has >= wants and found.last_item >= asked.last_item
    return found.state != State.RUNNING and not found.calls.exists()


def _use(run: Run, connection: Connection) -> None:
    """Another connection to the same server and model: a new key, prices or limits."""
    if connection.pk is None:
        connection.pk = run.connection_id if run.connection.origin == connection.origin else None
        connection.prices = connection.prices or run.connection.prices
        connection.save()
    run.connection = connection


def _continued(run: Run, options: Options) -> Options:
    """A run keeps its budget until it is given another. It grows, and never shrinks."""
    before = Options(**run.options)
    options.check(run.connection)
    options = replace(options, budget=options.budget or before.budget)
    if run.batches.exists():
        options = replace(options, batch=True)  # what was sent must be collected
    if run.is_trial or not run.calls.exists():
        return options
    limit = options.limit and before.limit and max(options.limit, before.limit)
    return replace(options, limit=limit, repeats=max(options.repeats, before.repeats))


def _set_scope(run: Run, options: Options) -> None:
    items = min(options.limit or run.dataset.n_items, run.dataset.n_items)
    ordered = run.dataset.items.order_by("task", "pk").values_list("pk", flat=True)
    run.last_item = ordered.reverse()[0] if items == run.dataset.n_items else ordered[items - 1]
    run.options, run.total = asdict(options), items * options.repeats


def _add_raters(run: Run, repeats: int) -> None:
    if run.label_set:
        for n in range(run.label_set.raters.count(), repeats):
            name = f"{run.name} #{n + 1}" if n else run.name
            Rater.objects.create(label_set=run.label_set, name=name)


def _reopen_failures(run: Run, retry: bool) -> None:
    reopened = failures(run).exclude(step=SCORING)
    run.failed -= (reopened if retry else reopened.exclude(cause__in=STATUS)).update(final=False)
    if retry and run.label_set:
        run.label_set.labels.filter(status__in=set(STATUS.values())).delete()
        run.study.touch()


def _open_lanes(run: Run, options: Options, process: str) -> None:
    wide = math.ceil(options.concurrency_on(run.connection) / LANE_WIDTH)
    lanes = 1 if process or options.batch else wide
    # What a dead job had set aside may have been spent. An open batch's is still set aside.
    held = run.reserved if run.batches.exists() else 0
    run.unconfirmed += run.reserved - held
    run.lanes = [{"cursor": 0, "reserved": held} for _ in range(lanes)]
    run.state, run.message = State.RUNNING if run.done < run.total else State.DONE, ""
    run.save()
    Job.objects.filter(subject__startswith=run.subject).delete()
    kind = "autolabel_batch" if options.batch else "autolabel"
    for lane in range(lanes if run.state == State.RUNNING else 0):
        params = {"run": run.pk, "lane": lane, "process": process}
        if process:
            Job.objects.create(kind=kind, subject=f"{run.subject}{lane}", params=params)
        else:
            control.start(kind, f"{run.subject}{lane}", **params)
