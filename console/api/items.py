from pydantic import Field, create_model
from rest_framework import serializers
from rest_framework.response import Response

from annotation import uploads
from annotation.models import Item, Study
from annotation.roles import Right
from annotation.searching import MAX_QUERY, Place, end_of_stretch, search
from annotation.studyfile import ImportSpec, ItemsSpec, Strict
from console.api import tables
from console.api.base import Endpoint, one, operation
from console.api.jobs import JobSerializer, accepted
from console.api.paging import Page, Paging, page_of

ORDER = ("task", "pk")  # that of the index items_of_a_task

# The study file's `items`, less its path, beside its `imported_labels`.
_KEYS = {**ItemsSpec.model_fields, "imported_labels": ImportSpec.model_fields["imported_labels"]}
ItemChoices = create_model(  # type: ignore[call-overload]
    "ItemChoices",
    __base__=Strict,
    **{name: (field.annotation, field) for name, field in _KEYS.items() if name != "file"},
)


class NewItems(tables.WithTable, ItemChoices):  # type: ignore[misc,valid-type]
    def spec(self, file: str) -> ImportSpec:
        choices = self.choices()
        columns = choices.pop("imported_labels")
        return ImportSpec(items=ItemsSpec(file=file, **choices), imported_labels=columns)


class ItemQuery(Paging):
    item: str | None = Field(default=None, description="Your id for it.")
    task: int | None = Field(default=None, ge=1, le=2**31)
    q: str | None = Field(default=None, max_length=MAX_QUERY, description="In its id or texts.")


class ItemSerializer(serializers.ModelSerializer[Item]):
    item_id = serializers.IntegerField(source="pk", help_text="Its number in addresses.")
    item = serializers.CharField(source="key", help_text="Your id for it.")
    task = serializers.SerializerMethodField(help_text="The items of one page share it.")

    class Meta:
        model = Item
        fields = ["item_id", "item", "row", "task", "fields", "hidden"]

    def get_task(self, item: Item) -> int:
        return item.task + 1  # as in exports


class Items(Endpoint):
    parser_classes = tables.PARSERS

    @operation("list_items", Right.READ, page_of(ItemSerializer))
    def get(self, study: Study, query: ItemQuery) -> Response:
        """Items, in the order in which they are handed out.

        With `q`, a large study is searched a stretch at a time: a page may be short or empty, so
        follow `next` until it is null.
        """
        found = study.items().filter(**query.filters(item="key"))
        if query.task:
            found = found.filter(task=query.task - 1)
        further = ""
        if query.q and (dataset := study.dataset):
            found = search(found, dataset.fields, query.q)
            end = end_of_stretch(dataset, Place(*query.start(ORDER)))
            if end < dataset.n_tasks and query.item is None and not query.task:
                found, further = found.filter(task__lt=end), f"{end}.0"
        page = Page(found, query, ORDER)
        page.cursor = page.cursor or further
        self.log_reading(study, "items")
        return page.response(self.request, ItemSerializer)

    @operation(
        "upload_items",
        Right.CHANGE,
        {202: JobSerializer},
        request=tables.either_way(ItemChoices, "Items"),
    )
    def put(self, study: Study, body: NewItems) -> Response:
        """Give a draft its items, in place of any that it had.

        All are imported, or none. The other keys are those of `items` in a study file.
        """
        from annotation.importing import read_items

        uploads.check_can_import(study)
        file = body.as_file("rows")
        spec = body.spec(file.name or "")
        tables.try_out(file, lambda path: read_items(path, spec, uploads.rubrics_of(study)))
        upload = uploads.receive(study, file)
        job = tables.check_is_for(uploads.start_import(upload, spec), upload)
        return accepted(self.request, study, job)


class OneItem(Endpoint):
    @operation("get_item", Right.READ, {200: ItemSerializer})
    def get(self, study: Study, item_id: int) -> Response:
        """One item."""
        return Response(ItemSerializer(one(study.items(), "item", pk=item_id)).data)
