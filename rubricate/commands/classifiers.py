"""`rubricate classifiers`"""

import json
from pathlib import Path

import click

from rubricate.bootstrap import start_on
from rubricate.printing import as_json_option, print_table

MODEL_COLUMNS = ["name", "outcome", "labels", "accuracy", "baseline_accuracy", "macro_f1"]

study_argument = click.argument("slug", metavar="STUDY")


@click.group()
def classifiers() -> None:
    """List, download and remove what `train` and `classify` have made.

    Example: rubricate classifiers list tweets
    """


@classifiers.command("list")
@study_argument
@as_json_option
def list_all(slug: str, as_json: bool) -> None:
    """List a study's trained models, and the classifiers that label its items.

    Example: rubricate classifiers list tweets
    """
    study = start_on(slug)
    from training.classifiers import of_study, summarise
    from training.distilling import summary

    trained = [summary.summarise(model) for model in study.trained_models.defer("seen")]
    raters = [summarise(each) for each in of_study(study)]
    if as_json:
        click.echo(json.dumps({"trained": trained, "raters": raters}))
        return
    cells = [[each.get(key) for key in MODEL_COLUMNS] for each in trained]
    print_table(MODEL_COLUMNS, [[f"{c:.3f}" if type(c) is float else c for c in r] for r in cells])
    if raters:
        click.echo()
        print_table(list(raters[0]), [list(each.values()) for each in raters])


@classifiers.command()
@study_argument
@click.argument("name")
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
def download(slug: str, name: str, output: Path) -> None:
    """Save a trained model with its model card, as a zip file.

    Example: rubricate classifiers download tweets "roberta-base on original" --output model.zip
    """
    study = start_on(slug)
    from annotation.logbook import OPERATOR
    from tabular.write import save_pieces
    from training.distilling.download import zipped
    from training.distilling.starting import find

    with zipped(find(study, name), OPERATOR) as file:
        save_pieces(output, iter(lambda: file.read(1 << 20), b""))


@classifiers.command()
@study_argument
@click.argument("name")
def remove(slug: str, name: str) -> None:
    """Remove a trained model or a classifier, with its labels in this study.

    Example: rubricate classifiers remove tweets toxic-bert
    """
    study = start_on(slug)
    from annotation.logbook import OPERATOR
    from training.removing import find, remove

    remove(find(study, name), OPERATOR)
