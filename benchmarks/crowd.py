"""Time many annotators who each save at a steady pace.

python -m benchmarks.crowd
"""

import json
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from benchmarks.installation import Annotator
from benchmarks.labelling import Site


@click.command(help=__doc__)
@click.option("--items", default=100_000)
@click.option("--people", default=1000)
@click.option("--every", default=10.0, help="Seconds between one person's labels.")
@click.option("--rounds", default=4)
def main(items: int, people: int, every: float, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(Path(scratch), items)
        with site.installation.serving():
            crowd = [site.join() for _ in range(people)]
            began = time.perf_counter() + 1

            def work(annotator: Annotator) -> list[float]:
                """A wait counts from when the label was due, so a stall can't hide behind it."""
                first, waits = began + random.uniform(0, every), []
                for due in (first + every * n for n in range(rounds)):
                    time.sleep(max(0, due - time.perf_counter()))
                    site.label(annotator)
                    waits.append((time.perf_counter() - due) * 1000)
                return waits

            with ThreadPoolExecutor(people) as pool:
                waits = [wait for own in pool.map(work, crowd) for wait in own]
        site.check_stored()
    cuts = statistics.quantiles(waits, n=100)
    figures = {"p50_ms": cuts[49], "p95_ms": cuts[94], "longest_ms": max(waits)}
    rounded = {name: round(value, 1) for name, value in figures.items()}
    click.echo(json.dumps({"people": people, "labels": len(waits), **rounded}, indent=2))


if __name__ == "__main__":
    main()
