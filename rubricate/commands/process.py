import os
import signal
import threading
from typing import NoReturn

import click

from jobs.queues import DEFAULT_QUEUE, MODELS_QUEUE
from rubricate.bootstrap import start_django


@click.group()
def process() -> None:
    """Run one part of a server, under Docker or another supervisor. `serve` runs them all.

    Example: rubricate process web --processes 4
    """


@process.command()
def migrate() -> None:
    """Bring the database up to date. Run it before the others, which don't.

    Example: rubricate process migrate
    """
    start_django()


@process.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--processes", type=click.IntRange(1, 64), default=1, show_default=True)
def web(host: str, port: int, processes: int) -> None:
    """Serve the pages and the API.

    Example: rubricate process web --port 8080 --processes 4
    """
    from rubricate.processes import web_command

    _become(web_command(host, port, processes))


@process.command()
@click.option(
    "--queue",
    type=click.Choice([DEFAULT_QUEUE, MODELS_QUEUE]),
    default=DEFAULT_QUEUE,
    show_default=True,
    help="`models` trains and applies models, one step at a time.",
)
def worker(queue: str) -> None:
    """Run the jobs of one queue.

    Example: rubricate process worker --queue models
    """
    from rubricate.processes import worker_command

    _become(worker_command(queue, threads=1 if queue == MODELS_QUEUE else 4))


@process.command()
def scheduler() -> None:
    """Start the jobs that are due, and resume those whose message or worker was lost.

    Example: rubricate process scheduler
    """
    start_django(migrate=False)
    from jobs.clock import sweep_until

    stopped = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopped.set())
    sweep_until(stopped)


def _become(command: list[str]) -> NoReturn:
    """The supervisor's signals then reach the server itself."""
    from rubricate.home import home

    os.environ["RUBRICATE_HOME"] = str(home())
    os.chdir(home())  # the working folder comes onto the import path
    os.execv(command[0], command)
