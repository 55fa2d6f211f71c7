"""A study of generated replies, and annotators who label it over HTTP."""

import csv
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from benchmarks.installation import Annotator, Installation
from criteria import Choice, parse_rubric, rubric_source

RUBRIC = "reply-reaction"
WORDS = "a new bridge over the river would help more than another wide road ever could".split()  # noqa: SIM905


class Site:
    """One study of single replies, of about 300 characters with their context."""

    def __init__(self, folder: Path, size: int) -> None:
        self.size, self.installation = size, Installation(folder)
        self.name = f"bench-{size}-{self.installation.port}"
        self.acknowledged: list[tuple[str, str]] = []
        question = parse_rubric(rubric_source(RUBRIC)).question("reaction")
        assert isinstance(question, Choice)
        self.choices = [option.name for option in question.options]
        self.installation.run("study", "list")  # the first command migrates
        start_up = self._create(f"{self.name}-small", 1)
        self.command_seconds = self._create(self.name, size)
        self.import_seconds = self.command_seconds - start_up

    def _create(self, name: str, size: int) -> float:
        rng, folder = random.Random(1), self.installation.folder
        with (folder / "items.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "topic", "comment", "reply"])
            for n in range(size):
                comment, reply = (" ".join(rng.choices(WORDS, k=k)) for k in (30, 27))
                writer.writerow([n, rng.choice(WORDS), comment, f"{n} {reply}"])
        arms = [{"name": "all", "rubric": RUBRIC}]
        study = {"name": name, "items": {"file": "items.csv"}, "arms": arms}
        (folder / "study.yaml").write_text(json.dumps(study))
        began = time.perf_counter()
        created = self.installation.run("study", "create", "study.yaml", "--open", "--json")
        self.entry_path = json.loads(created)["entry_path"]
        return time.perf_counter() - began

    def join(self) -> Annotator:
        return Annotator(self.installation.url, self.entry_path)

    def label(self, annotator: Annotator) -> float:
        item, choice = annotator.text("reply").split()[0], random.choice(self.choices)
        milliseconds = annotator.press("save", {"0-reaction": choice})
        self.acknowledged.append((item, choice))
        return milliseconds

    def labels_a_second(self, people: int, seconds: float) -> float:
        """Nobody pauses. Any HTTP error ends the benchmark."""
        crowd = [self.join() for _ in range(people)]
        before, began = len(self.acknowledged), time.perf_counter()

        def work(annotator: Annotator) -> None:
            while time.perf_counter() - began < seconds and "data-entry" in annotator.page:
                self.label(annotator)

        with ThreadPoolExecutor(people) as pool:
            list(pool.map(work, crowd))
        return (len(self.acknowledged) - before) / (time.perf_counter() - began)

    def check_stored(self) -> None:
        rows = self.installation.exported(self.name, "labels")
        if sorted((str(r["item"]), str(r["reaction"])) for r in rows) != sorted(self.acknowledged):
            raise click.ClickException("The stored labels differ from the acknowledged ones.")
