"""What a group of rows gives: the answers to an arm's questions, or one outcome."""

from collections.abc import Iterable

import polars as pl

from annotation.labelimport.columns import cells_in, codes_in, columns_in, is_export, question_place
from annotation.labelimport.spec import LabelsSpec
from annotation.models import Arm, Study
from criteria import Outcome
from tabular.errors import InputError, did_you_mean
from tabular.table import AnyTable


class Targets:
    def __init__(self, table: AnyTable, study: Study, spec: LabelsSpec) -> None:
        self.table, self.spec = table, spec
        self.arms = {arm.name: arm for arm in study.arms.select_related("rubric")}
        self.outcomes = study.outcomes()
        if spec.one_outcome and (spec.arm or spec.arms or spec.questions):
            raise InputError("A file gives either one outcome or an arm’s answers. Name only one.")
        questions = [name for arm in self.arms.values() for name in arm.rubric.parsed.plan]
        for what, names, known in (
            ("arm", [spec.arm, *spec.arms.values()], list(self.arms)),
            ("question", list(spec.questions), questions),
            ("outcome", [spec.outcome, *spec.maps], list(self.outcomes)),
        ):
            for name in filter(None, names):
                if name not in known:
                    hint = did_you_mean(name, known)
                    raise InputError(f"“{study}” has no {what} “{name}”. {hint}")

    def of(self, rows: pl.DataFrame) -> Arm | Outcome:
        if not self.spec.one_outcome and (arm := self._arm(rows)):
            if "" in self.spec.maps:
                raise InputError("The file answers questions, so say which one each map is for.")
            return arm
        return self._outcome(rows)

    def answered_arms(self, rows: pl.DataFrame) -> list[Arm]:
        """Those with a question that the rows answer."""
        return [
            arm
            for arm in self.arms.values()
            if any(
                self._filled(columns_in(question_place(self.table, question, given)), rows)
                for question in arm.rubric.parsed.questions
                for given in [self.spec.questions.get(question.name)]
            )
        ]

    def _arm(self, rows: pl.DataFrame) -> Arm | None:
        group = rows["group"][0]
        if name := self.spec.arms.get(group) or self.spec.arm:
            return self.arms[name]
        fitting = {arm.name: arm for arm in self.answered_arms(rows)}
        if is_export(self.table) and not (group := codes_in(self.table, "arm")[rows["row"][0]]):
            return None
        if group in fitting:
            return fitting[group]
        if len(fitting) > 1:
            whose = f"“{group}”" if group else self.table.name
            raise InputError(f"Name the arm whose questions {whose} answers: {', '.join(fitting)}.")
        return next(iter(fitting.values()), None)

    def _outcome(self, rows: pl.DataFrame) -> Outcome:
        """The named one, or the one that a column is named after, or the main one."""
        if self.spec.outcome:
            return self.outcomes[self.spec.outcome]
        for name, outcome in self.outcomes.items():
            column = self.table.find(name)
            if column and not self.spec.raters:
                label = self.spec.label
                if column == self.table.find(label) if label else self._filled([column], rows):
                    return outcome
        for arm in self.arms.values():
            if main := arm.rubric.parsed.main_outcome:
                return self.outcomes[main]
        raise InputError("Name the outcome that the file gives, or the columns of its answers.")

    def _filled(self, columns: Iterable[str], rows: pl.DataFrame) -> bool:
        filled = (self.table.select(cells_in(self.table, c) != "")[c] for c in columns)
        return any(each.gather(rows["row"]).any() for each in filled)
