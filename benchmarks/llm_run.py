"""Time an LLM run against a loopback stand-in, with its memory and its effect on annotators.

python -m benchmarks.llm_run [--items 1000 --items 100000 --seconds 20]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import httpx

from benchmarks.children import wait_for
from benchmarks.labelling import Site

LATENCY, CONCURRENCY = 0.4, 32
WARM_UP_CALLS = 2 * CONCURRENCY
PAGES, THINKING = 100, 0.02


@contextmanager
def standin(latency: float) -> Iterator[str]:
    command = [sys.executable, "-m", "tests.openai_standin", "--latency", str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@contextmanager
def labelling(site: Site, url: str) -> Iterator[subprocess.Popen[bytes]]:
    """`rubricate autolabel`, from the moment that it is in full flow."""
    command = [site.installation.command, "autolabel", site.name, "--model", "gpt-6-luna"]
    command += ["--base-url", url, "--concurrency", str(CONCURRENCY)]
    environment = site.installation.environment | {"OPENAI_API_KEY": ""}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            while calls(url) < WARM_UP_CALLS:
                if process.poll() is not None:
                    raise click.ClickException("The run ended early.")
                time.sleep(0.1)
            yield process
        finally:
            process.terminate()


def calls(url: str) -> int:
    with httpx.Client(trust_env=False, verify=False) as http:  # plain HTTP: skip loading the CAs
        return int(http.get(f"{url}/count").json()["count"])


def speed(site: Site, seconds: float) -> float:
    seconds = min(seconds, (site.size - 4 * WARM_UP_CALLS) * LATENCY / CONCURRENCY)
    with standin(LATENCY) as url, labelling(site, url):
        before, began = calls(url), time.perf_counter()
        time.sleep(seconds)
        return (calls(url) - before) / (time.perf_counter() - began)


def whole_run(site: Site) -> dict[str, float]:
    """To the end, with no latency, so that 100,000 items take minutes. Unix only."""
    with standin(0) as url, labelling(site, url) as process:
        cost = wait_for(process)
    return {
        "peak_mb": round(cost.peak_bytes / 2**20, 1),
        "cpu_ms_per_call": round(cost.cpu / site.size * 1000, 2),
    }


def annotators(site: Site, rounds: int) -> dict[str, float]:
    """Save-and-next without and with a run, in turns so that other load touches both alike."""
    times: dict[str, list[float]] = {"alone": [], "beside_a_run": []}
    with site.installation.serving():
        annotator = site.join()

        def label(kind: str) -> None:
            for _ in range(PAGES):
                time.sleep(THINKING)
                times[kind].append(site.label(annotator))

        for _ in range(rounds):
            label("alone")
            with standin(LATENCY) as url, labelling(site, url):
                label("beside_a_run")
    report = {}
    for kind, each in times.items():
        report[f"{kind}_p50_ms"] = round(statistics.median(each), 1)
        report[f"{kind}_p95_ms"] = round(statistics.quantiles(each, n=20)[-1], 1)
    return report | {"slowdown": round(report["beside_a_run_p50_ms"] / report["alone_p50_ms"], 2)}


@click.command(help=__doc__)
@click.option("--items", "sizes", type=click.IntRange(1000), multiple=True, default=[1000, 100_000])
@click.option("--seconds", default=20.0, help="For which the calls are counted.")
@click.option("--rounds", default=3, help=f"Each is {PAGES} labels without and with a run.")
@click.option("--memory/--no-memory", default=True, help="Also run each size to its end.")
def main(sizes: list[int], seconds: float, rounds: int, memory: bool) -> None:
    report: dict[str, Any] = {"cores": os.cpu_count(), "sizes": []}
    with tempfile.TemporaryDirectory() as scratch:
        for size in sizes:
            click.echo(f"{size:,} items", err=True)
            site = Site(Path(tempfile.mkdtemp(dir=scratch)), size)
            rate = speed(site, seconds)
            row = {"items": size, "calls_per_s": round(rate, 1)}
            row["share_of_limit"] = round(rate * LATENCY / CONCURRENCY, 3)
            if size == max(sizes):
                report["annotators"] = annotators(site, rounds)
            report["sizes"].append(row | (whole_run(site) if memory else {}))
    click.echo(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
