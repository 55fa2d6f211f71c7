"""`rubricate agreement`"""

from typing import Any

import click

from rubricate.printing import estimate_cells, print_results, print_table, printable
from rubricate.ratings_options import ratings_options, read_groups, report_options


@click.command()
@ratings_options
@report_options
def agreement(as_json: bool, **options: Any) -> None:
    """Measure how well the raters in a file agree.

    FILE is long (a row for each label) or wide (a column for each rater, named by --raters).

    Example: rubricate agreement ratings.csv --level ordinal --categories none,mild,intense
    """
    from agreement.measures import summarise

    level = options["level"]
    results = {group.name: summarise(group.ratings, level) for group in read_groups(**options)}
    print_results(results, options["by"], as_json, _print_result)


def _print_result(result: dict[str, Any]) -> None:
    categories = result["categories"]
    listed = ", ".join(map(printable, categories[:20])) + (", …" if categories[20:] else "")
    click.echo(
        "Items: {n_items:,} ({n_shared_items:,} with two labels or more). "
        "Raters: {n_raters:,}. Labels: {n_labels:,}.".format_map(result)
    )
    click.echo(f"Categories ({len(categories):,}): {listed}\n")
    estimates = result["coefficients"].values()
    rows = ([estimate["name"], *estimate_cells(estimate)] for estimate in estimates)
    print_table(["Coefficient", "Value", "SE", "95% interval"], rows)
    for reason in dict.fromkeys(estimate["reason"] for estimate in estimates):
        if reason:
            click.echo(f"\n{reason}")
