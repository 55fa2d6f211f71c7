"""Derived values as a rubric file states them."""

from typing import Any, Self

from pydantic import Field, model_validator

from criteria.conditions import Comparison, Condition
from criteria.outcomes import Outcome, check_level
from criteria.parts import (
    Line,
    Name,
    Named,
    Part,
    Several,
    Words,
    WrittenLevel,
    WrittenNumber,
    WrittenValue,
    refuse_twins,
)
from criteria.problems import Mistake
from criteria.values import Number, Value

KINDS = ("points", "sum", "bands", "map", "all", "any")
DEFAULT_LEVELS = {"points": "interval", "sum": "interval", "bands": "ordinal"}


class Band(Part):
    """The numbers above the band before, `up_to` and including a limit, or `below` it."""

    value: WrittenValue
    label: Line | None = None
    up_to: WrittenNumber | None = None
    below: WrittenNumber | None = None

    @property
    def edge(self) -> tuple[Number, bool] | None:
        """The limit and whether it is inside. A number n is inside if (n, True) <= edge."""
        if self.up_to is not None:
            return self.up_to, True
        return None if self.below is None else (self.below, False)


class Derived(Named):
    level: WrittenLevel = "nominal"
    show: bool = False
    labels: dict[WrittenValue, Line] = {}
    points: Name | None = None
    sum: Several[Name] = ()
    of: Name | None = None
    bands: tuple[Band, ...] = Field((), max_length=200)
    map: dict[Words, WrittenValue] = {}
    all: dict[Words, Comparison] = {}
    any: dict[Words, Comparison] = {}

    @classmethod
    def expand(cls, data: Any) -> Any:
        data = super().expand(data)
        for kind, level in DEFAULT_LEVELS.items():
            if isinstance(data, dict) and kind in data:
                return {"level": level} | data
        return data

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len([kind for kind in KINDS if getattr(self, kind)]) != 1:
            raise Mistake(f"A derived value needs exactly one rule of: {', '.join(KINDS)}.")
        if bool(self.of) != bool(self.bands or self.map):
            raise Mistake("“bands” and “map” need “of” to name their input; no other rule does.")
        refuse_twins(self.sum, "sum")
        self._check_bands()
        for value in self.labels:
            if value not in self._results:
                raise Mistake(f"{self.name} has no category {value}.", "labels", str(value))
        check_level(self.level, self._results)
        return self

    def _check_bands(self) -> None:
        for i, band in enumerate(self.bands):
            if band.up_to is not None and band.below is not None:
                raise Mistake("Give “up_to” or “below”, not both.", "bands", i)
            if (band.edge is None) != (i == len(self.bands) - 1):
                message = "Each band needs “up_to” or “below”, but the last, which takes the rest."
                raise Mistake(message, "bands", i)
            if i and band.edge and (before := self.bands[i - 1].edge) and band.edge <= before:
                raise Mistake("List the bands from low to high.", "bands", i)

    @property
    def condition(self) -> Condition | None:
        return (
            Condition.model_construct(all=self.all, any=self.any) if self.all | self.any else None
        )

    @property
    def inputs(self) -> tuple[str, ...]:
        return (*filter(None, [self.points, self.of]), *self.sum, *self.all, *self.any)

    @property
    def _results(self) -> dict[Value, str]:
        """The values that the rule can give, with their default labels."""
        if self.all or self.any:
            return {0: "No", 1: "Yes"}
        labels = {band.value: band.label for band in self.bands if band.label}
        values = [*(band.value for band in self.bands), *self.map.values()]
        return {value: labels.get(value, str(value)) for value in values}

    @property
    def outcome(self) -> Outcome:
        labels = self._results | self.labels
        # Numbers go by size; words as `labels` lists them, and then as the rule does.
        order = list(self.labels | self._results)
        if not any(isinstance(value, str) for value in order):
            order.sort()
        categories = tuple(order) or None
        return Outcome(self.name, self.label, self.level, categories, {v: labels[v] for v in order})
