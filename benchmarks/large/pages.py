"""Timing pages and endpoints in this process, through Django's test client."""

import html
import re
from collections.abc import Iterator

from django.test import Client

from annotation.models import Study
from benchmarks.large.addresses import addresses
from benchmarks.large.measuring import Cost, measured
from jobs.models import ACTIVE, Job
from jobs.running import run_step

TURNS = 3
NOT_A_PAGE = (404, 405)  # in this study, or for GET


def time_pages(client: Client, study: Study, only: str) -> Iterator[tuple[str, str, Cost]]:
    """Each page with no report stored, the jobs that it starts, and then the page as it stays."""
    study.touch()
    study.reports.all().delete()
    for name, path in addresses(study)[0].items():
        if not re.search(only, name):
            continue
        with measured() as first:
            status = client.get(path).status_code
        if status in NOT_A_PAGE:
            continue
        if Job.objects.filter(state__in=ACTIVE).exists():
            with measured() as cost:
                run_jobs()
            yield "job", name, cost
        later, text = _median(client, path)
        yield "page", name, later
        if first.queries != later.queries:
            yield "page", f"{name}, first look", first
        for plot in re.findall(r'<img src="([^"]+/plots/[^"]+)"', text):
            stem = plot.partition("/plots/")[2].partition("?")[0]
            yield "page", f"{name}plots/{stem}", _median(client, html.unescape(plot))[0]


def run_jobs() -> None:
    while job := Job.objects.filter(state__in=ACTIVE).first():
        Job.objects.filter(pk=job.pk).update(lease="")  # an earlier run may have been cut off
        run_step(job.pk)
        job.refresh_from_db()
        if job.state == Job.State.FAILED:
            raise RuntimeError(f"{job} failed: {job.message}")


def _median(client: Client, path: str) -> tuple[Cost, str]:
    costs = []
    for _ in range(TURNS):
        with measured() as cost:
            content = client.get(path).getvalue()
        costs.append(cost)
    return sorted(costs, key=lambda cost: cost.seconds)[TURNS // 2], content.decode(errors="ignore")
