"""The forms of the Prolific tab."""

from decimal import Decimal
from typing import Any

from django import forms

from recruitment.models import Listing
from recruitment.money import CURRENCIES, cents_of, decimal
from recruitment.reviewing import SHORTEST_REJECTION
from tabular.errors import InputError


class Amount(forms.DecimalField):
    """Typed as 2.50, and held as 250."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=Decimal("0.01"), max_value=1000, decimal_places=2, **options)

    def prepare_value(self, value: Any) -> Any:
        return decimal(value) if isinstance(value, int) else value

    def clean(self, value: Any) -> int | None:
        amount = super().clean(value)
        return amount and cents_of(amount)


class Form(forms.Form):
    def __init__(self, data: Any = None, **options: Any) -> None:
        super().__init__(data, label_suffix="", **options)

    def checked(self) -> dict[str, Any]:
        """For a small form, whose fault is shown as a message."""
        for name, errors in self.errors.items():
            raise InputError(f"{self[name].label}: {errors[0]}")
        return self.cleaned_data


class PayForm(Form):
    reward = Amount(label="Reward", help_text="As on Prolific, for a whole session.")
    minutes = forms.IntegerField(
        label="Minutes", help_text="As advertised on Prolific.", min_value=1, max_value=10_000
    )
    currency = forms.ChoiceField(label="Currency", choices=[(name, name) for name in CURRENCIES])
    hourly_rate = Amount(
        label="Hourly rate to reach", help_text="Empty: $12 or £9.", required=False
    )
    equal_rates = forms.BooleanField(label="Give every arm the best arm’s rate", required=False)

    def __init__(self, listing: Listing, data: Any = None) -> None:
        super().__init__(data, initial=vars(listing))
        if listing.connected:  # Prolific says what these are
            del self.fields["reward"], self.fields["minutes"], self.fields["currency"]


class DraftForm(Form):
    project = forms.ChoiceField(label="Project", help_text="Its workspace pays.")
    name = forms.CharField(label="Title", help_text="Participants see it.", max_length=200)
    description = forms.CharField(
        label="Description",
        help_text="What people will do. Say nothing of how the arms differ.",
        max_length=10_000,
        widget=forms.Textarea({"rows": 4}),
    )
    minutes = forms.IntegerField(
        label="Minutes", help_text="For a session in the quickest arm.", min_value=1, max_value=600
    )
    reward = Amount(label="Reward", help_text="In the workspace’s currency, such as 2.50.")
    places = forms.IntegerField(
        label="Places", help_text="You can add more later.", min_value=1, max_value=100_000
    )
    warning = forms.ChoiceField(
        label="Content warning",
        help_text="Prolific shows the study’s own warning with it.",
        choices=[
            ("sensitive", "Sensitive content"),
            ("explicit", "Explicit content"),
            ("", "None"),
        ],
        required=False,
    )
    filters = forms.CharField(
        label="Screening filters",
        help_text="One a line, by Prolific’s names: “Age: 18-40” or “Fluent languages: English; "
        "Spanish”. You can also add them to the draft on Prolific.",
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )
    signed = forms.BooleanField(
        label="Sign each arrival’s link", help_text="Only some workspaces can.", required=False
    )

    def __init__(self, projects: list[tuple[str, str]], data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.fields["project"].choices = projects  # type: ignore[attr-defined]


class ConnectForm(Form):
    remote_id = forms.RegexField(r"\A\w{1,64}\Z", label="The study’s id on Prolific", strip=True)


class PlacesForm(Form):
    places = forms.IntegerField(label="Places in all", min_value=1, max_value=100_000)


class PurchaseForm(PlacesForm):
    cost = forms.IntegerField(label="Cost")


class ExtraForm(Form):
    extra = Amount(label="Extra bonus")


class ReturnForm(Form):
    reason = forms.CharField(label="Reason", help_text="They read it.", max_length=500)


class RejectionForm(Form):
    category = forms.CharField(label="Ground")
    message = forms.CharField(
        label="Your message to them",
        help_text=f"At least {SHORTEST_REJECTION} characters. Say what they were asked to do.",
        min_length=SHORTEST_REJECTION,
        max_length=2000,
        widget=forms.Textarea({"rows": 4}),
    )
