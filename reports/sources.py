"""The label sets that a report can read: arms' people, imports, models and gold sets."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, OuterRef, QuerySet, Subquery

from annotation.models import Label, LabelSet, Rater, Study
from criteria import Outcome, Rubric

Kind = LabelSet.Kind
ORDER = (Kind.PEOPLE, Kind.IMPORT, Kind.MODEL, Kind.GOLD)


@dataclass(eq=False)
class Source:
    """`name` is unique among a report's sources. `rubric` is None for a column of the items."""

    study: Study
    label_set: LabelSet
    name: str
    rubric: Rubric | None
    outcomes: dict[str, Outcome]
    n_raters: int
    has_labels: bool

    @property
    def key(self) -> str:
        """What stands for it in a query string."""
        return str(self.label_set.pk)

    @property
    def kind(self) -> str:
        return self.label_set.kind

    @property
    def is_arm(self) -> bool:
        return self.kind == Kind.PEOPLE

    @property
    def is_group(self) -> bool:
        """Several people, unlike a model's repeats or a lone column."""
        return self.is_arm or (self.kind == Kind.IMPORT and self.n_raters > 1)

    @property
    def has_several(self) -> bool:
        return self.is_arm or self.n_raters > 1

    @cached_property
    def raters(self) -> dict[int, Rater]:
        return self.label_set.raters.order_by("pk").in_bulk()

    def counted(self) -> QuerySet[Label]:
        return self.study.counted_labels(self.label_set)

    def uncounted(self, status: str) -> QuerySet[Label]:
        """Labels such as repeats, by the raters whose labels count."""
        labels = self.label_set.labels.exclude(status=Label.Status.COUNTED)  # which has an index
        return labels.filter(self.study.admits("rater"), status=status, rater__excluded=False)


def sources_of(study: Study, *, named: bool = False) -> list[Source]:
    """`named` puts the study's name after each source's own."""
    arms = list(study.arms.select_related("rubric"))
    own = {arm.label_set_id: arm for arm in arms}
    by_pk, any_outcome = {arm.pk: arm for arm in arms}, study.outcomes()
    # In the index's order: for EXISTS, PostgreSQL reads the table until it meets one.
    items = Label.objects.filter(label_set=OuterRef("pk")).order_by("item_id").values("item")
    label_sets = study.label_sets().filter(kind__in=ORDER)
    counted = label_sets.annotate(n_raters=Count("raters"), first_item=Subquery(items[:1]))
    sources: dict[str, Source] = {}
    for each in sorted(counted, key=lambda each: (ORDER.index(Kind(each.kind)), each.pk)):
        arm = own.get(each.pk) or by_pk.get(each.arm_id or 0)
        rubric = arm.rubric.parsed if arm else None
        outcomes = rubric.outcomes if rubric else any_outcome
        outcomes = {name: o for name, o in outcomes.items() if each.outcome in ("", name)}
        name = own[each.pk].name if each.pk in own else each.name
        name += f" ({study.name})" if named else ""
        while name in sources:
            name += f" #{each.pk}"
        has_labels = each.first_item is not None
        sources[name] = Source(study, each, name, rubric, outcomes, each.n_raters, has_labels)
    return list(sources.values())


def peers_among(studies: QuerySet[Study], study: Study) -> list[Study]:
    """Those that share the study's items, as its copies do. Real and simulated never meet."""
    alike = studies.filter(dataset=study.dataset_id or 0, is_demo=study.is_demo)
    return list(alike.exclude(pk=study.pk).order_by("pk"))
