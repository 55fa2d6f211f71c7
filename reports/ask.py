"""What a researcher asks of a report, and the means to answer it."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from django.urls import reverse
from django.utils.module_loading import import_string

from annotation.models import Label, LabelSet, Study
from criteria.values import read_number
from reports.document import Control
from reports.pages import PAGES, Page
from reports.sources import Source, sources_of
from tabular.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from reports.columns import Labels

RELEASE = version("rubricate")


@dataclass
class Ask:
    """Each choice that a report reads from the query also becomes a control on its page.

    On a page, a choice that another one has made impossible gives way to the default, and its
    control shows that. A `strict` ask, such as a command's, refuses it.
    """

    study: Study
    page: Page
    query: dict[str, list[str]] = field(default_factory=dict)
    peers: Sequence[Study] = ()
    strict: bool = False
    progress: Callable[[int, int], None] = lambda done, total: None
    controls: list[Control] = field(default_factory=list)
    # The labels read so far. If any are simulated, every table and plot is marked.
    read: dict[tuple[Source, str], "Labels"] = field(default_factory=dict)
    mistakes: list[InputError] | None = None

    def one(self, name: str, label: str, options: Mapping[str, str], default: str = "") -> str:
        """One of the options, which map a value to its words. The first is the default."""
        chosen = self._chosen(name, options)[:1] or [default or next(iter(options))]
        self.controls.append(Control("one", name, label, chosen, list(options.items())))
        return chosen[0]

    def many(
        self, name: str, label: str, options: Mapping[str, str], default: Iterable[str]
    ) -> list[str]:
        wanted = set(self._chosen(name, options) or default)
        chosen = [value for value in options if value in wanted]
        self.controls.append(Control("many", name, label, chosen, list(options.items())))
        return chosen

    def number(self, name: str, label: str, default: float, least: float, most: float) -> float:
        """It has to be whole if the three numbers given are."""
        text = self.text(name) or str(default)
        self.controls.append(Control("number", name, label, [text]))
        whole = all(isinstance(each, int) for each in (default, least, most))
        value = read_number(text)
        if value is None or not least <= value <= most or (whole and not isinstance(value, int)):
            kind = "a whole number" if whole else "a number"
            mistake = InputError(f"{label} has to be {kind} from {least:,.10g} to {most:,.10g}.")
            if self.mistakes is None:
                raise mistake
            self.mistakes.append(mistake)
            return default
        return value

    def heading(self, label: str) -> None:
        """Starts a new row of controls."""
        self.controls.append(Control("heading", "", label, []))

    @contextmanager
    def together(self) -> Iterator[None]:
        """A bad number is refused only at the end, so that the form keeps those after it."""
        self.mistakes = []
        yield
        mistakes, self.mistakes = self.mistakes, None
        if mistakes:
            raise mistakes[0]

    def text(self, name: str) -> str:
        """A value of the query that has no control."""
        return next(iter(self.query.get(name, ())), "")

    @cached_property
    def sources(self) -> list[Source]:
        """The study's label sets, then its peers' groups of people who answered an arm's rubric."""
        others = (source for peer in self.peers for source in sources_of(peer, named=True))
        return [*sources_of(self.study), *(s for s in others if s.is_group and s.rubric)]

    def labels(self, source: Source, part: str = "values") -> "Labels":
        """A source's labels that count, read once. `part` is "values" or "answers"."""
        from reports.reading import read_counted

        if (source, part) not in self.read:
            self.read[source, part] = read_counted(source, part, self.progress)
        return self.read[source, part]

    def link(self, page: str, /, **query: Any) -> str:
        return reverse("study-report", args=[self.study.slug, page], query=query)

    def turned_to(self, page: str, /, **query: Sequence[str]) -> "Ask":
        """For another report, with the labels that this one has read."""
        asked = {name: list(values) for name, values in query.items()}
        other = replace(self, page=PAGES[page], query=asked, controls=[])
        other.sources = self.sources
        return other

    @property
    def key(self) -> str:
        """What the answer is filed under. Peers are part of it, as researchers' access differs."""
        return key_of(self.page.slug, self.query, [peer.pk for peer in self.peers])

    def stamp(self) -> str:
        return " ".join(self.page.stamp(study) for study in (self.study, *self.peers))

    def is_small(self) -> bool:
        if self.page.prepared and import_string(self.page.prepared)(self):
            return True
        kinds = [LabelSet.Kind.PEOPLE, LabelSet.Kind.IMPORT]
        arms = LabelSet.objects.filter(study__in=self.peers, kind__in=kinds, arm__isnull=False)
        labels = Label.objects.filter(label_set__in=self.study.label_sets() | arms)
        return labels.values("pk")[: self.page.at_once_below].count() < self.page.at_once_below

    def _chosen(self, name: str, options: Mapping[str, str]) -> list[str]:
        known = {words: value for value, words in options.items()} | {v: v for v in options}
        asked = self.query.get(name, [])
        if self.strict and (unknown := [each for each in asked if each not in known]):
            hint = did_you_mean(unknown[0], [w if v.isdigit() else v for v, w in options.items()])
            raise InputError(f"“{unknown[0]}” is not a choice of {name} here. {hint}")
        return [known[each] for each in asked if each in known]


def key_of(page: str, query: Mapping[str, list[str]], peers: Sequence[int]) -> str:
    asked = json.dumps([RELEASE, page, query, peers], sort_keys=True)
    return hashlib.sha256(asked.encode()).hexdigest()[:32]
