"""A pretrained classifier as a scorer of the text alone: a label's probability is the score."""

import time

from annotation.models import Study
from jobs.models import Job
from reception.models import Scorer
from reception.scoring import scorers
from reception.studies import message_field
from tabular.errors import InputError
from training import allowed, extra
from training.heads import Head, head_of

KIND = "score_with_model"
USUAL_LABELS = ("toxic", "toxicity", "offensive", "hate", "negative")
MOST_CATEGORIES = 30
CHUNK = 900
STEP_SECONDS = 120


def add(study: Study, model: str, label: str = "", name: str = "") -> Scorer:
    """`model` has passed `training.allowed`. If the same was asked before, this returns that."""
    field, head = message_field(study), head_of(model)
    label = head.find(label) if label else _usual(head)
    state = {"model": model, "label": label, "field": field}
    for earlier in scorers.scorers_of(study).filter(kind=KIND):
        if earlier.state == state and name in ("", earlier.name):
            return earlier
    return scorers.add(
        study,
        name or f"{allowed.short(model)} ({label})"[-200:],
        kind=KIND,
        origin=f"The probability of “{label}” by {allowed.shown(model)}, on the field “{field}”",
        categories=[each for each in head.labels if each != label and head.multi][:MOST_CATEGORIES],
        state=state,
    )


def work(scorer: Scorer, job: Job) -> bool:
    """In float32 throughout, since the numbers themselves are the result."""
    if not scorers.waiting(scorer, 1):
        return True
    extra.require()
    from scipy.special import expit, softmax

    from reception.items import first_items
    from training.predicting import Network

    state, ends = scorer.state, time.monotonic() + STEP_SECONDS
    job.progress(scorer.n_scored + scorer.n_failed, scorer.dataset.n_tasks)
    head = head_of(state["model"])
    places = [head.labels.index(head.find(each)) for each in [state["label"], *scorer.categories]]
    network = Network(state["model"], lambda: job.progress(job.done, job.total))
    while tasks := scorers.waiting(scorer, CHUNK):
        items = first_items(scorer.dataset, tasks)
        given = {item.task: item.fields.get(state["field"], "") for item in items}
        results: dict[int, scorers.Result] = dict.fromkeys(tasks, "The text is empty.")
        if texts := {task: text for task, text in given.items() if text.strip()}:
            logits = network.logits(list(texts.values())).astype(float)
            chances = expit(logits) if head.multi else softmax(logits, axis=1)
            results.update(zip(texts, chances[:, places].tolist(), strict=True))
        scorers.store(scorer, job, results)
        scorer.refresh_from_db(fields=["cursor", "n_scored", "n_failed"])
        if time.monotonic() > ends:
            return False
    return True


def _usual(head: Head) -> str:
    by_name = {label.casefold(): label for label in head.labels}
    for name in USUAL_LABELS if len(by_name) > 1 else by_name:
        if name in by_name:
            return by_name[name]
    raise InputError(f"Name the label whose probability is the score: {', '.join(head.labels)}.")
