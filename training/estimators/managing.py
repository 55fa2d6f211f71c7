"""Adding, running, stopping and removing estimators."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import count
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation import logbook
from annotation.logbook import Action, Actor
from annotation.models import Study
from jobs import control
from jobs.models import Job
from llm_autolabel import connections
from llm_autolabel.models import Connection, Run
from llm_autolabel.options import Options
from reception.studies import message_field, reaction_sources
from reports.sources import Kind, Source, sources_of
from tabular.errors import InputError, did_you_mean
from training import allowed
from training.estimators import instruments
from training.estimators.plans import DEFAULTS, ROLES, Method, Plan
from training.models import Estimator

T = TypeVar("T")

KIND = "fit_estimator"
MOST, MAX_NAME = 30, 150
FOR_ALL = ("seed", "split_seed", "held_out")


def estimators_of(study: Study) -> QuerySet[Estimator]:
    """Those of its present items."""
    return study.estimators.filter(dataset=study.dataset_id or 0)


def find(study: Study, name: str) -> Estimator:
    return _named("estimator", name, {each.name: each for each in estimators_of(study)})


def label_sources(study: Study) -> list[Source]:
    """Those that can give PONOS, the default first."""
    return reaction_sources(study, sources_of(study))


@transaction.atomic
def add(
    study: Study,
    method: str,
    *,
    labels: str = "",
    outcome: str = "",
    model: str = "",
    connection: str = "",
    instrument: str = "",
    name: str = "",
    **settings: Any,
) -> Estimator:
    """`model` has passed `training.allowed`. An empty choice, or None, takes the default."""
    study.lock()
    message_field(study)
    if estimators_of(study).count() >= MOST:
        raise InputError(f"A study takes at most {MOST} estimators. Remove one.")
    if not (sources := label_sources(study)):
        raise InputError("No reply has a label yet, so there is no PONOS to learn.")
    source = _named("label set", labels, {each.name: each for each in sources})
    outcome = _outcome(source, outcome)
    given = {key: value for key, value in settings.items() if value is not None}
    estimator = Estimator(study=study, dataset=study.dataset, method=method)
    takes = {
        "model": method in ROLES,
        "connection": method == Method.LLM,
        "instrument": estimator.writes_replies,
    } | dict.fromkeys([*FOR_ALL, *DEFAULTS[method]], True)
    for key, value in {"model": model, "connection": connection, "instrument": instrument}.items():
        if value and not takes[key]:
            raise InputError(f"The method {method} takes no {key}.")
    if unused := [key for key in given if key not in takes]:
        raise InputError(f"The method {method} takes no {unused[0].replace('_', ' ')}.")
    plan = Plan(outcome=outcome, model=model, **DEFAULTS[method] | given)
    if method == Method.LLM:
        writer = _connection(connection)
        plan = replace(plan, model=writer.model, base_url=writer.base_url)
    estimator.labels, estimator.plan = source.label_set, asdict(plan)
    if estimator.writes_replies:
        estimator.instrument = _instrument(sources, source, outcome, instrument).label_set
    _check_connections(estimator)
    estimator.name = _free_name(study, name, str(Method(method).label))
    estimator.save()
    return estimator


@transaction.atomic
def start(study: Study, method: str, **choices: Any) -> Estimator:
    """For a researcher: `add` it, and hand it to the workers."""
    estimator = add(study, method, **choices)
    check_allowed(estimator)
    run(estimator)
    return estimator


def run(estimator: Estimator, *, budget: float | None = None, here: bool = False) -> None:
    """Do what is missing, and try again what failed. `here` waits, and needs no worker."""
    with transaction.atomic():
        estimator.study.lock()
        if budget is not None:
            estimator.plan = asdict(replace(Plan.of(estimator), budget=budget))
            estimator.save(update_fields=["plan"])
        _check_connections(estimator)
        if not ((job := job_of(estimator)) and job.active):
            estimator.estimates.filter(task__isnull=False, value=None).exclude(failure="").delete()
            Estimator.objects.filter(pk=estimator.pk).update(ready=False)
        if not here:
            control.start(KIND, estimator.subject, estimator=estimator.pk)
            return
    try:
        control.run_here(KIND, estimator.subject, estimator=estimator.pk)
    except BaseException:
        # A start that got nowhere, as with a mistyped model, leaves nothing behind.
        idle = Estimator.objects.filter(pk=estimator.pk, spent=0)
        idle = idle.filter(Q(trained=False) | Q(method=Method.LLM))
        if idle.exists() and not estimator.estimates.filter(replies__isnull=False).exists():
            remove(estimator)
        raise
    estimator.refresh_from_db()


def job_of(estimator: Estimator) -> Job | None:
    return control.latest(KIND, estimator.subject)


def stop(estimator: Estimator) -> None:
    control.cancel_latest(KIND, estimator.subject)


@transaction.atomic
def remove(estimator: Estimator) -> None:
    """With its weights and estimates, and its split if no other uses that."""
    study, subject = estimator.study, estimator.subject
    study.lock()
    control.under(subject).delete()
    estimator.delete()
    if not study.estimators.filter(split=None).exists():  # it may be about to take one
        study.splits.filter(estimators=None).delete()


@transaction.atomic
def discard(estimator: Estimator, by: Actor) -> None:
    logbook.record(estimator.study, by, Action.DELETE, f"the estimator “{estimator}”")
    remove(estimator)


def check_allowed(estimator: Estimator) -> None:
    """Before a researcher has its pretrained model loaded: it may have come with an archive."""
    if estimator.method == Method.LORA or (estimator.method in ROLES and not estimator.trained):
        allowed.for_researcher(ROLES[estimator.method], Plan.of(estimator).model)
    if estimator.writes_replies:
        rater = instruments.rater_of(estimator.instrument)
        if not isinstance(rater, Run) and rater.pretrained:
            allowed.for_researcher("classifiers", rater.pretrained)


def _check_connections(estimator: Estimator) -> None:
    """Before any training, so that it does not end at a missing key."""
    plan, used = Plan.of(estimator), []
    if estimator.method == Method.LLM:
        used.append(connections.offered_for(plan.base_url, plan.model))
    if estimator.writes_replies:
        rater = instruments.rater_of(estimator.instrument)
        used += [instruments.connection_of(rater)] if isinstance(rater, Run) else []
    for connection in used:
        Options(budget=plan.budget).check(connection)


def _named(kind: str, name: str, known: Mapping[str, T]) -> T:
    """With no name, the first."""
    if name not in known and (name or not known):
        raise InputError(f"There is no {kind} “{name}” here. {did_you_mean(name, known)}")
    return known[name] if name else next(iter(known.values()))


def _outcome(source: Source, name: str) -> str:
    main = source.rubric.main_outcome if source.rubric else ""
    names = sorted(source.outcomes, key=lambda key: key != main)
    return _named("outcome", name, {key: key for key in names})


def _connection(name: str) -> Connection:
    offered = {each.name: each for each in connections.offered()}
    if not offered:
        raise InputError("There is no connection. An operator runs `rubricate connection add`.")
    if not name and len(offered) > 1:
        raise InputError(f"Choose a connection: {', '.join(offered)}.")
    return _named("connection", name, offered)


def _instrument(sources: list[Source], labels: Source, outcome: str, name: str) -> Source:
    """By default the one that measured PONOS, since any other adds its own disagreement."""
    models = {s.name: s for s in sources if s.kind == Kind.MODEL and outcome in s.outcomes}
    if not name and labels.name not in models:
        raise InputError(
            "Generated replies need a model as their instrument. "
            + (f"Choose one: {', '.join(models)}." if models else "")
            + ("" if models else f"Have an LLM or a classifier label “{outcome}” first.")
        )
    found = _named("instrument", name or labels.name, models)
    rater = getattr(found.label_set, "classifier", None)
    if rater and rater.n_seen and set(rater.fields) & set(rater.dataset.shared_fields):
        raise InputError(
            f"“{found.name}” was trained on these messages with their real replies, so it would "
            "give away the held-out ones. Choose an instrument that reads only the reply."
        )
    return found


def _free_name(study: Study, given: str, default: str) -> str:
    taken = set(estimators_of(study).values_list("name", flat=True))
    if not (given := given.strip()):
        names = (default + f" {n}" * (n > 1) for n in count(1))
        return next(name for name in names if name not in taken)
    if not (given.isprintable() and len(given) <= MAX_NAME):
        raise InputError(f"A name takes up to {MAX_NAME} printable characters.")
    if given in taken:
        raise InputError(f"There is an estimator “{given}” already.")
    return given
