"""The choices for an LLM run."""

from dataclasses import replace
from typing import Any

from django import forms

from annotation.models import Arm
from llm_autolabel.catalogue import EFFORTS, MAX_OUTPUT, MAX_REPEATS
from llm_autolabel.models import Connection, Run
from llm_autolabel.options import Options
from llm_autolabel.wording import TEMPLATES, clean_template
from tabular.errors import InputError

FIRST_BUDGET = 5
TEMPLATE_LABELS = {
    "instructions": "Instructions, the same for every item",
    "item": "The message with the item",
    "scoring": "Instructions for the model's own scoring",
}


def costs_money(connection: Connection) -> bool:
    return any(connection.prices or ())


def budget_field() -> forms.FloatField:
    return forms.FloatField(
        label="Budget in US dollars",
        required=False,
        help_text="The run never spends more.",
    )


class RunForm(forms.Form):
    connection = forms.ChoiceField(label="Model")
    arm = forms.ChoiceField(label="Rubric")
    budget = budget_field()
    limit = forms.IntegerField(
        label="Items",
        required=False,
        min_value=1,
        max_value=10**9,
        help_text="Fewer are a random sample.",
    )
    repeats = forms.IntegerField(
        min_value=1, max_value=MAX_REPEATS, help_text="More than 1 tests it against itself."
    )
    own_scoring = forms.BooleanField(
        label="Have the model score its own assessment too, to compare with the computed score",
        required=False,
    )
    batch = forms.BooleanField(
        label="Use the Batch API: half the price, and up to a day's wait", required=False
    )
    concurrency = forms.IntegerField(label="Calls at once", required=False, min_value=1)
    temperature = forms.FloatField(required=False, min_value=0, max_value=2)
    reasoning_effort = forms.TypedChoiceField(
        choices=[("", "Default"), *zip(EFFORTS, EFFORTS, strict=True)],
        required=False,
        empty_value=None,
    )
    max_output = forms.IntegerField(
        label="Output limit in tokens", required=False, min_value=1, max_value=MAX_OUTPUT
    )

    def __init__(self, data: Any, arms: list[Arm], connections: list[Connection]) -> None:
        super().__init__(data, label_suffix="")
        self.arms = {str(arm.pk): arm for arm in arms}
        self.connections = {connection.name: connection for connection in connections}
        fields: dict[str, Any] = self.fields
        fields["arm"].choices = [(pk, f"{a.name}: {a.rubric}") for pk, a in self.arms.items()]
        fields["connection"].choices = [(name, str(c)) for name, c in self.connections.items()]
        for name in ("concurrency", "temperature", "max_output"):
            fields[name].widget.attrs["placeholder"] = "Default"
        fields["limit"].widget.attrs["placeholder"] = "All"
        for name, template in TEMPLATES.items():
            fields[name] = forms.CharField(
                label=TEMPLATE_LABELS[name],
                required=False,
                widget=forms.Textarea({"rows": template.default.count("\n") + 2}),
                help_text=" ".join(f"{{{{{word}}}}}" for word in template.placeholders),
            )
        if not any(map(costs_money, connections)):
            del fields["budget"]
        if not any(connection.batch_limit for connection in connections):
            del fields["batch"]

    @classmethod
    def like(cls, run: Run | None, arms: list[Arm], connections: list[Connection]) -> "RunForm":
        """Filled in with an earlier run's choices, or with the defaults."""
        options = Options(**run.options) if run else Options()
        by_name = {connection.name: connection for connection in connections}
        connection = by_name.get(run.connection.name if run else "", connections[0])
        data = vars(options) | {name: options.template(name) for name in TEMPLATES}
        data["connection"], data["arm"] = connection.name, run.arm_id if run else arms[0].pk
        data["budget"] = options.budget or min(FIRST_BUDGET, connection.max_budget or FIRST_BUDGET)
        return cls(data | options.full_run, arms, connections)

    def clean(self) -> None:
        given, templates = dict(self.cleaned_data), {}
        for name, template in TEMPLATES.items():
            try:
                if (text := given.pop(name, "")) and clean_template(name, text) != template.default:
                    templates[name] = clean_template(name, text)
            except InputError as error:
                self.add_error(name, str(error))
        if self.errors:
            return
        arm, connection = self.arms[given.pop("arm")], self.connections[given.pop("connection")]
        self.options = _checked(self, Options(templates=templates, **given), connection)
        self.chosen = (arm, connection, self.options)


class ResumeForm(forms.Form):
    budget = budget_field()

    def __init__(self, data: Any, run: Run) -> None:
        self.run, self.options = run, Options(**run.options)
        initial = {"budget": self.options.budget_on(run.connection)}
        super().__init__(data, initial=initial, label_suffix="")
        if not costs_money(run.connection):
            del self.fields["budget"]

    def clean(self) -> None:
        budget = self.cleaned_data.get("budget")
        budget = self.options.budget_on(self.run.connection) if budget is None else budget
        self.options = _checked(self, replace(self.options, budget=budget), self.run.connection)


def _checked(form: forms.Form, options: Options, connection: Connection) -> Options:
    if not costs_money(connection):
        options = replace(options, budget=None)
    elif options.budget is None:
        form.add_error("budget", "Set a budget.")
    try:
        options.check(connection)
    except InputError as error:
        form.add_error(None, str(error))
    return options
