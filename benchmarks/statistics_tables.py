"""The coverage and false-alarm tables of the docs, from seeded simulations.

python -m benchmarks.statistics_tables [--studies N]
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import click
import numpy as np
from scipy.special import stdtrit

from agreement import Estimate, Ratings, coefficients
from agreement.comparison import compare, compare_raters
from agreement.power import power
from agreement.simulation import Design, assign, simulate
from benchmarks.statistics_designs import COMPARISONS, MODELS, as_ratings, guessers

FIVE = (0.2,) * 5
INTERVALS: dict[str, tuple[int, dict[str, Any]]] = {
    "400 items, 3 raters, two labels": (400, {"raters": 3, "prevalence": (0.5, 0.5)}),
    "100 items, 2 raters, one label on 90%": (100, {"prevalence": (0.9, 0.1)}),
    "30 items, 2 raters who rarely differ": (30, {"accuracy": 0.93, "prevalence": (0.5, 0.5)}),
    "50 items, 2 raters, five ordered labels": (50, {"prevalence": FIVE, "level": "ordinal"}),
    "The same, with raters who rarely differ": (
        50,
        {"prevalence": FIVE, "level": "ordinal", "accuracy": 0.9},
    ),
    "200 items, 2 raters, half the labels missing": (200, {"missing": 0.5}),
    "1,000 items, 2 raters who rarely differ, 80% missing": (
        1000,
        {"missing": 0.8, "accuracy": 0.95},
    ),
    "300 items, 2 raters, one label on 98%": (300, {"prevalence": (0.98, 0.02), "accuracy": 0.5}),
    "40 tasks of 6 items, with clusters": (40, {"task_size": 6}),
    "The same, with the clusters ignored": (40, {"task_size": 6, "clustered": False}),
}


def measure(
    rng: np.random.Generator,
    tasks: int,
    level: str = "nominal",
    missing: float = 0,
    clustered: bool = True,
    **design: Any,
) -> tuple[dict[str, Estimate], int]:
    """One simulated study's coefficients, and its number of units with a shared item."""
    columns = np.array(guessers(rng, tasks, **design))
    item, rater, label, task = columns[:, rng.random(columns.shape[1]) >= missing]
    ratings = Ratings.from_columns(item, rater, label, clusters=task if clustered else None)
    return coefficients(ratings, level), min(ratings.n_shared_items, tasks if clustered else 10**9)


def interval_rows(studies: int) -> Iterator[list[str]]:
    for name, (tasks, design) in INTERVALS.items():
        rng = np.random.default_rng(1)
        truth, _ = measure(rng, 200_000, **design)
        found = [measure(rng, tasks, **design) for _ in range(studies)]
        ours, plain = [], []
        for key, true in truth.items():
            if true.value is not None:
                rows = [
                    (e.value, e.se, e.low, e.high, n) for r, n in found if not (e := r[key]).reason
                ]
                value, se, low, high, n = np.array(rows).T
                ours.append(np.mean((low <= true.value) & (true.value <= high)))
                plain.append(np.mean(abs(value - true.value) <= stdtrit(n - 1, 0.975) * se))
        yield [
            name,
            *(
                "–".join(dict.fromkeys(f"{100 * f(s):.0f}" for f in (min, max))) + "%"
                for s in (ours, plain)
            ),
        ]


def comparison_rows(studies: int) -> Iterator[list[str]]:
    for design in COMPARISONS:
        rng, alarms = np.random.default_rng(1), []
        for _ in range(studies):
            rater = assign(design, rng)
            first, second = as_ratings(simulate(design, rater, 1, rng)[:, 0], rater)
            result = compare(first, second)
            reach = stdtrit(design.items - 1, 0.975) * (result.se_items or np.inf)
            alarms.append(
                (abs(result.difference or 0) > reach, result.verdict in ("higher", "lower"))
            )
        shares = *np.mean(alarms, axis=0), power(replace(design, effect=0.1), studies=studies).power
        plan = f"{design.annotators}, {design.labels_per_item}, {design.items:,}"
        varies = f"{design.spread:g}, {design.item_spread:g}"
        yield [plan, varies, f"{design.prevalence:g}", *(f"{share:.1%}" for share in shares)]


def shared_people_rows(studies: int) -> Iterator[list[str]]:
    """People on both sides keep their accuracy, give or take 0.05. Models are 85% right."""
    rng, design = np.random.default_rng(1), Design(8, 200, 4)
    alarms = []
    for _ in range(studies):
        rater, truth = assign(design, rng), rng.random((design.items, 1)) < 0.5
        accuracy = rng.normal(0.8, 0.09, 8) + rng.normal(0, 0.05, (2, 8))
        labels = (rng.random((2, *rater.shape)) < accuracy[:, rater]) == truth
        first, second = as_ratings(labels, rater, same_people=True)
        accuracy[1, 4:] = rng.normal(0.8, np.hypot(0.09, 0.05), 4)
        labels = (rng.random((2, *rater.shape)) < accuracy[:, rater]) == truth
        half = as_ratings(labels[1:], np.where(rater < 4, rater, rater + 8))[0]
        models = as_ratings((rng.random((2, *truth.shape)) < 0.85) == truth, rater[:, :1] * 0)
        results = (
            compare(first, second),
            compare(first, half),
            compare_raters(models[0], models[1], first),
        )
        alarms.append([result.verdict in ("higher", "lower") for result in results])
    names = [
        "The same 8 people in both arms",
        "4 of the 8 in both arms",
        "Two models against 8 people",
    ]
    for name, share in zip(names, np.mean(alarms, axis=0), strict=True):
        yield [name, f"{share:.1%}"]


def model_rows(studies: int) -> Iterator[list[str]]:
    for model in MODELS:
        held = model.coverage(np.random.default_rng(1), studies)
        size = f"{model.tasks} tasks of {model.task_size}" if model.task_size > 1 else model.tasks
        rates = f"{model.prevalence:g}, {model.misses:g}, {model.false_alarms:g}"
        yield [str(size), rates, *(f"{share:.0%}" for share in held.values())]


def show(header: str, rows: Iterable[list[str]]) -> None:
    click.echo(f"\n| {header} |\n|{'---|' * (header.count('|') + 1)}")
    for row in rows:
        click.echo(f"| {' | '.join(row)} |")


@click.command()
@click.option("--studies", default=2000, show_default=True, help="Simulated studies a row.")
def main(studies: int) -> None:
    show("Simulated design | This interval | value ± t × SE", interval_rows(studies))
    show(
        "Annotators an arm, labels an item, items | SD of accuracy: annotators, items | Prevalence "
        "| False alarms, items only | False alarms, this test | Power at +0.10 accuracy",
        comparison_rows(studies),
    )
    show("200 items, 4 labels each | False alarms", shared_people_rows(studies))
    show(
        "Items with a person's label | Prevalence, misses, false alarms "
        "| PPI++ | Precision | Recall | F1",
        model_rows(studies),
    )


if __name__ == "__main__":
    main()
