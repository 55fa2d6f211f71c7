"""The demo's simulated raters give its model-written answers, with the same noise in each arm."""

import random

from annotation.models import Arm, Item, Label, LabelSet, Rater
from annotation.simulation.answers import Raw, at_random
from annotation.simulation.bot import SLIP
from criteria import Rubric, clean_answers, parse_rubric, rubric_source, score


def written_answers(rubric: Rubric, item: Item) -> Raw:
    """From the item's hidden columns, for whichever of the demo's rubrics asks."""
    answers = {name.removeprefix("model_written_"): cell for name, cell in item.hidden.items()}
    if "aggression" in answers:
        answers["aggression"] = answers["aggression"].split()
        answers["targets"] = [answers["targets"]] if answers["targets"] else []
        criteria = parse_rubric(rubric_source("toxicity-criteria"))
        answers["toxic"] = ["no", "yes"][int(score(criteria, answers)["toxic"])]
    return {question.name: answers[question.name] for question in rubric.questions}


def simulate_model(arm: Arm, rng: random.Random) -> None:
    """A stand-in for an LLM run, since the demo calls no model."""
    name, rubric = f"simulated model, {arm.name}", arm.rubric.parsed
    labels = LabelSet.objects.create(kind=LabelSet.Kind.MODEL, name=name, study=arm.study, arm=arm)
    rater = Rater.objects.create(label_set=labels, name="simulated-model", simulated=True)
    for item in arm.study.items().order_by("pk"):
        guesses, meant = at_random(rubric, item.fields, rng), written_answers(rubric, item)
        raw = {name: guesses[name] if rng.random() < SLIP else meant[name] for name in meant}
        answers = clean_answers(rubric, raw, item.fields)
        Label.objects.create(
            label_set=labels,
            rater=rater,
            item=item,
            rubric=arm.rubric,
            answers=answers,
            values=score(rubric, answers),
        )
    arm.study.touch()
