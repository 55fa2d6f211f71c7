"""A trained model's figures and settings, as the command, the report and its card give them."""

from typing import Any

from reports.wording import count, listed
from training.allowed import shown
from training.distilling.plan import Plan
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


def contenders(model: TrainedModel) -> list[tuple[str, dict[str, Any]]]:
    """Its own scores and its baselines', each with a name."""
    scores = (model.results or {})["scores"]
    tfidf = [] if model.is_tfidf else [("TF-IDF baseline", scores["tfidf"])]
    return [(str(model), scores["model"]), *tfidf, ("Majority class", scores["majority"])]


def settings_in_words(model: TrainedModel) -> str:
    plan, results = Plan(**model.plan), model.results or {}
    how = "Logistic regression on the TF-IDF of character n-grams"
    if not model.is_tfidf:
        how = (
            f"{shown(model.base_model)}, fine-tuned for {count(plan.epochs, 'epoch')} in batches "
            f"of {plan.batch_size} at a peak learning rate of {plan.learning_rate:g}"
        )
    fields = listed(f"“{name}”" for name in model.fields)
    return (
        f"{how}, with the seed {plan.seed}. It read {fields} of "
        f"{count(results['n_training'], 'item')}, and {results['n_held_out']:,} more were held "
        "out. No text is on both sides."
    )
