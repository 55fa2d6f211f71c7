"""Adding, running and removing the classifiers that rate a study's items."""

from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import QuerySet

from annotation import deleting
from annotation.models import Arm, LabelSet, Study
from criteria import Outcome, Value
from jobs import control
from jobs.models import Job
from tabular.errors import InputError, did_you_mean
from training import allowed, heads, texts
from training.models import Classifier, TrainedModel

KIND = "classify"
MAX_NAME = 150


def of_study(study: Study) -> QuerySet[Classifier]:
    """Those of its present items."""
    found = study.classifiers.filter(dataset=study.dataset_id or 0)
    return found.select_related("trained").defer("trained__seen")


def summarise(classifier: Classifier) -> dict[str, str | int]:
    return {
        "name": classifier.name,
        "outcome": classifier.outcome,
        "items": classifier.dataset.n_items,
        "labelled": classifier.n_labelled,
        "trained_on": classifier.n_seen,
        "empty": classifier.n_empty,
    }


def outcome_in(outcomes: Mapping[str, Outcome], name: str, whose: str) -> Outcome:
    if name not in outcomes:
        raise InputError(f"{whose} has no outcome “{name}”. {did_you_mean(name, outcomes)}")
    if outcomes[name].categories is None:
        raise InputError(f"“{name}” is an open number. A classifier needs an outcome with classes.")
    return outcomes[name]


def arm_for(study: Study, outcome: str, values: Iterable[Value]) -> Arm:
    """The first whose rubric has this outcome with all these values."""
    wanted = set(values)
    for arm in study.arms.select_related("rubric"):
        found = arm.rubric.parsed.outcomes.get(outcome)
        if found and wanted <= set(found.categories or ()):
            return arm
    listed = ", ".join(sorted(map(str, wanted)))
    raise InputError(f"No rubric of “{study}” has an outcome “{outcome}” with the values {listed}.")


def check_fits(study: Study, outcome: str, values: Iterable[Value], *, simulated: bool) -> None:
    texts.dataset_of(study)
    arm_for(study, outcome, values)
    if simulated and not study.is_demo:
        raise InputError("A model that learns from a demo can't rate a real study.")


def free_name(study: Study, given: str, default: str, own: TrainedModel | None = None) -> str:
    """A name that the user gave must be free. The default gets a number."""
    models = study.trained_models.exclude(pk=own.pk if own else 0)
    named = (study.label_sets(), study.classifiers, models)
    taken = {name.casefold() for rows in named for name in rows.values_list("name", flat=True)}
    if given := given.strip():
        if not (given.isprintable() and len(given) <= MAX_NAME):
            raise InputError(f"A name takes up to {MAX_NAME} printable characters.")
        if given.casefold() in taken:
            raise InputError(f"The study has labels or a model named “{given}” already.")
        return given
    name, number = default[:MAX_NAME], 1
    while name.casefold() in taken:
        name = f"{default[:MAX_NAME]} #{(number := number + 1)}"
    return name


def add_pretrained(
    study: Study,
    model: str,
    outcome: str,
    written: Mapping[str, str],
    *,
    name: str = "",
    fields: Sequence[str] = (),
) -> Classifier:
    """`model` has passed `training.allowed`. If the same was asked before, this returns that."""
    found = outcome_in(study.outcomes(), outcome, f"“{study}”")
    mapping = heads.read_mapping(heads.head_of(model), found, written)
    with transaction.atomic():
        study.lock()
        wish = {
            "dataset": texts.dataset_of(study),
            "pretrained": model,
            "outcome": outcome,
            "fields": texts.choose_fields(study, fields),
            "mapping": mapping,
        }
        for earlier in study.classifiers.filter(pretrained=model):
            if name in ("", earlier.name) and wish == {key: getattr(earlier, key) for key in wish}:
                return earlier
        return study.classifiers.create(name=free_name(study, name, allowed.short(model)), **wish)


@transaction.atomic
def add_trained(study: Study, model: TrainedModel) -> Classifier:
    """In its own study or another. If it is there already, this returns that."""
    study.lock()
    if earlier := study.classifiers.filter(trained=model, dataset=study.dataset_id or 0).first():
        return earlier
    if not model.has_weights:
        raise InputError(f"“{model}” has not finished training, or its weights are gone.")
    check_fits(study, model.outcome, model.values, simulated=model.simulated)
    return study.classifiers.create(
        dataset=texts.dataset_of(study),
        name=free_name(study, "", str(model), model),
        trained=model,
        outcome=model.outcome,
        fields=texts.fields_like(study, model.fields),
    )


def check_allowed(classifier: Classifier) -> None:
    """Before a researcher has it run again: it may have come with an archive."""
    if classifier.pretrained:
        allowed.for_researcher("classifiers", classifier.pretrained)


def run(classifier: Classifier, *, here: bool = False) -> Job:
    """Label what is missing. `here` waits, and needs no worker."""
    begin = control.run_here if here else control.start
    return begin(KIND, classifier.subject, classifier=classifier.pk)


def run_here(classifier: Classifier) -> None:
    """For a command. One that fails before its first label leaves nothing."""
    try:
        run(classifier, here=True)
    except BaseException:
        if Classifier.objects.filter(pk=classifier.pk, label_set=None).exists():
            remove(classifier)
        raise
    classifier.refresh_from_db()


def stop(classifier: Classifier) -> None:
    control.cancel_latest(KIND, classifier.subject)


@transaction.atomic
def remove(classifier: Classifier) -> None:
    """Its labels vanish at once, and a job removes their rows."""
    classifier.study.lock()
    Job.objects.filter(subject=classifier.subject).delete()
    if labels := LabelSet.objects.filter(classifier=classifier):
        deleting.discard_dataset(deleting.take_out(labels, classifier.name).pk)
        classifier.study.touch()
    classifier.delete()
