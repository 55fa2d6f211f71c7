"""A part of the study file as a form. A key that is added there gets its field here unasked."""

from typing import Any, Generic, TypeVar

from django import forms
from pydantic import ValidationError

from annotation.studyfile import Strict

Spec = TypeVar("Spec", bound=Strict)

LONGEST_LINE = 500


class SettingsForm(forms.Form, Generic[Spec]):
    """A setting that no field fits, such as a list, keeps its value."""

    def __init__(self, current: Spec, data: Any = None) -> None:
        super().__init__(data, initial=current.model_dump(), label_suffix="")
        self.spec = type(current)
        for name, schema in self.spec.model_json_schema()["properties"].items():
            if field := _field_for(schema):
                field.label = self.spec.model_fields[name].title
                field.help_text = schema.get("description", "")
                self.fields[name] = field

    def short_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.widget_type != "textarea"]

    def long_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.widget_type == "textarea"]

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.settings = self.spec(**{**self.initial, **self.cleaned_data})
        except ValidationError as error:
            for fault in error.errors():
                name = str(fault["loc"][0]) if fault["loc"] else None
                message = fault["msg"].removeprefix("Value error, ")
                self.add_error(name if name in self.fields else None, message)


def _field_for(schema: dict[str, Any]) -> forms.Field | None:
    kinds = schema.get("anyOf", [schema])
    kind, required = kinds[0], {"type": "null"} not in kinds
    match kind:
        case {"const": _}:
            return None
        case {"enum": values}:
            return forms.ChoiceField(choices=[(value, value.capitalize()) for value in values])
        case {"type": "boolean"}:
            return forms.BooleanField(required=False)
        case {"type": "integer" | "number"}:
            number = forms.IntegerField if kind["type"] == "integer" else forms.FloatField
            low, high = kind.get("minimum"), kind.get("maximum")
            return number(min_value=low, max_value=high, required=required)
        case {"type": "string"}:
            long = kind.get("maxLength", 0) > LONGEST_LINE
            return forms.CharField(
                max_length=kind.get("maxLength"),
                required=required and "minLength" in kind,
                widget=forms.Textarea({"rows": 3}) if long else None,
            )
    return None
