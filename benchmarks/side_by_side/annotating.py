"""Importing items and labelling them. The counts are those of the peers' drivers."""

import statistics
import tempfile
from pathlib import Path

from benchmarks.labelling import Site
from benchmarks.side_by_side.drivers import Drivers

CYCLES, WARM_UP, CROWD, LOAD_SECONDS = 100, 5, 16, 20


def rubricate(size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(Path(scratch), size)
        with site.installation.serving():
            site.installation.wait_until_idle()
            solo = site.join()
            times = [site.label(solo) for _ in range(WARM_UP + CYCLES)][WARM_UP:]
            figures = {
                "import_s": site.import_seconds,
                "import_with_start_up_s": site.command_seconds,
                "p50_ms": statistics.median(times),
                "p95_ms": statistics.quantiles(times, n=20)[-1],
                "labels_per_s": site.labels_a_second(CROWD, LOAD_SECONDS),
                "pss_mib": site.installation.pss_mib(),
            }
        site.check_stored()
    return figures


def peer(drivers: Drivers, name: str, size: int) -> dict[str, float]:
    report = drivers.run(name, size)
    found = report | report["cycle"] | report["load"] | report["memory"]
    wanted = ("import_s", "p50_ms", "p95_ms", "labels_per_s", "http_errors", "pss_mib")
    return {key: found[key] for key in wanted}
