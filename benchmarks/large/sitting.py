"""One sitting of the benchmark: build what is missing, and time everything on both studies."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module

import click
import httpx
from django.test import Client
from django.test.utils import override_settings

from accounts.researchers import first_researcher
from annotation import deleting, studies
from annotation.loading import load_study
from annotation.models import Rater, Study
from benchmarks.installation import Annotator, Installation
from benchmarks.large.building import MAIN_ARM, build_study, write_study
from benchmarks.large.measuring import Cost
from benchmarks.large.pages import run_jobs, time_pages
from benchmarks.large.work import server_memory, time_work
from benchmarks.llm_run import standin

# By kind and name, the cost on each study.
Costs = dict[tuple[str, str], dict[str, Cost]]

MODEL_LABELS = 1000
ANNOTATORS_ITEMS = 20_000


def built(site: Installation, name: str, items: int, people: int, texts: Sequence[str]) -> Study:
    """The study of that name from an earlier sitting, if it is complete, or else a new one."""
    slug = f"{name}-{items}-{people}"
    if study := Study.objects.filter(slug=slug).first():
        if study.runs.filter(label_set__raters__simulated=True).exists():
            return study
        deleting.delete_study(study)
        run_jobs()
    click.echo(f"Building {slug}", err=True)
    study = build_study(site.folder, slug, first_researcher(), items, people, texts)
    with standin(latency=0) as url:
        model = ["--model=stand-in", f"--base-url={url}", f"--limit={min(items, MODEL_LABELS)}"]
        site.run("autolabel", slug, f"--arm={MAIN_ARM}", *model)
    Rater.objects.filter(label_set__run__study=study).update(simulated=True)
    return study


@override_settings(ALLOWED_HOSTS=["testserver"])
def pages(sizes: dict[str, Study], only: str) -> Costs:
    import_module("rubricate.wsgi")  # for the web process's setting of the garbage collector
    costs: Costs = defaultdict(dict)
    client = Client()
    client.force_login(first_researcher())
    list(time_pages(client, sizes["small"], only))  # so that no page pays for an import
    for size, study in sizes.items():
        for kind, name, cost in time_pages(client, study, only):
            costs[kind, name][size] = cost
            _tell(size, name, cost)
    return costs


def work(
    site: Installation, sizes: dict[str, Study], texts: Sequence[str], only: str
) -> tuple[Costs, list[tuple[str, float, float]]]:
    """Also the server's memory afterwards."""
    costs: Costs = defaultdict(dict)
    path = write_study(site.folder, f"busy-{secrets.token_hex(4)}", ANNOTATORS_ITEMS, texts)
    studies.open_study(busy := load_study(path, first_researcher()))
    client = httpx.Client(base_url=site.url, follow_redirects=True, trust_env=False, timeout=600)
    try:
        with site.serving() as link, client as researcher:
            researcher.get(link).raise_for_status()
            annotator = Annotator(site.url, busy.entry_path)
            for size, study in sizes.items():
                for kind, name, cost in time_work(site, researcher, annotator, study, texts, only):
                    costs[kind, name][size] = cost
                    _tell(size, name, cost)
            return costs, list(server_memory(site.server.pid))
    finally:
        deleting.delete_study(busy)
        run_jobs()


def _tell(size: str, name: str, cost: Cost) -> None:
    if cost.seconds > 1:
        click.echo(f"{size}: {name} took {cost.seconds:.1f} s", err=True)
