"""`rubricate alt-test`"""

from typing import Any

import click

from rubricate.printing import print_results, print_table, printable
from rubricate.ratings_options import ratings_options, read_groups, report_options, split_names
from tabular.errors import InputError


@click.command("alt-test")
@ratings_options
@click.option("--model", metavar="RATER", required=True, help="The rater to test.")
@click.option(
    "--epsilon",
    type=float,
    required=True,
    help="The lead that a person needs: 0.2 for experts, 0.15 if trained, 0.1 for a crowd.",
)
@click.option(
    "--ignore",
    metavar="A,B",
    callback=split_names,
    help="Raters who are not people, such as other models.",
)
@report_options
def alt_test(model: str, epsilon: float, ignore: list[str], as_json: bool, **options: Any) -> None:
    """Test whether a model can stand in for the people who labelled a file.

    This is the alternative annotator test of Calderon, Reichart and Dror (2025). Every other rater
    counts as a person. It needs 3 people with 30 items each. Above the nominal level, labels are
    scored by their distance.

    Example: rubricate alt-test ratings.csv --model gpt --epsilon 0.1
    """
    from agreement.alt_test import alt_test as run_test

    results, model = {}, model.strip()
    for group in read_groups(**options, named=[model, *ignore]):
        people = group.ratings.without([name for name in ignore if name != model])
        result = run_test(people, model, epsilon, options["level"])
        results[group.name] = {
            "model": model,
            **result.as_dict(),
            "sentence": result.sentence(model),
        }
    if all(result["reason"] for result in results.values()):
        raise InputError(printable(next(iter(results.values()))["sentence"]))
    print_results(results, options["by"], as_json, _print_result)


def _print_result(result: dict[str, Any]) -> None:
    click.echo(printable(result["sentence"]) + "\n")
    cells = ["{rater}", "{n_items:,}", "{model_wins:.3f}", "{person_wins:.3f}", "{p_adjusted:.4f}"]
    print_table(
        ["Person", "Items", "Model wins", "Person wins", "Adjusted p", "Model can stand in"],
        (
            [*(cell.format_map(row) for cell in cells), "yes" if row["won"] else "not shown"]
            for row in result["raters"]
        ),
    )
    click.echo(
        "\nItems: {n_items:,}, scored by {scoring}; a tie is a win for both. "
        "People with too few items to be tested: {n_skipped:,}.".format_map(result)
    )
