"""What can be compared and voted on: a choice, a scale or a derived value."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from criteria.problems import Mistake, quoted
from criteria.values import Level, Value, read_number, spelling
from tabular.errors import InputError, did_you_mean


@dataclass(frozen=True)
class Outcome:
    """`categories` are in order, and None for an open number. Each has an entry in `labels`."""

    name: str
    label: str
    level: Level
    categories: tuple[Value, ...] | None
    labels: dict[Value, str] = field(default_factory=dict, hash=False)
    option_names: dict[Value, str] = field(default_factory=dict, hash=False)

    @property
    def numeric(self) -> bool:
        return not any(isinstance(value, str) for value in self.categories or ())

    def parse(self, text: str) -> Value:
        """Reads a value, an option's name or a label, in any letter case."""
        if self.categories is None:
            if (number := read_number(str(text))) is None:
                raise InputError(f"{quoted(text)} is not a number, as {self.name} must be.")
            return number
        meanings = self._meanings.get(spelling(text), [])
        if len(meanings) > 1:
            raise InputError(f"{quoted(text)} could mean {meanings[0]} or {meanings[1]}.")
        if not meanings:
            known = [*self.option_names.values(), *map(str, self.categories)]
            if not self.option_names:
                known += self.labels.values()
            hint = did_you_mean(str(text).strip(), known)
            raise InputError(f"{quoted(text)} is not a value of {self.name}. {hint}")
        return meanings[0]

    @cached_property
    def _meanings(self) -> dict[str, list[Value]]:
        meanings: dict[str, list[Value]] = {}
        for value in self.categories or ():
            for word in {spelling(self.labels[value]), spelling(self.option_names.get(value, ""))}:
                meanings.setdefault(word, []).append(value)
        meanings.pop("", None)
        meanings |= {spelling(value): [value] for value in self.categories or ()}
        if "yes" in meanings and "no" in meanings:
            return {"true": meanings["yes"], "false": meanings["no"]} | meanings
        if set(self.categories or ()) == {0, 1}:
            return {"true": [1], "false": [0], **meanings}
        return meanings


def check_level(level: Level, values: Iterable[Value]) -> None:
    """Refuses a level of measurement that the statistics could not apply to `values`."""
    for value in values if level in ("interval", "ratio") else ():
        if isinstance(value, str):
            raise Mistake(f"The level {level} needs numbers, not {quoted(value)}.", "level")
        if level == "ratio" and value < 0:
            raise Mistake(f"The level ratio needs numbers from 0 up, not {value}.", "level")
