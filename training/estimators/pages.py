"""The report's place among the others."""

from django.db.models import Count, Q

from annotation.models import Study
from reception.studies import has_reactions
from reports.pages import PAGES, Page

SLUG = "estimates"


def register() -> None:
    PAGES[SLUG] = Page(
        SLUG,
        "Estimating PONOS",
        "training.estimators.report.build",
        stamp=stamp,
        fits=has_reactions,
        prepared="training.estimators.pages.is_prepared",
    )


def stamp(study: Study) -> str:
    """A split keeps its own PONOS, so new labels change nothing."""
    ready = study.estimators.filter(dataset=study.dataset_id or 0, ready=True).order_by("pk")
    n = Count("estimates__value", filter=Q(estimates__task__isnull=False))
    return f"{hash(tuple(ready.annotate(n=n).values_list('pk', 'n'))):x}.{study.dataset_id}"


def is_prepared(ask: object) -> bool:
    """It reads no labels."""
    return True
