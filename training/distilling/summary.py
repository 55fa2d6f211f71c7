"""A trained model's figures, for scripts."""

from typing import Any

from training.allowed import shown
from training.models import TrainedModel


def summarise(model: TrainedModel) -> dict[str, Any]:
    results = model.results or {}
    figures = {
        prefix + name: results["scores"][who][name]
        for prefix, who in [("", "model"), ("baseline_", "majority"), ("tfidf_", "tfidf")]
        for name in ("accuracy", "macro_f1")
        if results
    }
    return {
        "name": model.name,
        "base_model": shown(model.base_model),
        "labels": model.source_name,
        "outcome": model.outcome,
        "simulated": model.simulated,
        **figures,
        "settings": model.plan,
        **results,
    }
