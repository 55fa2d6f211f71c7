"""A study's quality checks as a form. A row that is emptied is removed."""

from contextlib import suppress
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from annotation.models import Study
from annotation.studyfile import Comprehension, KnownAnswer, Quality, Strict
from console.forms.settings import SettingsForm
from criteria import Outcome, Rubric
from tabular.errors import InputError

BLANK_ROWS = 1


class Row(forms.Form):
    entry: Strict | None = None

    def parse(self, given: dict[str, str]) -> Strict:
        raise NotImplementedError

    def clean(self) -> None:
        given = {name: text for name, text in self.cleaned_data.items() if text}
        if self.errors or not given.keys() - {"arm"}:
            return
        try:
            self.entry = self.parse(given)
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            self.add_error(name if name in self.fields else None, fault["msg"])


class QuestionRow(Row):
    question = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}))
    right = forms.CharField(required=False, label="The right answer")
    wrong = forms.CharField(
        required=False, label="Wrong answers, one a line", widget=forms.Textarea({"rows": 2})
    )

    def __init__(self, *, arms: list[str], **kwargs: Any) -> None:
        super().__init__(label_suffix="", **kwargs)
        choices = [("", "Every arm"), *((name, name) for name in arms)]
        self.fields["arm"] = forms.ChoiceField(choices=choices, required=False, label="Asked in")

    def parse(self, given: dict[str, str]) -> Comprehension:
        wrong = [line for line in given.get("wrong", "").splitlines() if line.strip()]
        return Comprehension.model_validate({**given, "wrong": wrong})


class KnownRow(Row):
    def __init__(self, *, rubrics: list[Rubric], **kwargs: Any) -> None:
        super().__init__(label_suffix="", **kwargs)
        for field in (field for rubric in rubrics for field in rubric.item_fields):
            self.fields[f"fields-{field.name}"] = forms.CharField(
                required=False, label=field.label, widget=forms.Textarea({"rows": 2})
            )
        for name, outcome in rubrics[0].outcomes.items():
            if all(name in rubric.outcomes for rubric in rubrics):
                self.fields[f"expect-{name}"] = _expected(outcome)

    def parse(self, given: dict[str, str]) -> KnownAnswer:
        parts: dict[str, dict[str, str]] = {"fields": {}, "expect": {}}
        for key, text in given.items():
            part, _, name = key.partition("-")
            parts[part][name] = text.replace("\r\n", "\n")
        if not parts["expect"]:
            raise forms.ValidationError("Choose the answer that you expect.")
        return KnownAnswer(**parts)


class QualityForms:
    def __init__(self, study: Study, data: QueryDict | None) -> None:
        quality, arms = study.quality_plan, list(study.arms.select_related("rubric"))
        rubrics = [arm.rubric.parsed for arm in arms]
        self.count = SettingsForm(quality, data)
        self.rules = SettingsForm(quality.exclude_when, data)
        self.questions = forms.formset_factory(QuestionRow, extra=BLANK_ROWS, max_num=20)(
            data,
            prefix="question",
            initial=[q.model_dump() | {"wrong": "\n".join(q.wrong)} for q in quality.comprehension],
            form_kwargs={"arms": [arm.name for arm in arms]},
        )
        self.known = forms.formset_factory(KnownRow, extra=BLANK_ROWS, max_num=200)(
            data,
            prefix="known",
            initial=[_as_row(known, rubrics[0]) for known in quality.known_answers],
            form_kwargs={"rubrics": rubrics},
        )

    def cleaned(self) -> Quality | None:
        valid = [part.is_valid() for part in (self.count, self.rules, self.questions, self.known)]
        if not all(valid):
            return None
        lists = {
            "comprehension": [row.entry for row in self.questions if row.entry],
            "known_answers": [row.entry for row in self.known if row.entry],
        }
        return self.count.settings.model_copy(update={"exclude_when": self.rules.settings, **lists})


def _expected(outcome: Outcome) -> forms.Field:
    label = f"Expected: {outcome.label}"
    if outcome.categories is None:
        return forms.CharField(required=False, label=label)
    choices = [("", "Any"), *((str(value), words) for value, words in outcome.labels.items())]
    return forms.ChoiceField(choices=choices, required=False, label=label)


def _as_row(known: KnownAnswer, rubric: Rubric) -> dict[str, str]:
    row = {f"fields-{name}": text for name, text in known.fields.items()}
    for name, cell in known.expect.items():
        with suppress(KeyError, InputError):  # the arms have changed since: choose again
            row[f"expect-{name}"] = str(rubric.outcomes[name].parse(cell))
    return row
