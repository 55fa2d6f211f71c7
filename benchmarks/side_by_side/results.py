"""The agreement report, computed afresh, and the CSV export, each through a running server."""

import html
import json
import random
import re
import secrets
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import click
import httpx

from benchmarks.installation import Installation
from benchmarks.side_by_side.drivers import Drivers
from tabular.write import save_table

CHOICES = ("supportive", "neutral", "critical", "hostile", "unclear")
LABELS_AN_ITEM, RATERS, TURNS = 3, 20, 3
PAGE = "/studies/bench/reports/agreement/"

Labels = list[tuple[str, str, str]]
Turn = Callable[[], dict[str, float]]  # does the work anew: its seconds, α and exported rows


def measure(drivers: Drivers, peers: Sequence[str], n_labels: int) -> dict[str, dict[str, float]]:
    labels = make_labels(n_labels, RATERS)
    starts = {"potato": potato, "label-studio": label_studio}
    tools = {"rubricate": rubricate} | {name: partial(starts[name], drivers) for name in peers}
    with ExitStack() as stack:
        click.echo(f"Reporting on and exporting {n_labels:,} labels", err=True)
        running = {name: stack.enter_context(start(labels)) for name, start in tools.items()}
        # The tools take turns, so that a change in the machine's load touches all alike.
        turns = [{name: turn() for name, turn in running.items()} for _ in range(TURNS + 1)][1:]
    found = {
        name: {key: statistics.median(turn[name][key] for turn in turns) for key in figures}
        for name, figures in turns[0].items()
    }
    alpha = found["rubricate"]["alpha"]
    for name, own in found.items():
        if own["rows"] != n_labels or abs(own.get("alpha", alpha) - alpha) > 1e-4:
            raise click.ClickException(f"{name} worked on other labels: {own}")
    return found


def make_labels(n_labels: int, n_raters: int) -> Labels:
    rng, labels = random.Random(1), []
    for item in range(n_labels // LABELS_AN_ITEM):
        truth = rng.choice(CHOICES)
        for rater in rng.sample(range(n_raters), LABELS_AN_ITEM):
            choice = truth if rng.random() < 0.7 else rng.choice(CHOICES)
            labels.append((f"item-{item:07}", f"rater{rater}", choice))
    return labels


@contextmanager
def rubricate(labels: Labels) -> Iterator[Turn]:
    def turn() -> dict[str, float]:
        began = time.perf_counter()
        token = {"csrfmiddlewaretoken": http.cookies["rubricate_csrf"]}
        page = http.post(f"{PAGE}recompute/", data=token).raise_for_status().text
        while 'class="job"' in page:
            time.sleep(0.1)
            page = http.get(PAGE).raise_for_status().text
        figures = {"report_without_plots_s": time.perf_counter() - began}
        plots = map(html.unescape, re.findall(r'<img src="([^"]+)"', page))
        with ThreadPoolExecutor() as pool:  # as a browser does
            for response in pool.map(http.get, plots):
                response.raise_for_status()
        figures["report_s"] = time.perf_counter() - began
        [group] = http.get(f"{PAGE}figures.json").json()["sets"]
        figures["alpha"] = group["coefficients"]["krippendorff_alpha"]["value"]
        return figures | _export(lambda: http.get("/studies/bench/export/labels/").content)

    with tempfile.TemporaryDirectory() as scratch:
        site = _installation(Path(scratch), labels)
        with site.serving() as link, _client(site.url) as http:
            http.get(link).raise_for_status()
            yield turn


def _installation(folder: Path, labels: Labels) -> Installation:
    question = {"name": "tone", "type": "choice", "options": [{"name": c} for c in CHOICES]}
    (folder / "tone.yaml").write_text(json.dumps({"name": "tone", "questions": [question]}))
    arms = [{"name": "all", "rubric": "tone.yaml"}]
    study = {"name": "bench", "items": {"file": "items.csv"}, "arms": arms}
    (folder / "study.yaml").write_text(json.dumps(study))
    items = ((item, f"The text of {item}") for item, _, _ in labels[::LABELS_AN_ITEM])
    save_table(folder / "items.csv", {"id": str, "text": str}, items)
    save_table(folder / "labels.csv", dict.fromkeys(["item", "rater", "label"], str), labels)
    site = Installation(folder)
    site.run("study", "create", "study.yaml")
    site.run("labels", "import", "bench", "labels.csv", "--outcome", "tone")
    return site


@contextmanager
def potato(drivers: Drivers, labels: Labels) -> Iterator[Turn]:
    """It saves too few labels a second, so they are written into its state files."""
    key = secrets.token_hex(16)

    def export() -> bytes:
        answer = http.post("/admin/api/export", json={"format": "csv"}).raise_for_status().json()
        return Path(peer.folder, answer["files_written"][0]).read_bytes()

    def turn() -> dict[str, float]:
        began = time.perf_counter()
        http.get("/admin/iaa?format=html").raise_for_status()
        between = time.perf_counter()
        answer = http.get("/admin/iaa?format=json").raise_for_status().json()
        figures = {"report_s": between - began, "report_json_s": time.perf_counter() - between}
        figures["alpha"] = answer["schemas"]["tone"]["metrics"]["alpha_nominal"]
        return figures | _export(export)

    with drivers.peer("potato") as peer, _client(peer.url, {"X-API-Key": key}) as http:
        config = peer.config() | {"admin_api_key": key}
        peer.config = lambda: config
        peer.start(drivers.module("workload").make_items(len(labels) // LABELS_AN_ITEM))
        person = peer.sign_up("pattern")
        person.fetch()
        person.submit()
        person.advance()
        peer.stop_server()
        _write_states(peer.folder / "output", labels)
        peer.serve()
        yield turn


@contextmanager
def label_studio(drivers: Drivers, labels: Labels) -> Iterator[Turn]:
    """Its free edition has no agreement report. The labels are copies of one that it stored."""
    with drivers.peer("label-studio") as peer:
        peer.start(drivers.module("workload").make_items(len(labels) // LABELS_AN_ITEM))
        person = peer.sign_up("pattern")
        person.fetch()
        person.submit()
        peer.database.query(f"""
            CREATE TEMP TABLE copies AS SELECT label.*, task.id AS task
                FROM task_completion label, task, generate_series(1, {LABELS_AN_ITEM});
            UPDATE copies SET task_id = task, unique_id = gen_random_uuid(),
                id = nextval(pg_get_serial_sequence('task_completion', 'id'));
            ALTER TABLE copies DROP task;
            DELETE FROM task_completion;
            INSERT INTO task_completion SELECT * FROM copies;
            UPDATE task SET is_labeled = true, total_annotations = {LABELS_AN_ITEM};
            ANALYZE
        """)
        path = "/api/projects/1/export?exportType=CSV"
        yield lambda: _export(lambda: person.call("GET", path, timeout=600).content)


def _export(fetch: Callable[[], bytes]) -> dict[str, float]:
    began = time.perf_counter()
    content = fetch()
    return {"export_s": time.perf_counter() - began, "rows": len(content.splitlines()) - 1}


def _write_states(output: Path, labels: Labels) -> None:
    """In the pattern of the one file that Potato wrote itself."""
    pattern = output / "pattern" / "user_state.json"
    state = json.loads(pattern.read_text())
    shutil.rmtree(pattern.parent)
    by_rater: dict[str, dict[str, object]] = defaultdict(dict)
    for item, rater, choice in labels:
        by_rater[rater][item] = [[{"schema": "tone", "name": choice}, choice]]
    for rater, answers in by_rater.items():
        own = {"instance_id_ordering": list(answers), "instance_id_to_label_to_value": answers}
        (output / rater).mkdir()
        (output / rater / pattern.name).write_text(json.dumps(state | own | {"user_id": rater}))


def _client(url: str, headers: dict[str, str] | None = None) -> httpx.Client:
    headers = {"Connection": "close"} | (headers or {})
    return httpx.Client(
        base_url=url, headers=headers, follow_redirects=True, trust_env=False, timeout=600
    )
