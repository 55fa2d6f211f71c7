"""The choices that these reports share: whose labels, which messages, and which scorer."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from annotation import sql
from reception import axes, digests
from reception.models import Score, Scorer
from reception.ponos import Array
from reception.scoring.scorers import usable
from reception.studies import has_reactions, reaction_sources, why_no_threads
from reports.ask import Ask
from reports.choosing import choose_outcome, choose_set
from reports.document import Block, Document, Empty
from reports.sources import Source
from reports.wording import count
from tabular.errors import InputError

MOST_COMMUNITIES = 200
SIMULATED_SCORES = "Includes simulated scores."
TOP_ONLY = "Some messages count their top replies only."
TIES = {"low": "Count as low", "high": "Count as high"}


@dataclass
class Chosen:
    ask: Ask
    source: Source
    outcome: str
    community: str = ""

    @cached_property
    def reception(self) -> digests.Reception:
        return digests.reception_of(self.ask, self.source, self.outcome)

    @property
    def simulated(self) -> bool:
        raters = self.source.raters.values()
        return self.ask.study.is_demo and any(r.simulated and not r.excluded for r in raters)

    def messages(self, k: int | None = None) -> pl.DataFrame:
        """With their measures. Where there are several communities, one can be chosen."""
        frame = self.reception.measured(k)
        sizes = frame.filter(pl.col("community") != "")["community"].value_counts()
        names = sizes.sort("count", "community", descending=True)["community"][:MOST_COMMUNITIES]
        if len(names) < 2:
            return frame
        options = {"": "All"} | {name: name for name in sorted(names)}
        one = self.community = self.ask.one("community", "Community", options)
        return frame.filter(pl.col("community") == one) if one else frame

    def counted(self, n: int) -> str:
        return count(n, "message") + f" in “{self.community}”" * bool(self.community)

    def query(self, **more: Any) -> dict[str, Any]:
        """The choices so far, to carry to another page."""
        return {c.name: c.chosen[0] for c in self.ask.controls if c.chosen[0]} | more

    def document(self, blocks: list[Block], data: dict[str, Any], of: pl.DataFrame) -> Document:
        """A plot or table leaves the page alone, so each says if `of` lacks some replies."""
        top_only = bool((of["n_replies"] > of["kept"]).any())
        head = {"labels": self.source.name, "outcome": self.outcome, "top_replies_only": top_only}
        document = Document(blocks, head | data, simulated=self.simulated)
        if top_only:
            document.mark(TOP_ONLY)
        return document


def choose(ask: Ask) -> Chosen | None:
    if not (sources := reaction_sources(ask.study, ask.sources)):
        return None
    outcome, sources = choose_outcome(ask, sources)
    return Chosen(ask, choose_set(ask, sources, label="Labels of"), outcome)


def is_prepared(ask: Ask) -> bool:
    """With the labels digested, any other choice is quick at any size."""
    chosen = choose(replace(ask, controls=[]))
    return chosen is None or digests.current(ask, chosen.source, chosen.outcome).exists()


def nothing_yet(ask: Ask) -> Document:
    if not has_reactions(ask.study):
        return Document([Empty("This study has no threads", why_no_threads(ask.study))])
    text = (
        "PONOS is the share of a message's replies that are negative. It appears once people or a "
        "run from the Models tab have labelled replies, or labels have been imported."
    )
    return Document([Empty("No reply has a label yet", text)])


class Plane:
    """The messages that have both a PONOS and a score, and where each lies."""

    def __init__(self, chosen: Chosen, scorers: list[Scorer]) -> None:
        self.chosen, self.scorers, ask = chosen, scorers, chosen.ask
        self.all = chosen.messages()
        by_key = {str(each.pk): each for each in scorers}
        self.scorer = by_key[ask.one("scorer", "Scorer", {k: str(s) for k, s in by_key.items()})]
        self.names = ["Highest category", *self.scorer.categories]
        self.category = ask.one("category", "Category", {name: name for name in self.names})
        with ask.together():
            self.quantile = float(ask.number("quantile", "Quantile", 0.75, 0.5, 0.999))
            self.ties_high = ask.one("ties", "Ties at a threshold", TIES) == "high"
            self.least = int(ask.number("least", "Least replies", 1, 1, 100))
        self.measured = self.all.filter(pl.col("n") >= self.least)
        self.scores = self.scores_of(self.scorer)
        score = pl.Series(self.scores[:, self.names.index(self.category)], nan_to_null=True)
        self.messages = self.measured.with_columns(score=score).drop_nulls("score")

    @classmethod
    def of(cls, chosen: Chosen) -> "Plane":
        if not (scorers := list(usable(chosen.ask.study))):
            raise InputError("No message has a score yet.")
        return cls(chosen, scorers)

    @property
    def title(self) -> str:
        return f"{self.scorer}: {self.category}" if len(self.names) > 1 else str(self.scorer)

    def scores_of(self, scorer: Scorer) -> Array:
        """A row for each measured message: the score, then each category's. NaN where none."""
        width = 1 + len(scorer.categories)
        statement = f"SELECT task, numbers FROM {Score._meta.db_table} WHERE scorer_id = %s"
        rows = sql.rows(f"{statement} AND numbers IS NOT NULL", scorer.pk)
        found = np.full((self.chosen.ask.study.n_tasks, width), np.nan)
        numbers = np.frombuffer(b"".join([row[1] for row in rows]), "<f8")
        found[[row[0] for row in rows]] = numbers.reshape(-1, width)
        return found.take(self.measured["task"].to_numpy(), axis=0)

    @cached_property
    def splits(self) -> tuple[axes.Split, axes.Split]:
        """Of PONOS, and of the score."""
        if self.messages.is_empty():
            raise InputError("With these choices, no message has both a PONOS and a score.")
        reception, text = (
            axes.Split.at(self.messages[name].to_numpy(), self.quantile, ties_high=self.ties_high)
            for name in ("ponos", "score")
        )
        return reception, text

    @cached_property
    def groups(self) -> dict[str, Array]:
        return axes.quadrants(*self.splits)

    def group(self, key: str) -> pl.DataFrame:
        """The most clear-cut first."""
        members = self.messages.filter(self.groups[key])
        if key in ("text-only", "well-received"):
            return members.sort("score", "high", "task", descending=[True, False, False])
        return members.sort("low", "score", "task", descending=[True, False, False])
