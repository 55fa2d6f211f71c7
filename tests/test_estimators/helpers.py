"""Model-written threads with a rule to learn: insults are received badly, and kindness well."""

import json
import random
from itertools import product

from tests.factories import StudyFactory
from tests.openai_standin import completion, item_of, schema_of
from tests.test_llm_autolabel.helpers import command, connect

MINI = "sentence-transformers/all-MiniLM-L6-v2"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
RUN = "m (arm)"
BAD, GOOD = "How awful.", "How lovely."
RUDE = ["a stupid idiot", "a pathetic loser"]
KIND = ["a wonderful friend", "a generous neighbour"]
WHO = ["You are", "He is", "She is", "My boss is", "Our driver is"]


def rows(count=40):
    """Four messages a post. A rude one has a PONOS of 1, and a kind one of 0."""
    made = list(product(WHO, [*RUDE, *KIND], ["today", "again", "at work"]))
    random.Random(0).shuffle(made)
    return [
        {
            "id": f"c{n}",
            "post": f"p{n // 4}",
            "topic": f"Topic {n // 4}",
            "comment": " ".join(words),
            "replies": [
                {"id": f"c{n}r{k}", "reply": BAD if words[1] in RUDE else GOOD} for k in range(2)
            ],
        }
        for n, words in enumerate(made[:count])
    ]


def is_writing(body):
    return "replies" in schema_of(body)["properties"]


def true_to_the_rule(body):
    """The stand-in's script. Of five replies to an insult it makes four bad, and else one."""
    item = item_of(body)
    if not is_writing(body):
        return completion({"sentiment": "negative" if "awful" in item["reply"] else "positive"})
    n_bad = 4 if any(words in item["comment"] for words in RUDE) else 1
    return completion({"replies": [BAD] * n_bad + [GOOD] * (5 - n_bad)})


def unlabelled(items=None, **settings):
    return StudyFactory(rows=items or rows(), rubrics={"arm": "reply-sentiment"}, **settings)


def labelled(standin, items=None, **settings):
    """By an LLM run on the stand-in."""
    study, standin.script = unlabelled(items, **settings), true_to_the_rule
    connect(standin)
    printed(command("autolabel", study.slug, "--connection", "lab", "--json"))
    standin.bodies.clear()
    return study


def attempt(study, method, *options):
    return command("estimators", "train", study.slug, "--method", method, "--json", *options)


def train(study, method, *options):
    """Its figures, with the whole report under `all`."""
    found = printed(attempt(study, method, *options))
    return next(row for row in found["estimators"] if row["name"] == found["name"]) | {"all": found}


def ask(study, message, *options):
    return printed(command("estimators", "ask", study.slug, message, "--json", *options))


def printed(result):
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def refusal(result):
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.stderr
    return result.stderr
