"""Those whose labels a report compares: each arm's people, each model and each imported column."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotation.models import Arm, LabelSet, Study
from criteria import Outcome
from reports.columns import Labels
from reports.reading import count_set_aside, example_items, read_labels

Kind = LabelSet.Kind


@dataclass(frozen=True, eq=False)
class Source:
    label_set: LabelSet
    name: str
    arm: Arm | None
    outcomes: dict[str, Outcome]
    labels: Labels
    set_aside: Counter[str]

    def describe(self) -> dict[str, Any]:
        raters = set(np.unique(self.labels.rater).tolist())
        simulated = self.label_set.raters.filter(simulated=True).values_list("pk", flat=True)
        return {
            "name": self.name,
            "kind": self.label_set.kind,
            "rubric": str(self.arm.rubric) if self.arm else None,
            "n_labels": len(self.labels),
            "n_raters": len(raters),
            "n_simulated": len(raters.intersection(simulated)),
            "set_aside": dict(self.set_aside),
        }


def people_of(study: Study, arm: Arm) -> Source:
    outcomes = arm.rubric.parsed.outcomes
    labels = read_labels(study.counted_labels(arm.label_set), outcomes)
    set_aside = sum(count_set_aside(study, arm.label_set).values(), Counter[str]())
    return Source(arm.label_set, arm.name, arm, outcomes, labels, set_aside)


def models_and_imports(study: Study) -> Iterator[Source]:
    """One for each rater, read only when its turn comes."""
    label_sets = study.label_sets().filter(kind__in=[Kind.MODEL, Kind.IMPORT])
    for label_set in label_sets.select_related("arm__rubric"):
        rubric = label_set.arm.rubric.parsed if label_set.arm else None
        outcomes = rubric.outcomes if rubric else study.outcomes()
        outcomes = {name: o for name, o in outcomes.items() if label_set.outcome in ("", name)}
        set_aside = count_set_aside(study, label_set)
        raters = list(label_set.raters.order_by("pk"))
        for rater in raters:
            counted = study.counted_labels(label_set).filter(rater=rater)
            reasons = set_aside.get(rater.pk, Counter())
            labels = read_labels(counted, outcomes)
            # Looked for afterwards, so that a running model's newest labels are covered too.
            examples = np.isin(labels.item, example_items(counted, rubric) if rubric else [])
            reasons += Counter(example=int(examples.sum()))
            name = label_set.name if len(raters) == 1 else f"{label_set.name} ({rater.name})"
            yield Source(label_set, name, label_set.arm, outcomes, labels.where(~examples), reasons)
