"""Asking for a training, and stopping or removing one."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import QuerySet

from annotation.models import Study
from criteria import Outcome
from jobs import control
from jobs.models import Job
from reports.sources import Source, sources_of
from tabular.errors import InputError, pick
from training import allowed, classifiers, texts
from training.distilling.plan import Plan
from training.models import TFIDF, TrainedModel

KIND = "train_classifier"


def finished(study: Study) -> QuerySet[TrainedModel]:
    return study.trained_models.filter(results__isnull=False).defer("seen")


def stamp(study: Study) -> str:
    """A training changes no label until its model begins to label."""
    return f"{study.stamp()}.{hash(tuple(finished(study).values_list('pk', flat=True))):x}"


def find(study: Study, name: str) -> TrainedModel:
    by_name = {model.name: model for model in finished(study)}
    return pick(name, by_name, f"“{study}” has no trained model")


def teachers(study: Study) -> list[Source]:
    """The label sets that have something to learn."""
    return [each for each in sources_of(study) if each.has_labels and learnable(each)]


def learnable(source: Source) -> dict[str, Outcome]:
    return {name: each for name, each in source.outcomes.items() if each.categories}


def find_teacher(study: Study, name: str) -> Source:
    by_name = {source.name: source for source in sources_of(study)}
    return pick(name, by_name, f"“{study}” has no label set")


@transaction.atomic
def create(
    source: Source,
    outcome: str,
    base_model: str,
    plan: Plan,
    *,
    name: str = "",
    fields: Sequence[str] = (),
    evaluate_on: Study | None = None,
) -> TrainedModel:
    """`base_model` has passed `training.allowed`, or is `TFIDF`."""
    study = source.study
    study.lock()
    classes = classifiers.outcome_in(source.outcomes, outcome, f"“{source.name}”").categories
    if evaluate_on:
        if evaluate_on.dataset_id == study.dataset_id:
            raise InputError(f"“{evaluate_on}” has the same items, so none would be left to learn.")
        classifiers.check_fits(evaluate_on, outcome, classes or (), simulated=study.is_demo)
    kind = "TF-IDF" if base_model == TFIDF else allowed.short(base_model)
    default = f"{kind} on {source.name}" + f", {outcome}" * (len(learnable(source)) > 1)
    return study.trained_models.create(
        dataset=texts.dataset_of(study),
        name=classifiers.free_name(study, name, default),
        base_model=base_model,
        source=source.label_set,
        source_name=source.name[:300],
        outcome=outcome,
        fields=texts.choose_fields(study, fields),
        plan=asdict(plan),
        evaluate_on=evaluate_on,
    )


def source_of(model: TrainedModel) -> Source:
    for source in sources_of(model.study):
        if source.label_set.pk == model.source_id and model.outcome in learnable(source):
            return source
    raise InputError(f"“{model.source_name}”, or its outcome “{model.outcome}”, has been removed.")


def check_allowed(model: TrainedModel) -> None:
    """Before a researcher has it trained again: it may have come with an archive."""
    if not model.is_tfidf:
        allowed.for_researcher("encoders", model.base_model)


def start(model: TrainedModel) -> Job:
    return control.start(KIND, model.subject, model=model.pk)


def run_here(model: TrainedModel) -> None:
    """Train it and have it label, with no worker. A training that fails leaves nothing."""
    try:
        control.run_here(KIND, model.subject, model=model.pk)
    except BaseException:
        if TrainedModel.objects.filter(pk=model.pk, results__isnull=True).exists():
            remove(model)
        raise
    model.refresh_from_db()
    for classifier in model.classifiers.all():
        classifiers.run(classifier, here=True)


def stop(model: TrainedModel) -> None:
    control.cancel_latest(KIND, model.subject)


@transaction.atomic
def remove(model: TrainedModel) -> None:
    """With its weights, and its labels in its own study. Those in other studies stay."""
    model.study.lock()
    Job.objects.filter(subject=model.subject).delete()
    for classifier in model.classifiers.filter(study=model.study):
        classifiers.remove(classifier)
    model.delete()
