"""`rubricate train`"""

import json
from typing import Any

import click

from rubricate.bootstrap import start_on
from rubricate.printing import as_json_option, print_table, printable
from training.distilling.plan import Plan

PROGRESS = {"train_classifier": "Step {done} of {total}", "classify": "Item {done} of {total}"}

field_option = click.option(
    "--field", "fields", multiple=True, help="A field to read. Default: each item's own."
)


@click.command(context_settings={"show_default": True})
@click.argument("slug", metavar="STUDY")
@click.option("--labels", required=True, metavar="SET", help="An LLM run, import, arm or gold set.")
@click.option("--outcome", required=True, metavar="NAME")
@click.option(
    "--base-model",
    default="FacebookAI/roberta-base",
    help="A name on Hugging Face, a folder, or “tfidf”, which needs no extra.",
)
@click.option("--name", default="", help="What reports call it.")
@field_option
@click.option("--evaluate-on", metavar="STUDY", help="Keep this study's texts out, and label it.")
@click.option("--keep", default=Plan.keep, help="Keep the first N items for people to label.")
@click.option("--limit", type=int, help="Use only the first N of the remaining items.")
@click.option("--held-out", default=Plan.held_out, help="The share of items to hold out.")
@click.option("--epochs", default=Plan.epochs)
@click.option("--batch-size", default=Plan.batch_size)
@click.option("--learning-rate", default=Plan.learning_rate)
@click.option("--seed", default=Plan.seed)
@as_json_option
def train(
    slug: str,
    labels: str,
    outcome: str,
    base_model: str,
    name: str,
    fields: list[str],
    evaluate_on: str | None,
    as_json: bool,
    **plan: Any,
) -> None:
    """Fine-tune a classifier on a label set. It then labels the items that it was not trained on.

    Items that people have labelled, and duplicates of their texts, stay out of the training.
    A model that learns from people's own labels is judged on the held-out items.

    Example: rubricate train tweets --labels original --outcome toxic --keep 400
    """
    study = start_on(slug)
    from annotation.studies import find_study
    from rubricate.job_progress import watching
    from training import allowed
    from training.distilling import starting
    from training.distilling.examples import describe
    from training.distilling.summary import contenders, summarise
    from training.models import TFIDF

    model = starting.create(
        starting.find_teacher(study, labels),
        outcome,
        base_model if base_model == TFIDF else allowed.for_operator(base_model),
        Plan(**plan),
        name=name,
        fields=fields,
        evaluate_on=find_study(evaluate_on) if evaluate_on else None,
    )
    with watching(study.subject, PROGRESS):
        starting.run_here(model)
    summary = summarise(model)
    if as_json:
        click.echo(json.dumps(summary))
        return
    rows = [
        [name, f"{scores['accuracy']:.3f}", f"{scores['macro_f1']:.3f}"]
        for name, scores in contenders(model)
    ]
    print_table(["held out", "accuracy", "macro-F1"], rows)
    click.echo("\nTrained on {n_training:,} items, with {n_held_out:,} held out.".format(**summary))
    if left_out := describe(summary["left_out"]):
        click.echo(printable(f"Left out: {left_out}."))
