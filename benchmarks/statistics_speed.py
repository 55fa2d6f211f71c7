"""Time the commands on files of simulated labels, beside a pandas script.

python -m benchmarks.statistics_speed [--runs N] [--draws N]

Times are of whole processes, start-up included, as the median of runs that take turns.
"""

import json
import multiprocessing
import statistics
import sys
import tempfile
from pathlib import Path

import click
import numpy as np
import polars as pl

from benchmarks.children import Run, run
from rubricate.printing import print_table

RATERS, LABELS_AN_ITEM, CATEGORIES = 5_000, 5, 5
SIZES = (30_000, 100_000, 1_000_000)
RUBRICATE = str(Path(sys.executable).with_name("rubricate"))
SCRIPT = [sys.executable, "-m", "benchmarks.statistics_script"]


def write_labels(path: Path, size: int, arms: int) -> None:
    """Each arm has its share of the raters, and labels the same items."""
    rng, items, people = np.random.default_rng(1), size // LABELS_AN_ITEM // arms, RATERS // arms
    team, seat = np.divmod(np.arange(size), LABELS_AN_ITEM)
    arm, item = np.divmod(team, items)
    first, step = (rng.integers(1, n, size)[team] for n in (people, people // LABELS_AN_ITEM))
    truth, guess = rng.integers(CATEGORIES, size=(2, size))
    label = np.where(rng.random(size) < 0.6, truth[item], guess)
    rater = (first + seat * step) % people + arm * people
    frame = pl.DataFrame({"item": item, "rater": rater, "label": label, "arm": arm})
    frame = frame.with_columns(item=pl.format("i{}", "item"), rater=pl.format("r{}", "rater"))
    frame.drop(["arm"] if arms == 1 else []).sample(fraction=1, shuffle=True, seed=1).write_csv(
        path
    )


def median(runs: list[Run]) -> Run:
    wall, cpu = statistics.median(r.wall for r in runs), statistics.median(r.cpu for r in runs)
    return Run(wall, cpu, max(r.peak_bytes for r in runs), runs[0].output)


def measure(folder: Path, size: int, runs: int) -> dict[str, Run]:
    one, two = (str(folder / f"{size}-{arms}.csv") for arms in (1, 2))
    # In a process of its own, since a child's peak memory starts at its parent's.
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.starmap(write_labels, [(Path(one), size, 1), (Path(two), size, 2)])
    commands = {
        "pandas script": [*SCRIPT, one],
        "agreement": [RUBRICATE, "agreement", one, "--json"],
        "compare": [RUBRICATE, "compare", two, "--group=arm", "--json"],
        "compare, ordinal": [RUBRICATE, "compare", two, "--group=arm", "--level=ordinal"],
        "aggregate, Dawid–Skene": [RUBRICATE, "aggregate", one, "--method=dawid-skene"],
    }
    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(runs)]
    ours = json.loads(rounds[0]["agreement"].output)["coefficients"]
    np.testing.assert_allclose(
        [ours[key]["value"] for key in ("fleiss_kappa", "krippendorff_alpha")],
        json.loads(rounds[0]["pandas script"].output)["values"],
    )
    return {name: median([each[name] for each in rounds]) for name in commands}


@click.command()
@click.option("--runs", default=5, show_default=True)
@click.option("--draws", default=20, show_default=True, help="Bootstrap draws to time.")
def main(runs: int, draws: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        results = {size: measure(Path(folder), size, runs) for size in SIZES}
        draw = json.loads(run([*SCRIPT, f"{folder}/{SIZES[-1]}-1.csv", str(draws)]).output)["draw"]
    print_table(
        ["Command", "Labels", "Wall s", "CPU s", "Peak MB"],
        (
            [name, f"{size:,}", f"{r.wall:.2f}", f"{r.cpu:.2f}", f"{r.peak_bytes / 1e6:.0f}"]
            for size, result in results.items()
            for name, r in result.items()
        ),
    )
    tenth, large = results[SIZES[-2]], results[SIZES[-1]]
    ours, script = large["agreement"], large["pandas script"]
    click.echo(
        f"\nOn {SIZES[-1]:,} labels, agreement is {script.wall / ours.wall:.2f}x as fast as the "
        f"script ({script.cpu / ours.cpu:.2f}x by CPU time), and "
        f"{(script.cpu + 1000 * draw) / ours.cpu:.0f}x as fast as the script with 1,000 "
        f"bootstrap draws (by CPU time, scaled from {draws} draws of {1000 * draw:.0f} ms)."
    )
    for name in ("agreement", "compare"):
        click.echo(
            f"Ten times the labels: {name} takes {large[name].wall / tenth[name].wall:.1f}x."
        )


if __name__ == "__main__":
    main()
