"""`rubricate agreement`"""

import json
from typing import Any

import click

from rubricate.printing import print_table, printable
from rubricate.ratings_options import ratings_options, read_groups


@click.command()
@ratings_options
@click.option("--cluster", metavar="COLUMN", help="Each item's task, where items share one.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def agreement(as_json: bool, **options: Any) -> None:
    """Measure how well the raters in a file agree.

    FILE is long (a row for each label) or wide (a column for each rater, named by --raters).

    Example: rubricate agreement ratings.csv --level ordinal --categories none,mild,intense
    """
    from agreement.measures import summarise

    level = options["level"]
    results = {group.name: summarise(group.ratings, level) for group in read_groups(**options)}
    if as_json:
        click.echo(json.dumps(results if options["by"] else results[""], indent=2))
        return
    for index, (name, result) in enumerate(results.items()):
        if options["by"]:
            click.echo(("\n" if index else "") + printable(f"{options['by']}: {name}"))
        _print_result(result)


def _print_result(result: dict[str, Any]) -> None:
    categories = result["categories"]
    listed = ", ".join(map(printable, categories[:20])) + (", …" if categories[20:] else "")
    click.echo(
        "Items: {n_items:,} ({n_shared_items:,} with two labels or more). "
        "Raters: {n_raters:,}. Labels: {n_labels:,}.".format_map(result)
    )
    click.echo(f"Categories ({len(categories):,}): {listed}\n")
    estimates = result["coefficients"].values()
    print_table(["Coefficient", "Value", "SE", "95% interval"], map(_row, estimates))
    for reason in dict.fromkeys(estimate["reason"] for estimate in estimates):
        if reason:
            click.echo(f"\n{reason}")


def _row(estimate: dict[str, Any]) -> list[str]:
    if estimate["value"] is None:
        return [estimate["name"], "undefined", "", ""]
    if estimate["se"] is None:
        return [estimate["name"], f"{estimate['value']:z.3f}", "", ""]
    cells = ["{name}", "{value:z.3f}", "{se:.3f}", "{low:z.3f} to {high:z.3f}"]
    return [cell.format_map(estimate) for cell in cells]
