"""A study's items, and all the labels on one."""

import re

from django.core.paginator import Paginator
from django.db.models import Case, Count, Q, QuerySet, When
from django.db.models.fields.json import KeyTextTransform
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from annotation.models import Item, Label, LabelSet, Study
from console.access import study_view
from console.views.labeltable import label_table, marked_texts

PAGE_SIZE = 50
MAX_QUERY = 500


@require_safe
@study_view
def items(request: HttpRequest, study: Study) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()[:MAX_QUERY]
    fields = study.dataset.fields if study.dataset else []
    found = _search(study.items(), fields, query) if query else study.items().order_by("task", "pk")
    page = Paginator(found.defer("hidden"), PAGE_SIZE).get_page(request.GET.get("page"))
    shown = list(page)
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
    context = {"study": study, "query": query, "fields": fields, "arms": arms, "rows": rows}
    more = {"page": page, "has_others": bool(others)}
    return render(request, "console/items/list.html", context | more)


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


def _search(items: QuerySet[Item], fields: list[str], query: str) -> QuerySet[Item]:
    """Items whose id or texts hold the words, with the one that has them as its id first."""
    # SQLite's LIKE is quick, but knows the letter case of ASCII only.
    lookup, value = ("icontains", query) if query.isascii() else ("iregex", re.escape(query))
    texts = {f"text_{n}": KeyTextTransform(name, "fields") for n, name in enumerate(fields)}
    holds = Q(*((f"{column}__{lookup}", value) for column in ["key", *texts]), _connector=Q.OR)
    exact_first = Case(When(key=query, then=0), default=1)
    return items.alias(**texts).filter(holds).order_by(exact_first, "task", "pk")
