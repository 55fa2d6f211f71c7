"""What a cell says: a label, a list, a tick, or nothing."""

import ast
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agreement.spelling import NO_VALUE
from annotation.matching import label_value
from criteria import Checklist, Choice, Outcome, Question, Scale, Text, Value
from criteria.problems import quoted
from criteria.values import spelling
from tabular.errors import InputError

TICKED = {"1", "true", "yes", "y", "x", "✓"}
UNTICKED = {"0", "false", "no", "n"}


@dataclass
class CellReader:
    maps: Mapping[str, dict[str, str]]
    missing: set[str]  # in their `spelling`

    def __post_init__(self) -> None:
        self.read_as_missing: set[str] = set()

    def value(self, cell: str, outcome: Outcome) -> Value | None:
        """None is no label. `NA` and its kin mean that only where they mean nothing else."""
        if self._blank(cell):
            return None
        try:
            value: Value | None = label_value(cell, self.maps.get(outcome.name, {}), outcome)
        except InputError:
            if self._no_value(cell):
                return None
            raise
        return value

    def answer(self, cell: str, question: Question) -> Any:
        """An answer as `criteria.clean_answers` takes it."""
        if isinstance(question, Choice | Scale):
            value = self.value(cell, question.outcome)
            return question.outcome.option_names.get(value, value) if value is not None else None
        if self._blank(cell):
            return None
        if isinstance(question, Text):
            return cell
        rows = question.rows if isinstance(question, Checklist) else ()
        if all(spelling(row.name) != spelling(cell) for row in rows) and self._no_value(cell):
            return None
        return _as_list(cell.strip())

    def ticks(self, cells: Mapping[str, str], question: Question) -> Any:
        """An answer from 0/1 cells, given by the name of their row, option or point."""
        ticked = [part for part, cell in cells.items() if self._ticked(cell, part)]
        if isinstance(question, Checklist):
            return ticked
        if len(ticked) > 1:
            raise InputError(f"Both “{ticked[0]}” and “{ticked[1]}” are set. Only one can be.")
        return ticked[0] if ticked else None

    def _ticked(self, cell: str, part: str) -> bool:
        word = spelling(cell)
        if word in TICKED or word in UNTICKED or self._blank(cell) or self._no_value(cell):
            return word in TICKED
        raise InputError(f"{quoted(cell)} under “{part}” is neither 1 nor 0.")

    def _blank(self, cell: str) -> bool:
        return not cell.strip() or spelling(cell) in self.missing

    def _no_value(self, cell: str) -> bool:
        if found := cell.strip().casefold() in NO_VALUE:
            self.read_as_missing.add(cell.strip())
        return found


def _as_list(cell: str) -> Any:
    """A list in JSON, or as pandas writes one. Anything else stays text."""
    if cell.startswith("[") and cell.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(cell)
    return cell
