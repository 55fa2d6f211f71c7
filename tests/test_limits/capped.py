"""Running the product in a child process that has little memory and CPU time."""

import os
import subprocess
import sys

MEMORY, SECONDS = 1_500 * 2**20, 20
CAP = f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY}, {MEMORY}))
resource.setrlimit(resource.RLIMIT_CPU, ({SECONDS}, {SECONDS}))
"""


def run_capped(code, folder, *arguments):
    # Each thread reserves memory, and these libraries would start one for each core.
    threads = dict.fromkeys(["POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"], "2")
    environment = os.environ | threads | {"RUBRICATE_HOME": str(folder / "home")}
    for name in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL"):
        environment.pop(name, None)
    command = [sys.executable, "-c", CAP + code, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
