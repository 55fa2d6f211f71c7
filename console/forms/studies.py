"""The forms that make a study and its arms."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from accounts.models import User
from annotation import rubrics
from annotation.models import RubricVersion
from annotation.studyfile import clean_name
from criteria import builtin_names, parse_rubric, rubric_source

Choices = list[tuple[str, Any]]


def rubric_choices(user: User) -> Choices:
    versions = rubrics.visible_to(user).defer("source").order_by("name", "-number")
    own = [(str(version.pk), str(version)) for version in versions]
    builtin = [
        (name, f"{name}: {parse_rubric(rubric_source(name)).title}") for name in builtin_names()
    ]
    return [("Built in", builtin), *([("Yours, and your studies’", own)] if own else [])]


def chosen_rubric(user: User, choice: str) -> RubricVersion:
    """Of a valid choice. A built-in rubric becomes a version of the researcher's own."""
    if choice in builtin_names():
        return rubrics.register(user, rubric_source(choice))
    return rubrics.visible_to(user).get(pk=choice)


class NameField(forms.CharField):
    def to_python(self, value: Any) -> str:
        try:
            return clean_name(super().to_python(value) or "")
        except ValueError as error:
            raise ValidationError(str(error)) from error


class NameForm(forms.Form):
    name = NameField(max_length=100, label="Name of the study", label_suffix="")


class ArmForm(forms.Form):
    rubric = forms.ChoiceField()
    name = NameField(
        max_length=100,
        required=False,
        label="Name of the arm",
        widget=forms.TextInput({"placeholder": "The rubric’s name"}),
    )

    def __init__(
        self, choices: Choices, data: Any = None, *, prefix: str = "arm", optional: bool = False
    ) -> None:
        super().__init__(
            data,
            prefix=prefix,
            label_suffix="",
            empty_permitted=optional,
            use_required_attribute=not optional,
        )
        blank = "No second arm" if optional else "Choose a rubric"
        self.fields["rubric"] = forms.ChoiceField(choices=[("", blank), *choices])

    def arm(self, user: User) -> tuple[str, RubricVersion]:
        version = chosen_rubric(user, self.cleaned_data["rubric"])
        return self.cleaned_data["name"] or version.name, version
