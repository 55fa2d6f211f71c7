"""Time the agreement report, computed afresh through its page, and beside Potato's.

python -m benchmarks.report [--labels N] [--peers FOLDER --peer-workdir FOLDER]
"""

import html
import json
import os
import random
import re
import secrets
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path

import click
import httpx

from benchmarks.installation import Installation
from tabular.write import save_table

CHOICES = ("supportive", "neutral", "critical", "hostile", "unclear")
LABELS_AN_ITEM = 3
PAGE = "/studies/bench/reports/agreement/"

Labels = list[tuple[str, str, str]]
# Each call asks for a report anew, and returns its α and the seconds of each stage.
Timer = Callable[[], tuple[float, dict[str, float]]]


def make_labels(n_labels: int, n_raters: int) -> Labels:
    rng, labels = random.Random(1), []
    for item in range(n_labels // LABELS_AN_ITEM):
        truth = rng.choice(CHOICES)
        for rater in rng.sample(range(n_raters), LABELS_AN_ITEM):
            choice = truth if rng.random() < 0.7 else rng.choice(CHOICES)
            labels.append((f"item-{item:07}", f"rater{rater}", choice))
    return labels


@contextmanager
def rubricate(folder: Path, labels: Labels) -> Iterator[Timer]:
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

    def timer() -> tuple[float, dict[str, float]]:
        began = time.perf_counter()
        token = {"csrfmiddlewaretoken": http.cookies["rubricate_csrf"]}
        page = http.post(f"{PAGE}recompute/", data=token).raise_for_status().text
        seconds = {"first_answer_s": time.perf_counter() - began}
        while 'class="job"' in page:
            time.sleep(0.1)
            page = http.get(PAGE).raise_for_status().text
        seconds["page_s"] = time.perf_counter() - began
        plots = map(html.unescape, re.findall(r'<img src="([^"]+)"', page))
        with ThreadPoolExecutor() as pool:  # as a browser does
            for response in pool.map(http.get, plots):
                response.raise_for_status()
        seconds["page_and_plots_s"] = time.perf_counter() - began
        [group] = http.get(f"{PAGE}figures.json").json()["sets"]
        return group["coefficients"]["krippendorff_alpha"]["value"], seconds

    with site.serving() as link, _client(site.url) as http:
        http.get(link).raise_for_status()
        yield timer


@contextmanager
def potato(peers: Path, workdir: Path, folder: Path, labels: Labels) -> Iterator[Timer]:
    """It saves a dozen labels a second, so the rest are written into its state files."""
    sys.path.insert(0, str(peers))
    sys.dont_write_bytecode = True
    workload, kind = import_module("workload"), import_module("potato_peer").Potato
    workload.ensure_venv(venv := workdir.resolve() / "potato-venv", kind.requirements)
    key = secrets.token_hex(16)

    def timer() -> tuple[float, dict[str, float]]:
        began = time.perf_counter()
        http.get("/admin/iaa?format=html").raise_for_status()
        between = time.perf_counter()
        figures = http.get("/admin/iaa?format=json").raise_for_status().json()
        seconds = {"page_s": between - began, "json_s": time.perf_counter() - between}
        return figures["schemas"]["tone"]["metrics"]["alpha_nominal"], seconds

    with closing(kind(venv, folder)) as peer, _client(peer.url, {"X-API-Key": key}) as http:
        config = peer.config() | {"admin_api_key": key}
        peer.config = lambda: config
        peer.start(workload.make_items(len(labels) // LABELS_AN_ITEM))
        person = peer.sign_up("pattern")
        person.fetch()
        person.submit()
        person.advance()
        peer.stop_server()
        _write_states(folder / "output", labels)
        peer.serve()
        yield timer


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


@click.command(help=__doc__)
@click.option("--labels", "n_labels", default=30_000, help=f"{LABELS_AN_ITEM} an item.")
@click.option("--raters", "n_raters", default=20)
@click.option("--rounds", default=5, help="After one that is not counted.")
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="The peers' drivers.")
@click.option("--peer-workdir", type=click.Path(path_type=Path), help="Keeps Potato installed.")
def main(
    n_labels: int, n_raters: int, rounds: int, peers: Path | None, peer_workdir: Path | None
) -> None:
    labels = make_labels(n_labels, n_raters)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        tools = {"rubricate": rubricate}
        if peers:
            tools["potato"] = partial(potato, peers, peer_workdir or scratch)
        timers = {}
        for name, start in tools.items():
            click.echo(f"Loading {len(labels):,} labels into {name}", err=True)
            timers[name] = stack.enter_context(start(Path(tempfile.mkdtemp(dir=scratch)), labels))
        # The tools take turns, so that a change in the machine's load touches both alike.
        turns = [{name: timer() for name, timer in timers.items()} for _ in range(rounds + 1)][1:]
    found = {
        name: {"alpha": round(alpha, 6)}
        | {key: round(statistics.median(turn[name][1][key] for turn in turns), 3) for key in stages}
        for name, (alpha, stages) in turns[0].items()
    }
    if peers:
        ours, theirs = found["rubricate"], found["potato"]
        if abs(ours["alpha"] - theirs["alpha"]) > 1e-4:
            raise click.ClickException(f"The tools measured different labels: {found}")
        found["times_faster_than_potato"] = {
            f"{own} against its {other}": round(theirs[other] / ours[own], 1)
            for own, other in product(["page_s", "page_and_plots_s"], ["page_s", "json_s"])
        }
    head = {"cores": os.cpu_count(), "labels": len(labels), "raters": n_raters}
    click.echo(json.dumps(head | found, indent=2))


if __name__ == "__main__":
    main()
