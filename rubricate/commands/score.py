"""`rubricate score`."""

import json
from typing import BinaryIO

import click

from tabular.errors import InputError


@click.command()
@click.argument("rubric")
@click.argument("answers", type=click.File("rb"))
def score(rubric: str, answers: BinaryIO) -> None:
    """Apply a rubric's rules to a file of answers.

    RUBRIC is a built-in name or a path. ANSWERS is a JSON Lines file, or - for standard input,
    with lines such as {"direction": "external", "aggression": ["noun_phrase", "irony"]}. Prints
    one JSON line of derived values for each, with the line's id or item if it has one.

    Example: rubricate score toxicity-criteria answers.jsonl
    """
    from criteria import RubricError, parse_rubric, rubric_source
    from criteria.answerfile import score_file

    try:
        parsed = parse_rubric(rubric_source(rubric))
    except RubricError as error:
        raise InputError(f"{rubric}: {error}") from None
    for values in score_file(parsed, getattr(answers, "name", "<stdin>"), answers.read()):
        click.echo(json.dumps(values))
