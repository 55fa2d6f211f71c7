"""How threads are sampled from uploaded comments."""

from typing import Any

from django import forms

from reception.sampling import Sampling

DAY = forms.DateInput({"type": "date"}, "%Y-%m-%d")
COLUMNS = {
    "id": "Id",
    "parent": "Parent’s id",
    "text": "Text",
    "score": "Score",
    "time": "Time",
    "post": "Post’s id",
    "community": "Community",
    "author": "Author",
    "post-id": "Id, in the posts",
    "title": "Title, in the posts",
}


class SamplingForm(forms.Form):
    min_replies = forms.IntegerField(
        min_value=1, max_value=10**6, label="Least replies", help_text="Direct ones, with a text."
    )
    top = forms.IntegerField(
        min_value=1, max_value=100, label="Replies kept", help_text="The best scored."
    )
    sample = forms.IntegerField(
        min_value=1, required=False, label="Comments to draw", help_text="Empty: all."
    )
    seed = forms.IntegerField(min_value=0, max_value=2**63 - 1, help_text="It fixes the draw.")
    since = forms.DateField(
        required=False, widget=DAY, label="First day", help_text="Of the comments, in UTC."
    )
    until = forms.DateField(
        required=False, widget=DAY, label="Last day", help_text="Replies may come later."
    )
    communities = forms.CharField(required=False, help_text="Such as pics, funny. Empty: all.")
    pseudonyms = forms.BooleanField(required=False, label="Keep the authors, as user_1, user_2…")

    def __init__(self, data: Any, tried: dict[str, Any]) -> None:
        initial = tried | {"communities": ", ".join(tried["communities"])}
        super().__init__(data, initial=initial, label_suffix="")

    def sampling(self) -> Sampling:
        names = filter(None, map(str.strip, self.cleaned_data["communities"].split(",")))
        chosen: dict[str, Any] = self.cleaned_data | {"communities": tuple(names)}
        return Sampling(**chosen)


class ColumnsForm(forms.Form):
    def __init__(self, data: Any, tried: dict[str, str]) -> None:
        super().__init__(data, initial=tried, prefix="column", label_suffix="")
        for role, label in COLUMNS.items():
            self.fields[role] = forms.CharField(required=False, label=label, max_length=200)

    def named(self) -> dict[str, str]:
        return {role: name for role, name in self.cleaned_data.items() if name}
