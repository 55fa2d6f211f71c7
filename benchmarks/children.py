"""What a child process cost. Unix only."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click


class Run(NamedTuple):
    """In seconds. A child's peak memory starts at its parent's, so the parent stays small."""

    wall: float
    cpu: float
    peak_bytes: int
    output: bytes


def run(command: Sequence[str | Path], **options: Any) -> Run:
    """`options` are those of `subprocess.Popen`."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        return wait_for(process)


def wait_for(process: subprocess.Popen[bytes]) -> Run:
    """The wall time counts from this call."""
    began = time.perf_counter()
    output = process.stdout.read() if process.stdout else b""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{process.args!r} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak, output)
