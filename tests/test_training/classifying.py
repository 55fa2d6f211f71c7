"""Model-written texts with a rule to learn, and the commands that train on them."""

import json
import random
from itertools import product

from annotation.models import Label
from tests.factories import StudyFactory
from tests.test_llm_autolabel.helpers import command

MINI = "sentence-transformers/all-MiniLM-L6-v2"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TOXIC_BERT = "unitary/toxic-bert"

WHO = ["you are", "that guy is", "your friend is", "the driver was", "my neighbour is", "she is"]
WHEN = ["today", "as usual", "again", "at work", "on the bus", "honestly", "at times", "I think"]
WORDS = {
    0: ["kind", "helpful", "lovely", "generous", "thoughtful", "friendly"],
    1: ["an idiot", "a stupid fool", "a useless moron", "a pathetic loser"],
}


def rows(count, start=0):
    """All different. `class` is 1 for an insult, as two in five are."""
    made = [
        {"text": f"{who} {word} {when}", "class": value}
        for value, words in WORDS.items()
        for who, word, when in product(WHO, words, WHEN)
    ]
    random.Random(0).shuffle(made)
    return [row | {"id": f"t{n}"} for n, row in enumerate(made)][start : start + count]


def labelled_study(items=None, **settings):
    original = {"name": "original", "column": "class", "outcome": "toxic"}
    return StudyFactory(rows=items or rows(100), imported_labels=[original], **settings)


def attempt(study, *options, labels="original", model="tfidf", outcome="toxic"):
    chosen = ["--labels", labels, "--outcome", outcome, "--base-model", model]
    return command("train", study.slug, *chosen, "--json", *options)


def train(study, *options, **chosen):
    return printed(attempt(study, *options, **chosen))


def printed(result):
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def labels_by(study, name, outcome="toxic"):
    """By the item's id."""
    found = Label.objects.filter(label_set__study=study, label_set__name=name)
    return {key: values[outcome] for key, values in found.values_list("item__key", "values")}


def refusal(result):
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.stderr
    return result.stderr
