"""Choosing an estimator of PONOS. `training.estimators` judges the choices."""

from collections.abc import Iterable, Sequence
from typing import Any

from django import forms

from llm_autolabel import connections
from llm_autolabel.models import Connection
from llm_autolabel.money import Prices, dollars
from reports.sources import Kind, Source
from training import allowed
from training.estimators.plans import DEFAULTS, ROLES, Method, Plan, default_model

LABELS = {
    "held_out": "Share held out",
    "split_seed": "Seed of the split",
    "seed": "Seed",
    "replies": "Replies for each message",
    "epochs": "Epochs",
    "batch_size": "Batch size",
    "learning_rate": "Learning rate",
    "rank": "LoRA’s rank",
}


class EstimatorForm(forms.Form):
    """It has the fields that one method takes."""

    def __init__(self, method: str, sources: Sequence[Source], data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self._choice("labels", "PONOS by the labels of", [each.name for each in sources])
        outcomes = {name: None for each in sources for name in each.outcomes}
        if len(outcomes) > 1:
            self._choice("outcome", "Outcome", outcomes, blank="The rubric’s main one")
        if method in ROLES:
            self._choice("model", "Model", allowed.names(ROLES[method]))
            self.initial["model"] = allowed.names(ROLES[method]) and default_model(method)
        if method == Method.LLM:
            offered = [(each.name, _priced(each)) for each in connections.offered()]
            self.fields["connection"] = forms.ChoiceField(label="Connection", choices=offered)
        if "replies" in DEFAULTS[method]:
            models = [each.name for each in sources if each.kind == Kind.MODEL]
            self._choice("instrument", "Replies labelled by", models, blank="The same as PONOS")
            self.fields["budget"] = forms.FloatField(label="Budget for LLMs ($)", required=False)
        self.main = list(self.fields)
        self.fields["name"] = forms.CharField(required=False)
        common = {name: getattr(Plan, name) for name in ("held_out", "split_seed", "seed")}
        for name, default in (common | DEFAULTS[method]).items():
            if name in LABELS:
                kind = forms.IntegerField if isinstance(default, int) else forms.FloatField
                self.fields[name] = kind(label=LABELS[name], initial=default, required=False)

    def _choice(self, name: str, label: str, options: Iterable[str], blank: str = "") -> None:
        choices = [("", blank)] * bool(blank) + [(each, each) for each in options]
        self.fields[name] = forms.ChoiceField(label=label, choices=choices, required=not blank)


def _priced(connection: Connection) -> str:
    if connection.prices is None:
        return str(connection)
    return f"{connection} ({dollars(Prices(*connection.prices).output)} a million output tokens)"
