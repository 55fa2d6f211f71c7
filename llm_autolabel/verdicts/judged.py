"""What is judged: a model's first repeat, or an imported column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agreement.ratings import Codes
from annotation.models import Label
from llm_autolabel.models import Cause, Run
from llm_autolabel.steps import SCORING
from reports.ask import Ask
from reports.columns import Column, Labels
from reports.sources import Source

FAILURES = {"refused": "Refused", "unreadable": "Unreadable", "no_answer": "Server failed"}


@dataclass(eq=False)
class Judged:
    """Later repeats only show how steady it is: a vote over them would drop its hardest items."""

    ask: Ask
    source: Source
    outcome: str

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def rater(self) -> int:
        return min(self.source.raters, default=0)

    def labels(self, part: str = "values") -> Labels:
        """Of all repeats, less the items that stood in its prompts."""
        return self.ask.labels(self.source, part)

    def first(self, part: str = "values") -> Labels:
        labels = self.labels(part)
        return labels.where(labels.rater == self.rater)

    @cached_property
    def voice(self) -> Column:
        return self.first().column(self.outcome)

    @cached_property
    def failures(self) -> dict[str, Codes]:
        """The items with no label, by the keys of `FAILURES`."""
        own = self.source.label_set.labels.filter(rater=self.rater)
        found = {
            str(status): list(own.filter(status=status).values_list("item", flat=True))
            for status in (Label.Status.REFUSED, Label.Status.UNREADABLE)
        }
        found["no_answer"] = []
        if self._run:
            causes = (Cause.REJECTED, Cause.NO_REPLY)
            calls = self._run.calls.filter(final=True, cause__in=causes, repeat=0)
            found["no_answer"] = list(calls.exclude(step=SCORING).values_list("item", flat=True))
        return {kind: np.unique(np.array(items, np.intp)) for kind, items in found.items()}

    @cached_property
    def failed(self) -> Codes:
        return np.unique(np.concatenate(list(self.failures.values())))

    @cached_property
    def n_examples(self) -> int:
        return self.source.counted().filter(rater=self.rater).count() - len(self.first())

    @cached_property
    def _run(self) -> Run | None:
        return Run.objects.filter(label_set=self.source.label_set).only("pk").first()
