"""`rubricate estimators`"""

import json
import shlex
from typing import TYPE_CHECKING, Any

import click

from rubricate.bootstrap import start_on
from rubricate.printing import as_json_option, print_table, printable
from tabular.errors import InputError

if TYPE_CHECKING:
    from training.models import Estimator

study_argument = click.argument("slug", metavar="STUDY")
budget_option = click.option("--budget", type=float, help="The most to spend on LLMs, in dollars.")


@click.group()
def estimators() -> None:
    """Estimate PONOS from the message alone, before anyone replies.

    Example: rubricate estimators train threads --method tfidf
    """


@estimators.command()
@study_argument
@click.option("--method", required=True, type=click.Choice(["tfidf", "sbert", "llm", "lora"]))
@click.option("--labels", default="", metavar="SET", help="Gives PONOS. Default: as its report.")
@click.option("--outcome", default="", metavar="NAME", help="Default: the rubric's main one.")
@click.option("--base-model", help="For sbert and lora: a name on Hugging Face, or a folder.")
@click.option("--connection", default="", metavar="NAME", help="For llm. Default: the only one.")
@click.option("--instrument", default="", help="Labels generated replies. Default: --labels.")
@click.option("--name", default="", help="What the report calls it.")
@click.option("--held-out", type=float, help="The share of messages to hold out. Default: 0.2.")
@click.option("--split-seed", type=int, help="Picks the held-out posts. Default: 0.")
@click.option("--seed", type=int, help="For training and sampling. Default: 0.")
@click.option("--epochs", type=int, help="Default: 3 for sbert, 1 for lora.")
@click.option("--batch-size", type=int, help="Default: 16 for sbert, 4 for lora.")
@click.option("--learning-rate", type=float, help="Default: 2e-5 for sbert, 2e-4 for lora.")
@click.option("--rank", type=int, help="LoRA's. Default: 64.")
@click.option("--replies", type=int, help="How many to predict for a message. Default: 5.")
@budget_option
@as_json_option
def train(slug: str, method: str, base_model: str | None, as_json: bool, **choices: Any) -> None:
    """Train an estimator, and print its held-out errors beside the others' on the same split.

    tfidf is TF-IDF with ridge, and sbert a fine-tuned Sentence-BERT. llm and lora predict replies,
    through a connection or with a generator tuned on the study's threads.

    Example: rubricate estimators train threads --method lora --labels "gpt-6-luna (all)"
    """
    study = start_on(slug)
    from training import allowed
    from training.estimators import managing, plans

    model = base_model or plans.default_model(method)
    model = model and allowed.for_operator(model)
    _run(managing.add(study, method, model=model, **choices), None, as_json)


@estimators.command()
@study_argument
@click.argument("name")
@budget_option
@as_json_option
def resume(slug: str, name: str, budget: float | None, as_json: bool) -> None:
    """Go on with an estimator that was stopped, and try its failed messages again.

    Example: rubricate estimators resume threads "Replies by an LLM" --budget 5
    """
    study = start_on(slug)
    from training.estimators import managing

    _run(managing.find(study, name), budget, as_json)


@estimators.command()
@study_argument
@click.argument("message")
@click.option("--topic", default="", help="The message's context, such as the post's title.")
@click.option("--estimator", "names", multiple=True, help="Can be repeated. Default: all.")
@as_json_option
def ask(slug: str, message: str, topic: str, names: list[str], as_json: bool) -> None:
    """Estimate a new message's PONOS. Any replies that are printed are generated.

    Example: rubricate estimators ask threads "Cats are overrated." --topic "My cat at 20"
    """
    study = start_on(slug)
    from reception.studies import message_field
    from training.estimators import managing, questions

    field = message_field(study)
    assert study.dataset is not None
    context = [name for name in study.dataset.shared_fields if name != field]
    if topic and not context:
        raise InputError("This study's messages have no topic.")
    chosen = [managing.find(study, name) for name in dict.fromkeys(names)]
    chosen = chosen or list(managing.estimators_of(study).filter(ready=True))
    typed = dict.fromkeys(context[:1], topic) | {field: message}
    question = questions.ask(study, chosen, typed, here=True)
    found = [questions.summarise(each) for each, _ in questions.answers(study, question)]
    if all(each["ponos"] is None for each in found):
        raise InputError(printable(found[0]["failure"]))
    if as_json:
        click.echo(json.dumps(found, indent=2))
        return
    for each in found:
        said = each["failure"] or f"estimated PONOS {each['ponos']:.2f}"
        click.echo(printable(f"{each['estimator']}: {said}" + " (simulated)" * each["simulated"]))
        for reply in each["generated_replies"]:
            click.echo(printable(f"  [generated, {reply['label']}] {reply['text']}"))


@estimators.command("list")
@study_argument
@as_json_option
def list_estimators(slug: str, as_json: bool) -> None:
    """List a study's estimators. `rubricate report STUDY --page estimates` compares them.

    Example: rubricate estimators list threads
    """
    study = start_on(slug)
    from training.estimators.describing import describe
    from training.estimators.managing import estimators_of

    keys = ["name", "method", "ready", "spent", "how"]
    rows = [
        [e.name, e.method, e.ready, round(e.spent, 6), describe(e)] for e in estimators_of(study)
    ]
    if as_json:
        click.echo(json.dumps([dict(zip(keys, row, strict=True)) for row in rows]))
    else:
        print_table(keys, rows)


@estimators.command()
@study_argument
@click.argument("name")
def remove(slug: str, name: str) -> None:
    """Remove an estimator, with its weights and estimates.

    Example: rubricate estimators remove threads Sentence-BERT
    """
    study = start_on(slug)
    from annotation.logbook import OPERATOR
    from training.estimators import managing

    managing.discard(managing.find(study, name), OPERATOR)


def _run(estimator: "Estimator", budget: float | None, as_json: bool) -> None:
    from reports.building import report_on
    from rubricate.job_progress import watching
    from training.estimators import managing, pages

    study = estimator.study
    try:
        with watching(study.subject, {managing.KIND: "This stage: {done} of {total}"}):
            managing.run(estimator, budget=budget, here=True)
    except InputError as error:
        if estimator.pk is None:  # it got nowhere, and was removed
            raise
        again = shlex.join(["rubricate", "estimators", "resume", study.slug, estimator.name])
        raise InputError(f"{error} What is done is kept for: {again}") from error
    query = {"split": [str(estimator.split_id)]}
    document = report_on(study, pages.SLUG, query, lambda done, total: None)
    if as_json:
        head = {"name": estimator.name, "simulated": document.simulated}
        click.echo(json.dumps(head | document.data, indent=2))
    else:
        table = document.exhibits["errors"]
        assert table.kind == "table"
        print_table(table.columns, table.rows)
        for line in [*table.notes, *(b.text for b in document.blocks if b.kind == "text")]:
            click.echo(printable(line))
