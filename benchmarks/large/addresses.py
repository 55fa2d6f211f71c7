"""Every address that a researcher can read on a study, found by walking the console's URLs."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from django.urls import URLPattern, URLResolver

from annotation.models import Study
from console import urls
from recruitment.models import Submission
from reports.pages import PAGES

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>|\(\?P<(\w+)>[^)]*\)")

# Other ways to ask a page, which take other queries.
VARIANTS = {
    "studies/<slug>/items/": ["?page=99999999", "?q=people", "?q=nowhere-to-be-found", "?q=né"],
    "studies/<slug>/participants/": ["?page=99999999", "?failed=1"],
    "api/studies/<slug>/items/": ["?q=nowhere-to-be-found", "?item=7"],
    "api/studies/<slug>/labels/": ["?item=7", "?rater=P005"],
    "studies/<slug>/fill/": ["?shown=open"],
}
# These take as long as their file is large, so they are timed apart.
DOWNLOADS = re.compile(r"<table>|archive/download|\.<format>|\.<ext>|\.svg|\.zip")


def addresses(study: Study) -> tuple[dict[str, str], list[str]]:
    """By a name that is the same for every study. Also the routes that this one has no rows for."""
    found: dict[str, str] = {}
    unreached, known = [], _values(study)
    for route in _routes(urls.urlpatterns):
        if DOWNLOADS.search(route):
            continue
        slots = re.findall(r"(?:([\w-]+)/)?<(\w+)>", route)
        choices = [known.get(name, known.get(before, [])) for before, name in slots]
        if not all(choices):
            unreached.append(route)
        for chosen in product(*choices):
            path, name = route, route
            for (_, slot), value, others in zip(slots, chosen, choices, strict=True):
                path = path.replace(f"<{slot}>", str(value), 1)
                name = name.replace(f"<{slot}>", str(value)) if len(others) > 1 else name
            found |= {name + query: f"/{path}{query}" for query in ["", *VARIANTS.get(route, [])]}
    return found, unreached


def _routes(patterns: Sequence[URLPattern | URLResolver], start: str = "") -> Iterator[str]:
    for each in patterns:
        route = start + PARAMETER.sub(r"<\1\2>", str(each.pattern)).strip("^$")
        if isinstance(each, URLResolver):
            yield from _routes(each.url_patterns, route)
        else:
            yield route


def _values(study: Study) -> dict[str, Sequence[object]]:
    """By a parameter's name or, for a plain key, by the word before it."""

    def first(rows: Any, column: str = "pk") -> list[object]:
        return list(rows.order_by("pk").values_list(column, flat=True)[:1])

    arm = study.arms.earliest("pk")
    people = arm.participants.filter(rater__excluded=False)
    return {
        "slug": [study.slug],
        "page": [slug for slug, page in PAGES.items() if page.fits(study)],
        "number": first(study.gold_sets, "number"),
        "outcome": ["aggression_level"],
        "built-in": [arm.rubric.name],
        "rubrics": [arm.rubric_id],
        "participants": first(people),
        "review": first(Submission.objects.filter(participant__in=people)),
        "label-sets": [arm.label_set_id],
        **dict.fromkeys(["models", "runs"], first(study.runs)),
        **dict.fromkeys(["arms", "preview"], (arm.pk,)),
        **dict.fromkeys(["source", "label_set"], (arm.label_set_id,)),
        **dict.fromkeys(["item", "item_id", "items"], first(study.items())),
    }
