"""A column of existing labels, and what each of its values means."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress

from django import forms

from annotation.studyfile import ImportedLabels
from annotation.survey import Survey
from criteria import Outcome
from tabular.errors import InputError

NO_LABEL = "none"


class LabelColumnForm(forms.Form):
    def __init__(
        self,
        survey: Survey,
        outcomes: dict[str, Outcome],
        entries: Mapping[str, str],
        prefix: str,
        *,
        check: bool,
    ) -> None:
        column = entries.get(f"{prefix}-column", "")
        outcome = entries.get(f"{prefix}-outcome") or next(iter(outcomes), "")
        self.cells = _cells(survey, outcomes, column, outcome)
        # 0, 1 and 2 are not 0, 1 and a stray value: a guess is made for all of them or for none.
        as_written = ImportedLabels(name="guess", column=column, outcome=outcome)
        guesses = _meanings(as_written, survey, outcomes, prefix)
        entries = {**(guesses if len(guesses) == len(self.cells) else {}), **entries}
        entries[f"{prefix}-outcome"] = outcome
        initial = {name.removeprefix(f"{prefix}-"): value for name, value in entries.items()}
        super().__init__(
            entries if check else None, initial=initial, prefix=prefix, label_suffix=""
        )
        blank = "Remove this one" if column else "Choose a column"
        self.fields["column"] = forms.ChoiceField(
            choices=[("", blank), *((name, name) for name in survey.columns)],
            required=False,
            label="Column of labels" if column else "Add a column of labels",
        )
        self.fields["outcome"] = forms.ChoiceField(
            choices=[(name, name) for name in outcomes], label="Outcome that it gives"
        )
        self.fields["name"] = forms.CharField(
            max_length=100,
            required=False,
            label="Name in reports",
            widget=forms.TextInput({"placeholder": column}),
        )
        for name, cell in self.cells.items():
            values = [(f"={value}", label) for value, label in outcomes[outcome].labels.items()]
            self.fields[name] = forms.ChoiceField(
                choices=[("", "Choose"), *values, (NO_LABEL, "No label")],
                label=f"“{cell}” means",
            )

    def meanings(self) -> list[forms.BoundField]:
        return [self[name] for name in self.cells]

    def spec(self) -> ImportedLabels:
        data = self.cleaned_data
        name = "".join(c if c.isprintable() else " " for c in data["name"] or data["column"])
        return ImportedLabels(
            name=name[:100].strip() or "imported",
            column=data["column"],
            outcome=data["outcome"],
            map={c: "" if data[n] == NO_LABEL else data[n][1:] for n, c in self.cells.items()},
        )


def entries_of(
    labels: ImportedLabels, survey: Survey, outcomes: dict[str, Outcome], prefix: str
) -> dict[str, str]:
    plain = {f"{prefix}-{key}": getattr(labels, key) for key in ("column", "outcome", "name")}
    return plain | _meanings(labels, survey, outcomes, prefix)


def _meanings(
    labels: ImportedLabels, survey: Survey, outcomes: dict[str, Outcome], prefix: str
) -> dict[str, str]:
    from annotation.matching import label_value

    found = {}
    for name, cell in _cells(survey, outcomes, labels.column, labels.outcome).items():
        with suppress(InputError):
            value = label_value(cell, labels.map, outcomes[labels.outcome])
            found[f"{prefix}-{name}"] = NO_LABEL if value is None else f"={value}"
    return found


def _cells(
    survey: Survey, outcomes: dict[str, Outcome], column: str, outcome: str
) -> dict[str, str]:
    """The values to ask about, by input. An answer doesn't carry over to another column."""
    if column not in survey.columns or outcome not in outcomes or not outcomes[outcome].categories:
        return {}
    return {
        hashlib.sha256(repr((column, outcome, cell)).encode()).hexdigest()[:12]: cell
        for cell in survey.columns[column].values or ()
    }
