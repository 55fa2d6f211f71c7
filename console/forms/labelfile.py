"""The form that matches a file of labels. Each choice decides which fields follow it."""

import hashlib
from pathlib import PurePath
from typing import Any

from django import forms
from django.http import QueryDict

from annotation.labelimport import columns, guessing, rows
from annotation.labelimport.reading import MAX_GROUPS
from annotation.labelimport.spec import LabelsSpec
from annotation.models import Study
from criteria import Choice, Outcome, Scale
from tabular.table import Table

SHAPES = {
    "answers": "Answers to the rubric’s questions: a row for each label",
    "long": "One outcome, long: a row for each label",
    "wide": "One outcome, wide: a column for each rater",
}
UNKNOWN, NO_LABEL = "?", "-"


class LabelForm(forms.Form):
    """A field that was not sent, or whose answer no longer fits, takes its guess."""

    def __init__(self, data: QueryDict, table: Table, study: Study) -> None:
        super().__init__(data.copy(), label_suffix="")
        self.table, self.study = table, study
        self.sections: dict[str, list[forms.BoundField]] = {}
        self.maps: list[dict[str, Any]] = []
        self.arms = {arm.name: arm.rubric.parsed for arm in study.arms.select_related("rubric")}
        self.said: dict[str, Any] = {"maps": {}}
        self._columns()
        self._options()

    def spec(self) -> LabelsSpec:
        return LabelsSpec(**{key: value for key, value in self.said.items() if value})

    def _columns(self) -> None:
        table, exported = self.table, columns.is_export(self.table)
        item, rater = columns.item_column(table, self.study), columns.rater_column(table)
        asked = (q for rubric in self.arms.values() for q in rubric.questions)
        answers = any(q.name in guessing.places_for(table, q) or table.find(q.name) for q in asked)
        guess = "wide" if rater is None else "answers" if answers else "long"
        shape = self._choose("shape", "shape", "The file holds", SHAPES, guess, forms.RadioSelect)
        item = self._column("item", "Item ids", item)
        if shape != "wide":
            rater = self._column("rater", "Raters", rater)
            self._column("seconds", "Seconds taken", table.find("seconds"))
        group = self._column("group", "Split into sets by", "label_set" if exported else None)
        if shape == "answers":
            self._answers(group, exported)
        else:
            self._outcome(shape, [item, rater, group])

    def _answers(self, group: str, exported: bool) -> None:
        rubrics = list(self.arms.values())
        if len(self.arms) > 1 and not exported:
            arms = {"": "Find it by the columns", **{name: name for name in self.arms}}
            groups = rows.names_in(self.table, group).unique().sort().to_list() if group else []
            self.said["arms"] = {
                value: arm
                for value in groups[:MAX_GROUPS]
                if (arm := self._choose("labels", _key("arm", value), f"Arm of “{value}”", arms))
            }
            if not group and (arm := self._choose("labels", "arm", "Arm", arms)):
                self.said["arm"], rubrics = arm, [self.arms[arm]]
        self.said["questions"] = {}
        for question in {q.name: q for rubric in rubrics for q in rubric.questions}.values():
            name, places = question.name, guessing.places_for(self.table, question)
            choices = {"": "No column"} | {
                stem: stem if place == stem else f"0/1 columns: {columns.columns_in(place)[0]}, …"
                for stem, place in places.items()
            }
            guess = self.table.find(name) or (name if name in places else "")
            if guess:  # it would be found by its name anyway
                del choices[""]
            elif len(ticks := [stem for stem in places if places[stem] != stem]) == 1:
                [guess] = ticks
            label = f"Question “{question.label}”"
            if stem := self._choose("labels", f"question-{name}", label, choices, guess):
                self.said["questions"][name] = stem
                if isinstance(question, Choice | Scale) and places[stem] == stem and not exported:
                    self._map(question.outcome, [stem])

    def _outcome(self, shape: str, taken: list[str | None]) -> None:
        table, outcomes = self.table, self.study.outcomes()
        mains = (rubric.main_outcome for rubric in self.arms.values())
        named = (name for name in outcomes if table.find(name))
        guess = next(filter(None, [*named, *mains, *outcomes]), "")
        labels = {name: outcome.label for name, outcome in outcomes.items()}
        self.said["outcome"] = name = self._choose("labels", "outcome", "Outcome", labels, guess)
        if not name:
            return
        likely = guessing.label_columns(table, outcomes[name], taken)
        if shape == "long":
            first = columns.first_of(table, [name, "label", *likely])
            sources = [self._column("label", "Labels", first, "labels")]
        else:
            free = [column for column in table.columns if column != taken[0]]
            assert isinstance(self.data, QueryDict)
            sources = [column for column in self.data.getlist("raters") if column in free] or likely
            self.data.setlist("raters", sources)
            field = forms.MultipleChoiceField(
                choices=zip(free, free, strict=True), widget=forms.CheckboxSelectMultiple
            )
            self._add("raters", "raters", "The raters’ columns", field)
            self.said["raters"] = sources
        self._map(outcomes[name], list(filter(None, sources)))

    def _map(self, outcome: Outcome, sources: list[str]) -> None:
        cells = guessing.distinct_cells(self.table, sources) if outcome.categories else []
        words = {f"={value}": label for value, label in outcome.labels.items()}
        choices = {UNKNOWN: "Choose…", **words, NO_LABEL: "No label"}
        guesses, chosen = {}, {}
        for cell in cells:
            value = guessing.meaning(cell, outcome)
            guesses[cell] = UNKNOWN if value is None else f"={value}" if value else NO_LABEL
            key = _key(outcome.name, cell)
            chosen[cell] = self._choose(key, key, f"“{cell}” means", choices, guesses[cell])
        if chosen != guesses:
            known = {cell: value[1:] for cell, value in chosen.items() if value != UNKNOWN}
            self.said["maps"][outcome.name] = known
        if cells:
            fields = [self[_key(outcome.name, cell)] for cell in cells]
            unclear = chosen != guesses or UNKNOWN in chosen.values()
            self.maps.append({"outcome": outcome, "fields": fields, "open": unclear})

    def _options(self) -> None:
        self._add("name", "name", "Name of the label set", forms.CharField(max_length=100))
        self.fields["name"].widget.attrs["placeholder"] = PurePath(self.table.name).stem
        self.said["name"] = self.data.get("name", "").strip()
        boxes = {"keep_names": "Keep the raters’ names, on pages and in exports"}
        if (dataset := self.study.dataset) and dataset.n_items < dataset.n_rows:
            boxes["only_sampled"] = "Only sampled items: leave out the rows on other items"
        for name, label in boxes.items():
            self._add("boxes", name, label, forms.BooleanField())
            self.said[name] = bool(self.data.get(name))

    def _column(self, name: str, label: str, guess: str | None, section: str = "columns") -> str:
        choices = {"": "No column"} | {column: column for column in self.table.columns}
        self.said[name] = chosen = self._choose(section, name, label, choices, guess or "")
        return chosen

    def _choose(
        self,
        section: str,
        name: str,
        label: str,
        choices: dict[str, str],
        guess: str = "",
        widget: type[forms.Widget] = forms.Select,
    ) -> str:
        sent = self.data.get(name)
        chosen = sent if sent is not None and sent in choices else guess
        self.data[name] = chosen  # type: ignore[index]
        self._add(section, name, label, forms.ChoiceField(choices=choices.items(), widget=widget))
        return chosen

    def _add(self, section: str, name: str, label: str, field: forms.Field) -> None:
        field.label, field.required = label, False
        self.fields[name] = field
        self.sections.setdefault(section, []).append(self[name])


def _key(*words: str) -> str:
    """A field's name for a cell, which may hold any text."""
    return "cell-" + hashlib.sha256(repr(words).encode()).hexdigest()[:12]
