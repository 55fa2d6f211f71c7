"""The texts that are kept for human evaluation, and so never enter training."""

from django.db.models import Q

from annotation.models import Assignment, Label
from reports.sources import Kind, Source, sources_of
from training import texts
from training.models import TrainedModel


def kept_items(source: Source, keep: int) -> set[int]:
    study = source.study
    kept = set(study.items().order_by("pk").values_list("pk", flat=True)[:keep])
    others = [each for each in sources_of(study) if each.key != source.key]
    if source.is_group or source.kind == Kind.GOLD:
        # People's own labels are learned. Two arms label the same items, so keeping the other's
        # would leave none: only a set on far fewer items is an evaluation.
        half = len(_items(source)) / 2
        found = (_items(each) for each in others if each.kind in (Kind.PEOPLE, Kind.IMPORT))
        return kept.union(*(items for items in found if len(items) < half))
    # A study's copies share its items, so their annotators count too. A dry run's do not.
    alike = {"dataset": study.dataset_id, "is_demo": study.is_demo}
    arms = Q(**{f"label_set__study__{key}": value for key, value in alike.items()})
    labels = Label.objects.filter(arms, label_set__kind=Kind.PEOPLE)
    labels = labels if study.is_demo else labels.filter(rater__simulated=False)
    kept.update(labels.values_list("item", flat=True))
    at_work = Assignment.objects.filter(arm__study=study, state=Assignment.State.OPEN)
    kept.update(study.items().filter(task__in=at_work.values("task")).values_list("pk", flat=True))
    for other in (each for each in others if each.kind == Kind.IMPORT):
        # A lone column may be anyone's. On few of the items, it is taken for a person's.
        if 2 * len(items := _items(other)) < study.items().count() or other.is_group:
            kept |= items
    return kept


def kept_elsewhere(model: TrainedModel) -> set[bytes]:
    """The fingerprints of all items of the study on which it is to be evaluated."""
    if (study := model.evaluate_on) is None:
        return set()
    found = texts.read(texts.dataset_of(study), texts.fields_like(study, model.fields))
    return {texts.fingerprint(text) for _, text in found}


def _items(source: Source) -> set[int]:
    return set(source.counted().values_list("item", flat=True))
