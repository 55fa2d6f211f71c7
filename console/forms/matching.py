"""Matching an uploaded file's columns: the form behind a study file's `items`."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from django import forms

from annotation.readiness import fields_of, outcomes_of
from annotation.studyfile import ImportSpec, ItemsSpec
from annotation.survey import Survey
from console.forms.labelcolumn import LabelColumnForm, entries_of
from criteria import Rubric

MAX_LABEL_COLUMNS = 100


class MatchingForm(forms.Form):
    """`entries` holds its inputs' values by name. They are checked only if `check` is set."""

    id = forms.ChoiceField(required=False, label="Id", help_text="Exports call an item by it.")
    task = forms.ChoiceField(required=False, help_text="Rows that share it go on one page.")
    sample = forms.IntegerField(
        min_value=1, required=False, help_text="How many tasks to draw. Empty: all."
    )
    seed = forms.IntegerField(
        min_value=0, max_value=2**63 - 1, help_text="The same seed gives the same draw."
    )
    encoding = forms.CharField(required=False, widget=forms.HiddenInput)
    sheet = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(
        self, survey: Survey, rubrics: Sequence[Rubric], entries: Mapping[str, str], *, check: bool
    ) -> None:
        super().__init__(entries if check else None, initial=dict(entries), label_suffix="")
        self.survey, self.entries = survey, entries
        columns = [(name, name) for name in survey.columns]
        self.names = fields_of(rubrics)
        for name, required in self.names.items():
            self.fields[f"field-{name}"] = forms.ChoiceField(
                choices=[("", "Choose a column" if required else "Leave it out"), *columns],
                required=required,
                label=f"Column for “{name}”",
            )
        shared = " and ".join(dict.fromkeys(f.name for r in rubrics for f in r.shared_fields))
        by_default = f"Rows with the same {shared}" if shared else "One row a task"
        for name, blank in (("id", "The row’s number"), ("task", by_default)):
            self.fields[name].choices = [("", blank), *columns]  # type: ignore[attr-defined]
        outcomes = outcomes_of(rubrics)
        prefixes = [f"label{n}" for n in range(MAX_LABEL_COLUMNS)]
        used = [prefix for prefix in prefixes if entries.get(f"{prefix}-column")]
        self.label_forms = [
            LabelColumnForm(survey, outcomes, entries, prefix, check=check) for prefix in used
        ]
        spare = next(f"label{n}" for n in count() if f"label{n}" not in used)
        self.spare = LabelColumnForm(survey, outcomes, {}, spare, check=False) if outcomes else None

    def shown(self) -> list[tuple[forms.BoundField, str]]:
        """The rubrics' fields, each with what the file's first row would put there."""
        bound = [self[f"field-{name}"] for name in self.names]
        columns = [self.survey.columns.get(field.value()) for field in bound]
        return [(f, c.cells[0] if c else "") for f, c in zip(bound, columns, strict=True)]

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(form.is_valid() for form in self.label_forms)])

    def spec(self, file: str) -> ImportSpec:
        data = self.cleaned_data
        items = ItemsSpec(
            file=file,
            fields={name: data[f"field-{name}"] for name in self.names},
            id=data["id"],
            seed=data["seed"],
            **{name: data[name] or None for name in ("task", "sample", "encoding", "sheet")},
        )
        return ImportSpec(items=items, imported_labels=[f.spec() for f in self.label_forms])


def entries_for(spec: ImportSpec, survey: Survey, rubrics: Sequence[Rubric]) -> dict[str, Any]:
    """The form's values that say what `spec` says."""
    entries = spec.items.model_dump(exclude={"file", "fields"}, exclude_none=True)
    entries |= {f"field-{name}": survey.find(column) for name, column in spec.items.fields.items()}
    entries |= {key: survey.find(entries[key]) for key in ("id", "task") if key in entries}
    for number, labels in enumerate(spec.imported_labels):
        found = labels.model_copy(update={"column": survey.find(labels.column)})
        entries |= entries_of(found, survey, outcomes_of(rubrics), f"label{number}")
    return entries
