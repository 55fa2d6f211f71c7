"""The report “Before paying”: the power and the cost of a planned comparison of two arms."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from agreement.comparison import FEWEST_RATERS
from agreement.power import Cost, Design, Power, cost, power
from agreement.simulation import MOST_LABELS
from reports.ask import Ask
from reports.charts import Plot
from reports.charts.curve import Curve
from reports.diagnosis.plan_form import read_plan
from reports.document import Block, Document, Text
from reports.table import Table, count_cell, estimate_cell, number_cell
from reports.wording import LEADING, count, number
from tabular.errors import InputError

AIM = 0.8
SIZES = (3, 5, 10, 20, 40, 80)
# For each other size: the labels to simulate, and the fewest and most studies.
BUDGET, FEWEST, MOST = 1_200_000, 200, 1000
MARK = "From simulated studies: a plan, and no finding."
TERMS = "Accuracy is the chance of a right label in one arm, and the other arm adds the effect."
METHOD = (
    "Power is the share of simulated studies in which the comparison finds the effect on "
    "Krippendorff's α at the 5% level. Labels are yes or no, and items are independent."
)


def build(ask: Ask) -> Document:
    plan, origin = read_plan(ask)
    design = _design(plan)
    own = power(design)
    sizes = {*SIZES, design.labels_per_item, 2 * design.annotators} - {design.annotators}
    labels = design.items * design.labels_per_item
    sizes = {n for n in sizes if max(design.labels_per_item, FEWEST_RATERS) <= n <= labels}
    curve = [own] if own.power is not None else []
    for done, n in enumerate(sizes):
        ask.progress(done + 1, len(sizes) + 1)
        studies = min(max(BUDGET // labels, FEWEST), MOST)
        curve.append(power(replace(design, annotators=n), studies=studies))
    curve.sort(key=lambda each: each.design.annotators)
    price = _cost(plan, design)
    blocks: list[Block] = [
        Text(f"{TERMS} {origin}", "help"),
        Text(f"{_chance(plan, own)} It costs {price.total:,.2f}.", "lead"),
        Text(f"{_advice(own, curve)} {_bill(price)}".strip()),
        *(Text(text, "notice") for text in _cautions(ask, plan, design)),
        Plot("power-plot", "Power by the number of annotators", _curve(own, curve), METHOD, [MARK]),
        _table(plan, own, curve),
    ]
    points = [each.as_dict() | {"cost": _cost(plan, each.design).as_dict()} for each in curve]
    data = {"plan": plan, "power": own.as_dict(), "cost": price.as_dict(), "curve": points}
    return Document(blocks, data)


def _design(plan: Mapping[str, Any]) -> Design:
    """A larger plan is simulated on as many items as can be."""
    if not 50 <= plan["accuracy"] + plan["effect"] <= 100:
        raise InputError("Accuracy plus the effect has to be from 50 to 100.")
    k = plan["labels_per_item"]
    shares = {name: plan[name] / 100 for name in ("prevalence", "accuracy", "spread", "effect")}
    return Design(plan["annotators"], min(plan["items"], MOST_LABELS // k), k, **shares)


def _cost(plan: Mapping[str, Any], design: Design) -> Cost:
    seconds = plan["seconds"] * plan["items"] / design.items
    found = cost(design, seconds, plan["pay"], plan["fee"] / 100, plan["minutes_to_start"])
    return replace(found, n_labels=2 * plan["items"] * design.labels_per_item)


def _chance(plan: Mapping[str, Any], own: Power) -> str:
    if own.power is None:
        return own.reason or ""
    chance = "over 99%" if own.power >= 0.995 else f"{own.power:.0%}"
    start = (
        f"With {plan['annotators']:,} annotators an arm, {plan['items']:,} items and "
        f"{plan['labels_per_item']:,} labels an item, the chance is {chance} that the study"
    )
    if not plan["effect"]:
        return f"{start} reports a difference where there is none."
    alphas = [own.implied[LEADING][arm] for arm in ("second", "first")]
    old, new = ("undefined" if alpha is None else number(alpha, 2) for alpha in alphas)
    return (
        f"{start} detects a change in accuracy from {plan['accuracy']:g}% to "
        f"{plan['accuracy'] + plan['effect']:g}%, which takes α from {old} to {new}."
    )


def _advice(own: Power, curve: list[Power]) -> str:
    if not own.design.effect or (own.power or 0) >= AIM:
        return ""
    more = (each for each in curve if each.design.annotators > own.design.annotators)
    if enough := next((each for each in more if (each.power or 0) >= AIM), None):
        n = enough.design.annotators
        return f"Sharing the same work among {n:,} an arm passes the usual aim of {AIM:.0%}."
    return (
        f"Even {curve[-1].design.annotators:,} annotators an arm stay under the usual aim of "
        f"{AIM:.0%}. Try more items, or more labels an item."
    )


def _bill(price: Cost) -> str:
    return (
        f"The cost is {price.pay:,.2f} in pay and {price.fee:,.2f} in fees, in the currency of the "
        f"pay, for {count(price.n_labels, 'label')} in two arms, by {price.n_annotators:,} people "
        f"at {price.minutes_each:,.0f} minutes each."
    )


def _cautions(ask: Ask, plan: Mapping[str, Any], design: Design) -> list[str]:
    dataset, n_arms = ask.study.dataset, ask.study.arms.count()
    cautions = {
        f"Power is simulated on {design.items:,} items, so that of all {plan['items']:,} is at "
        "least as high. The cost is for all.": design.items < plan["items"],
        "This study's items share tasks. Items of one task tend to be alike, so the real power is "
        "lower.": dataset is not None and dataset.n_tasks < dataset.n_items,
        f"This plan is for two arms. With {n_arms}, the cost is higher, and the correction for "
        "several comparisons lowers the power.": n_arms > 2,
    }
    return [text for text, applies in cautions.items() if applies]


def _curve(own: Power, curve: list[Power]) -> Curve:
    points = [(e.design.annotators, e.power or 0, e.low or 0, e.high or 0) for e in curve]
    chosen = None if own.power is None else own.design.annotators
    return Curve(points, "Annotators an arm", "Power", AIM, chosen)


def _table(plan: Mapping[str, Any], own: Power, curve: list[Power]) -> Table:
    rows = []
    for each in curve:
        n, price = each.design.annotators, _cost(plan, each.design)
        rows.append(
            [
                replace(count_cell(n), detail="this plan" if each is own else ""),
                estimate_cell(each.as_dict() | {"value": each.power}, percent=True),
                number_cell(each.margin),
                number_cell(price.minutes_each, 0),
                number_cell(price.total, 2),
            ]
        )
    columns = ["Annotators an arm", "Power", "Margin of error in α", "Minutes each", "Cost"]
    help = (
        f"For {plan['items']:,} items, {plan['labels_per_item']:,} labels an item, an accuracy of "
        f"{plan['accuracy']:g}% and an effect of {plan['effect']:g} points. The intervals are the "
        "simulation's own error. The margin is that of the difference between the arms."
    )
    return Table("power", "Power and cost", columns, rows, help, marks=[MARK])
