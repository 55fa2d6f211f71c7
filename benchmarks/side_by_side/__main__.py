"""Run Rubricate and its peers on the same work, and print the ratios to the fastest peer.

python -m benchmarks.side_by_side [--peers FOLDER --peer-workdir FOLDER]
"""

import json
import os
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.side_by_side import annotating, results
from benchmarks.side_by_side.drivers import CLASSES, Drivers
from rubricate.printing import print_table

Figures = dict[str, dict[str, dict[str, float]]]  # by workload, tool and measure
LABELS = "30,000 labels"


class Target(NamedTuple):
    title: str
    workload: str
    measure: str
    ratio: float
    more_is_better: bool = False


TARGETS = (
    Target("Save and next, p50 (ms)", "10,000 items", "p50_ms", 10),
    Target("Save and next, p50 (ms)", "100,000 items", "p50_ms", 20),
    Target("Labels a second", "10,000 items", "labels_per_s", 15, more_is_better=True),
    Target("Labels a second", "100,000 items", "labels_per_s", 15, more_is_better=True),
    Target("Import (s)", "100,000 items", "import_s", 5),
    Target("CSV export (s)", LABELS, "export_s", 5),
    Target("Agreement report (s)", LABELS, "report_s", 10),
    Target("Memory, PSS (MiB)", "100,000 items", "pss_mib", 2),
)


def verdict(target: Target, figures: Figures) -> dict[str, Any]:
    tools = figures[target.workload]
    peers = {name: own[target.measure] for name, own in tools.items() if target.measure in own}
    ours = peers.pop("rubricate")
    row = {"measure": target.title, "on": target.workload, "rubricate": round(ours, 2)}
    row |= {name: round(peers[name], 2) if name in peers else None for name in CLASSES}
    if not peers:
        return row | {"ratio": None, "target": target.ratio, "met": None}
    ratio = ours / max(peers.values()) if target.more_is_better else min(peers.values()) / ours
    met = "yes" if ratio >= target.ratio else "no"
    return row | {"ratio": round(ratio, 1), "target": target.ratio, "met": met}


@click.command(help=__doc__)
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="The peers' drivers.")
@click.option("--peer-workdir", type=click.Path(path_type=Path), help="Keeps the peers installed.")
@click.option("--peer", "names", type=click.Choice(list(CLASSES)), multiple=True, default=CLASSES)
@click.option("--items", "sizes", type=int, multiple=True, default=[10_000, 100_000])
@click.option("--output", type=click.Path(path_type=Path), help="Write every figure as JSON.")
def main(
    peers: Path | None,
    peer_workdir: Path | None,
    names: list[str],
    sizes: list[int],
    output: Path | None,
) -> None:
    figures: Figures = defaultdict(dict)
    with tempfile.TemporaryDirectory() as scratch:
        drivers = Drivers((peers or Path()).resolve(), (peer_workdir or Path(scratch)).resolve())
        names = names if peers else []
        for size in sizes:
            tools = figures[f"{size:,} items"]
            click.echo(f"Labelling {size:,} items in rubricate", err=True)
            tools["rubricate"] = annotating.rubricate(size)
            for name in names:
                click.echo(f"Labelling {size:,} items in {name}", err=True)
                tools[name] = annotating.peer(drivers, name, size)
        figures[LABELS] = results.measure(drivers, names, 30_000)
    if output:
        output.write_text(json.dumps({"cores": os.cpu_count(), **figures}, indent=2))
    rows = [verdict(target, figures) for target in TARGETS if target.workload in figures]
    print_table(list(rows[0]), [list(row.values()) for row in rows])


if __name__ == "__main__":
    main()
