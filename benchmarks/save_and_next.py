"""Time "save a label and show the next" at several sizes, and beside Potato.

python -m benchmarks.save_and_next [--peers FOLDER --peer-workdir FOLDER]
"""

import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from benchmarks.installation import Annotator, Installation
from criteria import Choice, parse_rubric, rubric_source

RUBRIC = "reply-reaction"
WORDS = "a new bridge over the river would help more than another wide road ever could".split()  # noqa: SIM905
CYCLES, WARM_UP, CROWD, LOAD_SECONDS = 100, 5, 16, 10


class Site:
    """One study of single replies, of about 300 characters with their context."""

    def __init__(self, folder: Path, size: int) -> None:
        self.size, self.installation = size, Installation(folder)
        self.name = f"bench-{size}-{self.installation.port}"
        self.times: list[float] = []
        self.acknowledged: list[tuple[str, str]] = []
        question = parse_rubric(rubric_source(RUBRIC)).question("reaction")
        assert isinstance(question, Choice)
        self.choices = [option.name for option in question.options]
        rng = random.Random(1)
        with (folder / "items.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "topic", "comment", "reply"])
            for n in range(size):
                comment, reply = (" ".join(rng.choices(WORDS, k=k)) for k in (30, 27))
                writer.writerow([n, rng.choice(WORDS), comment, f"{n} {reply}"])
        arms = [{"name": "all", "rubric": RUBRIC}]
        study = {"name": self.name, "items": {"file": "items.csv"}, "arms": arms}
        (folder / "study.yaml").write_text(json.dumps(study))
        began = time.perf_counter()
        created = self.installation.run("study", "create", "study.yaml", "--open", "--json")
        self.import_seconds = time.perf_counter() - began
        self.entry_path = json.loads(created)["entry_path"]

    def join(self) -> Annotator:
        return Annotator(self.installation.url, self.entry_path)

    def label(self, annotator: Annotator) -> float:
        item, choice = annotator.text("reply").split()[0], random.choice(self.choices)
        milliseconds = annotator.press("save", {"0-reaction": choice})
        self.acknowledged.append((item, choice))
        return milliseconds

    def labels_a_second(self) -> float:
        crowd = [self.join() for _ in range(CROWD)]
        before, began = len(self.acknowledged), time.perf_counter()

        def work(annotator: Annotator) -> None:
            while time.perf_counter() - began < LOAD_SECONDS and "data-entry" in annotator.page:
                self.label(annotator)

        with ThreadPoolExecutor(CROWD) as pool:
            list(pool.map(work, crowd))
        return (len(self.acknowledged) - before) / (time.perf_counter() - began)

    def check_stored(self) -> None:
        rows = self.installation.exported(self.name, "labels")
        if sorted((str(r["item"]), str(r["reaction"])) for r in rows) != sorted(self.acknowledged):
            raise click.ClickException("The stored labels differ from the acknowledged ones.")


def potato(peers: Path, workdir: Path, size: int) -> dict[str, Any]:
    command = [sys.executable, "-B", str(peers / "run.py"), "potato", "--skip-race"]
    command += ["--items", str(size), "--workdir", str(workdir)]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {"items": size, **report["cycle"], **report["load"]}


@click.command(help=__doc__)
@click.option("--items", "sizes", type=int, multiple=True, default=[10_000, 1_000_000])
@click.option("--rounds", default=5, help=f"Each is {CYCLES} labels at every size.")
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="The peers' drivers.")
@click.option("--peer-workdir", type=click.Path(path_type=Path), help="Keeps Potato installed.")
def main(sizes: list[int], rounds: int, peers: Path | None, peer_workdir: Path | None) -> None:
    report: dict[str, Any] = {"cores": os.cpu_count(), "rubricate": []}
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sites = []
        for size in sizes:
            click.echo(f"Importing {size:,} items", err=True)
            sites.append(Site(Path(tempfile.mkdtemp(dir=scratch)), size))
        with ExitStack() as servers:
            for site in sites:
                servers.enter_context(site.installation.serving())
            click.echo("Labelling", err=True)
            solos = [site.join() for site in sites]
            # The sizes take turns, so that a change in the machine's load touches all alike.
            for _ in range(rounds):
                for site, solo in zip(sites, solos, strict=True):
                    site.times += [site.label(solo) for _ in range(WARM_UP + CYCLES)][WARM_UP:]
            for site in sites:
                report["rubricate"].append(
                    {
                        "items": site.size,
                        "import_s": round(site.import_seconds, 1),
                        "p50_ms": round(statistics.median(site.times), 2),
                        "p95_ms": round(statistics.quantiles(site.times, n=20)[-1], 2),
                        "labels_per_s": round(site.labels_a_second(), 1),
                    }
                )
                site.check_stored()
        smallest, largest = report["rubricate"][0], report["rubricate"][-1]
        report["largest_over_smallest_p50"] = round(largest["p50_ms"] / smallest["p50_ms"], 2)
        if peers:
            click.echo("Running Potato", err=True)
            report["potato"] = peer = potato(peers, peer_workdir or scratch, smallest["items"])
            report["times_faster_than_potato"] = {
                "p50": round(peer["p50_ms"] / smallest["p50_ms"], 1),
                "labels_per_s": round(smallest["labels_per_s"] / peer["labels_per_s"], 1),
            }
    click.echo(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
