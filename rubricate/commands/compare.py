"""`rubricate compare`"""

from itertools import combinations
from typing import TYPE_CHECKING, Any

import click

from agreement import COEFFICIENTS
from rubricate.printing import estimate_cells, print_results, print_table, printable
from rubricate.ratings_options import ratings_options, read_groups, report_options, split_names
from tabular.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from agreement.files import Group

MOST_SIDES = 12


@click.command()
@ratings_options
@click.option("--group", "side", metavar="COLUMN", help="The raters' groups, such as their arm.")
@click.option(
    "--groups",
    metavar="A,B",
    callback=split_names,
    help="The groups to compare, in order.  [default: all, alphabetically]",
)
@click.option(
    "--models",
    metavar="A,B",
    callback=split_names,
    help="Instead of groups, compare these raters by their agreement with the rest.",
)
@click.option(
    "--coefficient",
    type=click.Choice(COEFFICIENTS, case_sensitive=False),
    default="krippendorff_alpha",
    show_default=True,
)
@report_options
def compare(
    groups: list[str], models: list[str], coefficient: str, as_json: bool, **options: Any
) -> None:
    """Test whether one group of raters agrees more than another, on the items that both labelled.

    The difference is the first group's coefficient less the second's. Its interval and p allow
    for the choice of items and of raters. With more than two groups, every pair is compared, with
    Holm's correction.

    Example: rubricate compare ratings.csv --group arm --groups with-criteria,without-criteria
    """
    if bool(options["side"]) == bool(models) or (models and groups):
        raise InputError("Name the column of groups with --group, or single raters with --models.")
    results = {
        part.name: _compare(part, groups, models, coefficient, options["level"])
        for part in read_groups(**options, named=models)
    }
    every = [pair for pairs in results.values() for pair in pairs]
    if all(pair["difference"] is None for pair in every):
        raise InputError(printable(every[0]["sentence"]))
    shaped = {name: {"comparisons": r} if r[1:] else r[0] for name, r in results.items()}
    print_results(shaped, options["by"], as_json, _print_result)


def _compare(
    part: "Group", groups: list[str], models: list[str], key: str, level: str
) -> list[dict[str, Any]]:
    from agreement import comparison

    names = models or groups or sorted(part.sides, key=str.casefold)
    where = f"For “{part.name}”: " if part.name else ""
    if not 2 <= len(set(names)) == len(names) <= MOST_SIDES:
        listed = ", ".join(f"“{name}”" for name in names[:5]) + (", …" if names[5:] else "")
        message = f"A comparison takes 2 to {MOST_SIDES} different sides, not {listed or 'none'}."
        raise InputError(printable(where + message))
    pairs = list(combinations(names, 2))
    if models:
        ratings = part.ratings
        alone = {name: ratings.where(ratings.rows_of(name)) for name in names}
        people = ratings.without(names)
        found = [
            comparison.compare_raters(alone[a], alone[b], people, key, level) for a, b in pairs
        ]
    else:
        for name in set(names) - set(part.sides):
            raise InputError(f"{where}There is no group “{name}”. {did_you_mean(name, part.sides)}")
        found = [comparison.compare(part.sides[a], part.sides[b], key, level) for a, b in pairs]
    return [
        {"groups": pair, "coefficient": key, **result.as_dict(), "sentence": result.sentence(*pair)}
        for pair, result in zip(pairs, comparison.holm(found), strict=True)
    ]


def _print_result(result: dict[str, Any]) -> None:
    for index, pair in enumerate(result.get("comparisons", [result])):
        click.echo(("\n" if index else "") + printable(pair["sentence"]) + "\n")
        sides = zip(pair["groups"], (pair["first"], pair["second"]), strict=True)
        coefficient = pair["first"]["estimate"]["name"]
        print_table(
            ["", "Raters", "Labels", coefficient, "SE", "95% over items", "Commonest labels"],
            (_row(name, side, pair["categories"]) for name, side in sides),
        )
        click.echo(
            "\nItems in common: {n_items:,}, in {n_tasks:,} tasks. "
            "People on both sides: {n_raters_on_both_sides:,}.".format_map(pair)
        )


def _row(name: str, side: dict[str, Any], categories: list[Any]) -> list[str]:
    shares = sorted(zip(categories, side["prevalence"], strict=True), key=lambda pair: -pair[1])
    commonest = ", ".join(f"{label}: {share:.0%}" for label, share in shares[:3] if share)
    counts = f"{side['n_raters']:,}", f"{side['n_labels']:,}"
    return [name, *counts, *estimate_cells(side["estimate"]), commonest]
