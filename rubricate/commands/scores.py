"""`rubricate scores`"""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rubricate.bootstrap import start_on
from rubricate.printing import as_json_option, print_table, printable

if TYPE_CHECKING:
    from reception.models import Scorer

study_argument = click.argument("slug", metavar="STUDY")


@click.group()
def scores() -> None:
    """Score a study's messages by their text alone, to set against PONOS.

    Example: rubricate scores moderate threads
    """


@scores.command()
@study_argument
@click.option("--connection", metavar="NAME", help="Default: the only one, or OPENAI_API_KEY's.")
@as_json_option
def moderate(slug: str, connection: str | None, as_json: bool) -> None:
    """Send each message's text to OpenAI's Moderation endpoint.

    Run again, it does only what is missing or has failed.

    Example: rubricate scores moderate threads --connection openai
    """
    study = start_on(slug)
    from reception.scoring.moderation import moderator

    _run([moderator(study, connection)], as_json)


@scores.command()
@study_argument
@click.option("--model", default="unitary/toxic-bert", show_default=True, help="Or a folder.")
@click.option("--label", default="", help="The one to score. Default: “toxic” or “negative”.")
@click.option("--name", default="", help="The scorer's name. Default: the model's.")
@as_json_option
def classify(slug: str, model: str, label: str, name: str, as_json: bool) -> None:
    """Score each message with a text classifier on this machine (the extra `models`).

    Run again, it does only what is missing.

    Example: rubricate scores classify threads --model unitary/toxic-bert
    """
    study = start_on(slug)
    from training import allowed, scorer

    _run([scorer.add(study, allowed.for_operator(model), label, name)], as_json)


@scores.command("import")
@study_argument
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--column", multiple=True, help="A column of scores. Default: all numbers in FILE.")
@click.option("--id", "id_column", default="", help="FILE's column with the comment's id.")
@click.option("--name", default="", help="The scorer's name. Default: its column's.")
@click.option("--encoding", help="FILE's encoding, if not UTF-8, UTF-16 or Windows-1252.")
@click.option("--sheet", help="The sheet, in a workbook with several.")
@as_json_option
def import_scores(
    slug: str,
    file: Path | None,
    column: list[str],
    id_column: str,
    name: str,
    as_json: bool,
    **how: str | None,
) -> None:
    """Import scores from FILE, or without one from a column of the items.

    Example: rubricate scores import threads perspective.csv --column TOXICITY --name Perspective
    """
    study = start_on(slug)
    from reception.scoring.importing import from_items, from_table
    from tabular.read import read_table

    if file:
        _run(from_table(study, read_table(file, **how), id_column, column, name), as_json)
    else:
        _run(from_items(study, column, name), as_json)


@scores.command("list")
@study_argument
@as_json_option
def list_scorers(slug: str, as_json: bool) -> None:
    """List a study's scorers.

    Example: rubricate scores list threads
    """
    study = start_on(slug)
    from reception.scoring.scorers import scorers_of

    _print(list(scorers_of(study)), as_json)


@scores.command()
@study_argument
@click.argument("name")
def remove(slug: str, name: str) -> None:
    """Remove a scorer and its scores.

    Example: rubricate scores remove threads Perspective
    """
    study = start_on(slug)
    from annotation import logbook
    from reception.scoring import scorers

    scorers.remove(scorers.find(study, name))
    logbook.record(study, logbook.OPERATOR, logbook.Action.DELETE, f"the scorer “{name}”")


def _run(made: list["Scorer"], as_json: bool) -> None:
    from reception.scoring import scorers
    from rubricate.status_line import status_line

    for scorer in made:
        with status_line(partial(_progress, scorer)):
            scorers.run(scorer, here=True)
        scorer.refresh_from_db()
    _print(made, as_json)


def _progress(scorer: "Scorer") -> str:
    from reception.scoring.scorers import scorers_of

    if (now := scorers_of(scorer.study).filter(pk=scorer.pk).first()) is None:
        return ""
    done = f"{now.n_scored + now.n_failed:,} of {scorer.study.n_tasks:,}."
    return printable(f"{done} {now.state.get('delay', '')}".strip())


def _print(made: list["Scorer"], as_json: bool) -> None:
    names = ["name", "messages", "scored", "failed", "origin"]
    rows = [[str(s), s.study.n_tasks, s.n_scored, s.n_failed, s.origin] for s in made]
    if as_json:
        click.echo(json.dumps([dict(zip(names, row, strict=True)) for row in rows]))
    else:
        print_table(names, rows)
