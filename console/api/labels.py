from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from django.db.models import Prefetch, QuerySet, prefetch_related_objects
from pydantic import AwareDatetime, Field
from rest_framework import serializers
from rest_framework.response import Response

from annotation.labelimport import importing
from annotation.labelimport.spec import LabelsSpec
from annotation.models import ImportedSet, Item, Label, LabelSet, Rater, Study
from annotation.roles import Right
from annotation.studies import find_arm
from console import deeds
from console.api import tables
from console.api.base import NOTHING, Endpoint, one, operation
from console.api.jobs import JobSerializer, accepted
from console.api.paging import Page, Paging, page_of
from console.api.parsing import Id
from tabular.errors import InputError

Source = Literal["people", "model", "import", "tie_break", "decision", "gold"]
ORDER = ("label_set_id", "item_id", "pk")  # that of the index labels_of_a_set


class NewLabels(tables.WithTable, LabelsSpec):
    pass


class SetQuery(Paging):
    source: Source | None = None
    arm: str | None = Field(default=None, description="Its name.")

    def label_sets(self, study: Study) -> QuerySet[LabelSet]:
        found = study.label_sets().filter(**self.filters(source="kind"))
        found = found.select_related("arm", "origin")
        return found if self.arm is None else found.filter(arm=find_arm(study, self.arm))


class LabelQuery(SetQuery):
    label_set: Id | None = None
    item: str | None = Field(default=None, description="Your id for it.")
    item_id: Id | None = None
    rater: str | None = None
    since: AwareDatetime | None = Field(
        default=None,
        ge=datetime(1970, 1, 1, tzinfo=UTC),
        lt=datetime(9999, 1, 1, tzinfo=UTC),
        description="Stored then or later.",
    )
    all: bool = Field(default=False, description="Also those that don’t count.")


class OriginSerializer(serializers.ModelSerializer[ImportedSet]):
    class Meta:
        model = ImportedSet
        fields = ["file", "n_raters", "n_items", "n_labels", "n_repeats", "notes"]


class LabelSetSerializer(serializers.ModelSerializer[LabelSet]):
    source = serializers.ChoiceField(LabelSet.Kind.values, source="kind")  # type: ignore[assignment]
    arm = serializers.CharField(allow_null=True)
    origin = OriginSerializer(allow_null=True, help_text="For a set that came from an upload.")

    class Meta:
        model = LabelSet
        fields = ["id", "name", "source", "arm", "outcome", "origin", "created_at"]


class LabelSerializer(serializers.ModelSerializer[Label]):
    item = serializers.CharField(source="item.key", help_text="Your id for it.")
    item_id = serializers.IntegerField()
    rater = serializers.CharField(source="rater.name")
    arm = serializers.CharField(source="label_set.arm", allow_null=True)
    source = serializers.ChoiceField(LabelSet.Kind.values, source="label_set.kind")  # type: ignore[assignment]
    detail = serializers.DictField(allow_null=True, help_text="Votes, or a model’s evidence.")
    simulated = serializers.BooleanField(source="rater.simulated")
    excluded = serializers.BooleanField(source="rater.excluded")

    class Meta:
        model = Label
        fields = ["id", "item", "item_id", "rater", "arm", "source", "label_set", "answers"]
        fields += ["values", "detail", "status", "simulated", "excluded", "rubric", "seconds"]
        fields += ["sequence", "revision", "created_at"]
        extra_kwargs = {
            "answers": {"help_text": "By question."},
            "values": {"help_text": "By outcome, derived values included."},
        }


class Labels(Endpoint):
    parser_classes = tables.PARSERS

    @operation("list_labels", Right.READ, page_of(LabelSerializer))
    def get(self, study: Study, query: LabelQuery) -> Response:
        """The labels that count, by label set and then by item.

        Gold labels come only when `source` or `label_set` asks for them.
        """
        sets = query.label_sets(study)
        if query.label_set:
            chosen = [one(sets, "label set", pk=query.label_set)]
        else:
            chosen = list(sets if query.source else sets.exclude(kind=LabelSet.Kind.GOLD))
        lookups = query.filters(item_id="item", rater="rater__name", since="created_at__gte")
        found = Label.objects.filter(label_set__in=chosen, **lookups)
        if query.rater is not None:
            named = Rater.objects.filter(label_set__in=chosen, name=query.rater)
            # A participant's few labels are quicker to sort than to find among the set's.
            if not named.exclude(label_set__kind=LabelSet.Kind.PEOPLE).exists():
                found = found.filter(rater__in=list(named))
        if query.item is not None:
            found = found.filter(item__in=list(study.items().filter(key=query.item)))
        page = Page(found if query.all else study.counted(found), query, ORDER)
        keys = Prefetch("item", Item.objects.only("key"))
        prefetch_related_objects(page.rows, "rater", keys, Prefetch("label_set", sets))
        self.log_reading(study, "labels")
        return page.response(self.request, LabelSerializer)

    @operation(
        "upload_labels",
        Right.CHANGE,
        {202: JobSerializer},
        request=tables.either_way(LabelsSpec, "Labels"),
    )
    def post(self, study: Study, body: NewLabels) -> Response:
        """Import labels, as a new label set or one for each `group`.

        All are imported, or none. Labels that the study has already are not added again. Columns
        that you don’t name are found by their names, such as item, rater and label.
        """
        from annotation.labelimport.reading import read_labels
        from annotation.labelimport.storing import sort_out
        from tabular.read import read_table

        file, spec = body.as_file("rows"), LabelsSpec(**body.choices())

        def read(path: Path) -> None:
            table = read_table(path, encoding=spec.encoding, sheet=spec.sheet, name=file.name)
            sort_out(study, read_labels(table, study, spec))

        tables.try_out(file, read)
        upload = importing.receive(study, file)
        job = tables.check_is_for(importing.start_import(upload, spec), upload)
        return accepted(self.request, study, job)


class LabelSets(Endpoint):
    @operation("list_label_sets", Right.READ, page_of(LabelSetSerializer))
    def get(self, study: Study, query: SetQuery) -> Response:
        """The arms, runs, imports and gold sets that labels belong to."""
        return Page(query.label_sets(study), query).response(self.request, LabelSetSerializer)


class OneLabelSet(Endpoint):
    @operation("get_label_set", Right.READ, {200: LabelSetSerializer})
    def get(self, study: Study, id: int) -> Response:
        """One label set."""
        return Response(LabelSetSerializer(one(study.label_sets(), "label set", pk=id)).data)

    @operation("remove_label_set", Right.CHANGE, NOTHING)
    def delete(self, study: Study, id: int) -> Response:
        """Remove a set that was uploaded."""
        label_set = one(study.label_sets(), "label set", pk=id)
        if not hasattr(label_set, "origin"):
            raise InputError(f"“{label_set}” did not come from an upload of labels, so it stays.")
        deeds.remove_set(study, label_set, self.actor)
        return Response(status=204)
