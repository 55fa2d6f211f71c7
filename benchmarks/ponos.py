"""Time `rubricate ponos`, and the two-axis page with a choice that it has not seen before.

python -m benchmarks.ponos [--replies N] [--messages N]
"""

import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import click
import numpy as np
import polars as pl

from benchmarks.installation import Installation

REPLIES_A_MESSAGE = 5


def write_replies(path: Path, n: int) -> None:
    rng = np.random.default_rng(1)
    message = np.arange(n) // REPLIES_A_MESSAGE
    hostility, noise = rng.random((2, message[-1] + 1))[:, message]
    columns = {
        "id": np.arange(n),
        "parent_id": message,
        "sentiment": np.where(rng.random(n) < hostility / 2, -1, rng.integers(0, 2, n)),
        "score": rng.integers(-5, 100, n),
        "time": 1_700_000_000 + rng.integers(0, 10**7, n),
        "toxicity": (0.2 * hostility + 0.8 * noise) ** 4,
        "other": noise,
    }
    texts = {"comment": pl.format("Comment {}", "parent_id"), "reply": pl.format("Reply {}", "id")}
    pl.DataFrame(columns).with_columns(**texts).write_csv(path)


def timed(work: Callable[[], object]) -> dict[str, float]:
    began, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return {"wall_s": time.perf_counter() - began, "cpu_s": sum(os.times()[:4]) - cpu}


def time_pages(folder: Path, n_messages: int) -> dict[str, object]:
    """In this process, with an imported score and one of Moderation's shape."""
    write_replies(folder / "items.csv", n_messages * REPLIES_A_MESSAGE)
    spec = {
        "name": "bench",
        "items": {"file": "items.csv"},
        "arms": [{"name": "all", "rubric": "reply-sentiment"}],
        "imported_labels": [{"name": "given", "column": "sentiment", "outcome": "sentiment"}],
    }
    (folder / "study.yaml").write_text(json.dumps(spec))
    site = Installation(folder)
    site.run("study", "create", "study.yaml")
    os.environ.update(site.environment)

    from rubricate.bootstrap import start_django

    start_django()
    from django.test import Client

    from accounts.researchers import find_researcher
    from annotation.studies import find_study
    from jobs.models import Job
    from reception.scoring import moderation, scorers

    study, rng = find_study("bench"), np.random.default_rng(2)
    scorer = scorers.add(study, "moderation", categories=moderation.CATEGORIES)
    numbers = rng.random((n_messages, 1 + len(scorer.categories))) ** 4
    scorers.store(scorer, Job.objects.create(state="running"), dict(enumerate(numbers.tolist())))
    client = Client(headers={"host": "127.0.0.1"})
    client.force_login(find_researcher(None))

    def look(page: str, **query: float) -> None:
        response = client.get(f"/studies/bench/reports/{page}?{urlencode(query)}")
        assert b"PONOS" in response.content
        assert b'class="job"' not in response.content

    def median(page: str, name: str, values: list[float]) -> dict[str, float]:
        runs = [timed(partial(look, page, **{name: value})) for value in values]
        return {key: statistics.median(run[key] for run in runs) for key in runs[0]}

    quantiles = [0.6, 0.7, 0.8, 0.9, 0.95]
    return {
        "import_scores": timed(lambda: site.run("scores", "import", "bench", "--column=toxicity")),
        "after_new_labels": timed(lambda: site.run("report", "bench", "--page", "two-axes")),
        "two_axes_new_choice": median("two-axes/", "quantile", quantiles),
        "two_axes_again": median("two-axes/", "quantile", quantiles),
        "its_plot": median("two-axes/plots/plane.svg", "quantile", quantiles),
        "ponos_new_choice": median("ponos/", "early", [1, 2, 3, 4, 5]),
    }


@click.command(help=__doc__)
@click.option("--replies", default=1_000_000, help="For the command.")
@click.option(
    "--messages", default=100_000, help=f"For the pages, {REPLIES_A_MESSAGE} replies each."
)
def main(replies: int, messages: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_replies(folder / "replies.csv", replies)
        options = ["--message=parent_id", "--label=sentiment", "--weight=score", "--time=time"]
        run = partial(Installation(folder).run, "ponos", "replies.csv", *options, "--early=3")
        click.echo(json.dumps({"command": timed(run), **time_pages(folder, messages)}, indent=2))


if __name__ == "__main__":
    main()
