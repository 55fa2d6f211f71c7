"""`rubricate power`"""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from agreement import COEFFICIENTS
from rubricate.printing import as_json_option, print_table
from tabular.errors import InputError

if TYPE_CHECKING:
    from agreement.power import Power

NAMES = {
    "percent": "Percent agreement",
    "fleiss_kappa": "Fleiss' κ",
    "gwet_ac1": "Gwet's AC1",
    "krippendorff_alpha": "Krippendorff's α",
}


def _number(name: str, default: float, text: str) -> Callable[..., Any]:
    return click.option(name, default=default, show_default=True, help=text)


@click.command()
@click.option("--annotators", type=int, required=True, help="People in each of the two arms.")
@click.option("--items", type=int, required=True, help="Items, which both arms label.")
@_number("--labels-per-item", 3, "In each arm.")
@_number("--prevalence", 0.5, "The share of items whose true label is yes.")
@_number("--accuracy", 0.8, "The chance of a right label without the effect.")
@_number("--effect", 0.1, "What the first arm adds to that accuracy.")
@_number("--spread", 0.09, "The standard deviation of accuracy between annotators.")
@_number("--item-spread", 0.0, "That between items, drawn anew in each arm.")
@click.option(
    "--coefficient",
    type=click.Choice([key for key in COEFFICIENTS if key in NAMES], case_sensitive=False),
    default="krippendorff_alpha",
    show_default=True,
)
@click.option("--seconds-per-label", type=float, help="With --hourly-pay, gives the cost.")
@click.option("--hourly-pay", type=float, help="In any currency.")
@_number("--fee", 0.0, "The platform's fee as a share of the pay, such as 0.33.")
@_number("--minutes-to-start", 0.0, "Each person's paid time on instructions and practice.")
@click.option(
    "--studies",
    type=click.IntRange(100, 100_000),
    help="How many to simulate.  [default: 200 to 2,000, by their size]",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@as_json_option
def power(coefficient: str, studies: int | None, seed: int, as_json: bool, **plan: Any) -> None:
    """Simulate a planned comparison of two arms: its chance of finding an effect, and its cost.

    Labels are yes or no, and items are independent.

    Example: rubricate power --annotators 30 --items 400 --seconds-per-label 20 --hourly-pay 12
    """
    from agreement import power as planning

    seconds, pay, fee, start = map(
        plan.pop, ["seconds_per_label", "hourly_pay", "fee", "minutes_to_start"]
    )
    design, cost = planning.Design(**plan), None
    if seconds is not None and pay is not None:
        cost = planning.cost(design, seconds, pay, fee, start)
    elif seconds is not None or pay is not None or fee or start:
        raise InputError("The cost needs both --seconds-per-label and --hourly-pay.")
    result = planning.power(design, coefficient, studies=studies, seed=seed)
    if as_json:
        click.echo(json.dumps(result.as_dict() | {"cost": cost and cost.as_dict()}, indent=2))
        return
    _print_result(result)
    if cost:
        click.echo(
            f"\nCost: {cost.total:,.2f} ({cost.pay:,.2f} pay and {cost.fee:,.2f} fee), for "
            f"{cost.n_labels:,} labels by {cost.n_annotators:,} people at "
            f"{cost.minutes_each:,.0f} minutes each."
        )


def _print_result(result: "Power") -> None:
    click.echo(
        result.reason
        or f"{'Power' if result.design.effect else 'False alarms'}: {result.power:.1%} of "
        f"{result.n_studies:,} simulated studies find a difference in {NAMES[result.coefficient]} "
        f"(Monte Carlo 95% interval {result.low:.1%} to {result.high:.1%})."
    )
    if result.margin is not None:
        click.echo(f"A typical study gives that difference to within ±{result.margin:.3f}.")
    click.echo()
    print_table(
        ["Simulated agreement", "With the effect", "Without"],
        (
            [NAMES[key], *("undefined" if v is None else f"{v:z.3f}" for v in arms.values())]
            for key, arms in result.implied.items()
        ),
    )
