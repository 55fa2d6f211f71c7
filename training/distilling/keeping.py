"""The texts that are kept for human evaluation, and so never enter training."""

from django.db.models import Q

from annotation.models import Assignment, GoldSet, Label
from reports.sources import Kind, Source, sources_of
from training import texts
from training.models import TrainedModel


def kept_items(source: Source, keep: int) -> set[int]:
    """Where the labels to learn are people's own, the held-out items are the human evaluation."""
    study = source.study
    kept = set(study.items().order_by("pk").values_list("pk", flat=True)[:keep])
    if _is_by_people(source):
        return kept
    # A study's copies share its items, so their annotators count too. A dry run's do not.
    alike = {"dataset": study.dataset_id, "is_demo": study.is_demo}
    arms = Q(**{f"label_set__study__{key}": value for key, value in alike.items()})
    labels = Label.objects.filter(arms, label_set__kind=Kind.PEOPLE)
    labels = labels if study.is_demo else labels.filter(rater__simulated=False)
    kept.update(labels.values_list("item", flat=True))
    at_work = Assignment.objects.filter(arm__study=study, state=Assignment.State.OPEN)
    kept.update(study.items().filter(task__in=at_work.values("task")).values_list("pk", flat=True))
    for other in sources_of(study):
        if other.kind == Kind.IMPORT and other.key != source.key and _is_evaluation(other):
            kept.update(other.counted().values_list("item", flat=True))
    return kept


def kept_elsewhere(model: TrainedModel) -> set[bytes]:
    """The fingerprints of all items of the study on which it is to be evaluated."""
    if (study := model.evaluate_on) is None:
        return set()
    found = texts.read(texts.dataset_of(study), texts.fields_like(study, model.fields))
    return {texts.fingerprint(text) for _, text in found}


def _is_by_people(source: Source) -> bool:
    return source.is_group or GoldSet.objects.filter(label_set=source.label_set).exists()


def _is_evaluation(imported: Source) -> bool:
    """A lone column may be anyone's. On few of the items, it is taken for a person's."""
    return imported.is_group or 2 * imported.counted().count() < imported.study.items().count()
