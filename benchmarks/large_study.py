"""Time every page, endpoint and command on a small study and a large one, the worst first.

python -m benchmarks.large_study --workdir FOLDER [--data FOLDER]

The labels are simulated. With DATABASE_URL the studies are built there, so name a database of
their own. It needs Linux.
"""

import json
import os
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from benchmarks.installation import Installation
from rubricate.bootstrap import start_django
from rubricate.printing import print_table

if TYPE_CHECKING:
    from benchmarks.large.measuring import Cost
    from benchmarks.large.sitting import Costs

SMALL = 1000, 75
TITLES = {
    "page": "Pages and endpoints",
    "job": "The jobs that pages start",
    "command": "Commands, beside an annotator",
    "server": "Through the server, beside an annotator",
}
# A column's heading, and the factor from a cost's field to it.
COLUMNS = {
    "seconds": ("ms", 1000),
    "cpu_seconds": ("CPU ms", 1000),
    "queries": ("queries", 1),
    "megabytes": ("MB", 1),
    "wait_seconds": ("longest wait ms", 1000),
    "lock_seconds": ("longest lock ms", 1000),
}


def print_costs(costs: "Costs") -> None:
    def cell(sizes: "dict[str, Cost]", field: str) -> str:
        values = (getattr(sizes.get(size), field, None) for size in ("small", "large"))
        return " / ".join("–" if v is None else f"{v * COLUMNS[field][1]:,.0f}" for v in values)

    for kind, title in TITLES.items():
        own = {name: sizes for (each, name), sizes in costs.items() if each == kind}
        found = [cost for sizes in own.values() for cost in sizes.values()]
        fields = [field for field in COLUMNS if any(getattr(cost, field) for cost in found)]
        worst = sorted(own, key=lambda name: -max(cost.seconds for cost in own[name].values()))
        if own:
            click.echo(f"\n{title} (small / large)")
            rows = ([name, *(cell(own[name], field) for field in fields)] for name in worst)
            print_table(["", *(COLUMNS[field][0] for field in fields)], rows)


@click.command(help=__doc__)
@click.option("--workdir", type=click.Path(path_type=Path), help="Keeps the studies for next time.")
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="Has davidson2017/.")
@click.option("--items", default=1_000_000, help="Each gets three labels.")
@click.option("--participants", default=5000)
@click.option("--part", "parts", type=click.Choice(["pages", "work", "none"]), multiple=True)
@click.option("--only", default="", metavar="REGEX", help="Time only the rows that it finds.")
@click.option("--json", "as_json", is_flag=True)
def main(
    workdir: Path | None,
    data: Path | None,
    items: int,
    participants: int,
    parts: tuple[str, ...],
    only: str,
    as_json: bool,
) -> None:
    folder = workdir or Path(
        click.get_current_context().with_resource(tempfile.TemporaryDirectory())
    )
    folder.mkdir(parents=True, exist_ok=True)
    site = Installation(folder.resolve(), OPENAI_API_KEY="", PROLIFIC_TOKEN="")
    os.environ.update(site.environment)
    start_django()
    from benchmarks.large import addresses, building, sitting

    texts = building.texts_in(data)
    sizes = {"small": SMALL, "large": (items, participants)}
    studies = {name: sitting.built(site, name, *size, texts) for name, size in sizes.items()}
    costs: Costs = {}
    memory: list[tuple[str, float, float]] = []
    if not parts or "pages" in parts:
        costs |= sitting.pages(studies, only)
    if not parts or "work" in parts:
        more, memory = sitting.work(site, studies, texts, only)
        costs |= more
    unreached = addresses.addresses(studies["large"])[1]
    if as_json:
        rows = [
            {"kind": kind, "name": name, "study": size, **asdict(cost)}
            for (kind, name), each in costs.items()
            for size, cost in each.items()
        ]
        click.echo(json.dumps({"costs": rows, "memory": memory, "unreached": unreached}, indent=2))
        return
    print_costs(costs)
    if memory:
        click.echo("\nThe server's processes")
        print_table(
            ["", "MB afterwards", "peak MB"], [[n, f"{a:.0f}", f"{b:.0f}"] for n, a, b in memory]
        )
    click.echo("\nRoutes that these studies have no rows for:\n  " + "\n  ".join(unreached))


if __name__ == "__main__":
    main()
