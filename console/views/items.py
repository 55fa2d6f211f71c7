"""A study's items, and all the labels on one."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from annotation import searching
from annotation.models import Item, Label, LabelSet, Study
from annotation.searching import MAX_QUERY, search
from console.access import study_view
from console.views.labeltable import label_table, marked_texts

PAGE_SIZE = 50


@require_safe
@study_view
def items(request: HttpRequest, study: Study) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()[:MAX_QUERY]
    fields = study.dataset.fields if study.dataset else []
    shown, place = _found(request, study, query)
    arms = list(study.arms.select_related("label_set"))
    counted = [study.counted_labels(arm.label_set).filter(item__in=shown) for arm in arms]
    counts = [dict(labels.values_list("item").annotate(Count("pk"))) for labels in counted]
    others = list(study.label_sets().filter(kind__in=[LabelSet.Kind.IMPORT, LabelSet.Kind.MODEL]))
    given = Label.objects.filter(
        label_set__in=others, item__in=shown, status=Label.Status.COUNTED, rater__excluded=False
    )
    other_counts = dict(given.values_list("item").annotate(Count("pk")))
    rows = [
        {
            "item": item,
            "texts": [item.fields.get(name, "") for name in fields],
            "counts": [by_item.get(item.pk, 0) for by_item in counts],
            "others": other_counts.get(item.pk, 0),
        }
        for item in shown
    ]
    more = {"has_others": bool(others), "n_columns": 1 + len(fields) + len(arms) + bool(others)}
    context = {"study": study, "query": query, "fields": fields, "arms": arms, "rows": rows}
    return render(request, "console/items/list.html", context | place | more)


@require_safe
@study_view
def item(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    item = get_object_or_404(study.items(), pk=pk)
    assert study.dataset is not None
    # The copies of a study share its items, and each has labels of its own on them.
    labels = (
        item.labels.filter(label_set__in=study.label_sets())
        .select_related("label_set", "rater__participant")
        .order_by("label_set_id", "rater_id", "sequence", "revision")
    )
    page = Paginator(labels, 4 * PAGE_SIZE).get_page(request.GET.get("page"))
    shown = list(page)
    context = {
        "study": study,
        "item": item,
        "texts": [(name, item.fields.get(name, "")) for name in study.dataset.fields],
        "hidden": [(name, item.hidden.get(name)) for name in study.dataset.hidden_columns],
        "page": page,
        "table": label_table(shown, study.outcomes()),
        "marked": [text for label in shown for text in marked_texts(label, item.fields)],
    }
    return render(request, "console/items/detail.html", context)


def _found(request: HttpRequest, study: Study, query: str) -> tuple[list[Item], dict[str, Any]]:
    """The items to show, and the `page` that they are on or where their search goes `further`."""
    dataset, number = study.dataset, request.GET.get("page")
    if dataset is None:
        return [], {}
    items = dataset.items.defer("hidden")
    if not query:
        page = Paginator(range(dataset.n_items), PAGE_SIZE).get_page(number)
        first, items = page.start_index() - 1, items.order_by("task", "pk")
        # Where each item is a task, the page can be found without counting up to it.
        rest = (
            items.filter(task__gte=first) if dataset.n_items == dataset.n_tasks else items[first:]
        )
        return list(rest[:PAGE_SIZE]), {"page": page}
    if dataset.n_items <= searching.STRETCH:
        hits = Paginator(search(items, dataset.fields, query), PAGE_SIZE).get_page(number)
        return list(hits), {"page": hits}
    task, after, listed = (_whole(request, name) for name in ("task", "after", "listed"))
    listed %= PAGE_SIZE
    start = searching.Place(task, after)
    shown, further = searching.search_stretch(dataset, query, start, PAGE_SIZE - listed)
    listed += len(shown)
    return shown, {"further": further, "listed": listed, "full": listed == PAGE_SIZE}


def _whole(request: HttpRequest, name: str) -> int:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 19 else 0
