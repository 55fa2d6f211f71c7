"""Timing commands, downloads and jobs beside a running server and an annotator."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import httpx

from annotation import deleting
from annotation.models import Study
from benchmarks.installation import Annotator, Installation
from benchmarks.large.building import MAIN_ARM, write_labels, write_study
from benchmarks.large.measuring import Cost, megabytes
from benchmarks.large.watching import watched
from jobs.models import ACTIVE, Job

# STUDY is the built one. The rest take a study of as many items from a file to its gold set.
COMMANDS = [
    "study list",
    "labels list STUDY",
    "gold list STUDY",
    "gold datasheet STUDY",
    "prolific rates STUDY",
    "scores list STUDY",
    "classifiers list STUDY",
    "team list STUDY",
    "log STUDY",
    f"autolabel STUDY --arm {MAIN_ARM} --base-url http://localhost --model m --dry-run",
    "report STUDY",
    "export STUDY items --output out.csv",
    "export STUDY labels --output out.csv",
    "export STUDY labels --output out.parquet",
    "export STUDY gold --output out.jsonl",
    "study create scratch.yaml",
    "labels import scratch scratch-labels.csv",
    "gold seal scratch --keep-ties",
    "archive export scratch --output out.zip",
]


def time_work(
    site: Installation,
    researcher: httpx.Client,
    annotator: Annotator,
    study: Study,
    texts: Sequence[str],
    only: str,
) -> Iterator[tuple[str, str, Cost]]:
    """A name that `only` picks may need the earlier ones that have `scratch` in theirs."""
    write_study(site.folder, "scratch", study.n_tasks, texts)
    write_labels(site.folder / "scratch-labels.csv", study.n_tasks, max(3, study.n_tasks // 200))
    _delete_scratch(Cost())
    start = f"/studies/{study.slug}/"
    cases: dict[tuple[str, str], Callable[[Cost], None]] = {
        **{
            ("command", line): partial(_command, site, line.replace("STUDY", study.slug).split())
            for line in COMMANDS
        },
        ("server", "delete scratch"): _delete_scratch,
        ("server", "export/labels/"): partial(_download, researcher, f"{start}export/labels/"),
        ("server", "reports/agreement/recompute/"): partial(_recompute, researcher, start),
    }
    for (kind, name), work in cases.items():
        if re.search(only, name):
            with watched(annotator) as cost:
                work(cost)
            yield kind, name, cost


def server_memory(process: int) -> Iterator[tuple[str, float, float]]:
    """For each of a server's processes: what it is, its megabytes now, and their peak."""
    words = Path(f"/proc/{process}/cmdline").read_text()
    known = {"celery": "worker", "spawn_main": "web"}
    name = next((name for word, name in known.items() if word in words), "supervision")
    yield name, megabytes(process), megabytes(process, "VmHWM")
    for children in Path(f"/proc/{process}/task").glob("*/children"):
        for child in children.read_text().split():
            yield from server_memory(int(child))


def _command(site: Installation, arguments: list[str], cost: Cost) -> None:
    with (
        (log := site.folder / "command.log").open("wb") as output,
        subprocess.Popen(
            [site.command, *arguments],
            cwd=site.folder,
            env=site.environment,
            stdout=output,
            stderr=output,
        ) as process,
    ):
        # Its own peak: the one that wait4 gives would start from this process's size.
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            cost.megabytes = megabytes(process.pid, "VmHWM") or cost.megabytes
            time.sleep(0.01)
    if ended[1]:
        raise RuntimeError(log.read_text())
    cost.cpu_seconds = ended[2].ru_utime + ended[2].ru_stime


def _download(researcher: httpx.Client, path: str, cost: Cost) -> None:
    with researcher.stream("GET", path) as response:
        for _ in response.raise_for_status().iter_raw():
            pass


def _recompute(researcher: httpx.Client, start: str, cost: Cost) -> None:
    token = {"csrfmiddlewaretoken": researcher.cookies["rubricate_csrf"]}
    researcher.post(f"{start}reports/agreement/recompute/", data=token).raise_for_status()
    _wait_for("compute_report")


def _delete_scratch(cost: Cost) -> None:
    for study in Study.objects.filter(slug="scratch"):
        deleting.delete_study(study)
    _wait_for("purge_study", "purge_dataset")


def _wait_for(*kinds: str) -> None:
    while Job.objects.filter(kind__in=kinds, state__in=ACTIVE).exists():
        time.sleep(0.1)
