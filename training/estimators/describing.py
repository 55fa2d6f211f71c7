"""How an estimator was made, in words."""

from training.allowed import shown
from training.estimators.plans import Method, Plan
from training.models import Estimator


def describe(estimator: Estimator) -> str:
    plan, method, facts = Plan.of(estimator), estimator.method, estimator.facts
    if method == Method.TFIDF:
        penalty = f", penalty {facts['penalty']:g}" if facts else ""
        return f"Ridge regression on character 1- to 5-grams{penalty}."
    words = f"{shown(plan.model)}, through a connection"
    if method != Method.LLM:
        tuned = f"rsLoRA of rank {plan.rank}" if method == Method.LORA else "fine-tuned"
        words = (
            f"{shown(plan.model)}, {tuned}: {plan.epochs} epoch{'s' * (plan.epochs > 1)}, batch "
            f"{plan.batch_size}, rate {plan.learning_rate:g}"
        )
    words += f", seed {plan.seed}."
    if "first_loss" in facts:
        words += f" Training loss went from {facts['first_loss']:.3f} to {facts['last_loss']:.3f}."
    if estimator.writes_replies:
        by = f"“{estimator.instrument.name}”" if estimator.instrument else "a removed model"
        words += f" Replies for each message: {plan.replies}, labelled by {by}."
    return words
