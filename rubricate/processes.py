"""Running the web server and the workers together, and stopping them together."""

import http.client
import logging
import math
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from jobs.queues import DEFAULT_QUEUE, MODELS_QUEUE
from tabular.errors import InputError

logger = logging.getLogger(__name__)

GRACE_SECONDS = 5
MODELS_IDLE_SECONDS = 120
MODELS_WANTED = "models-wanted"  # a file that the sweep makes in RUBRICATE_HOME
LINK_VARIABLE = "RUBRICATE_SIGN_IN_LINK"
# glibc would keep a heap for each thread, and the memory of a finished report's arrays.
FEW_HEAPS = ("/usr/bin/env", "MALLOC_ARENA_MAX=2")
GIVING_BACK = (*FEW_HEAPS, "MALLOC_MMAP_THRESHOLD_=131072")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def check_port_is_free(host: str, port: int) -> None:
    """Granian shares a port with another Granian, so it would not notice by itself."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else str(error)
        raise InputError(f"Can't listen on {host}:{port}: {cause}. Try another --port.") from error


def web_command(host: str, port: int, processes: int) -> list[str]:
    return [
        *FEW_HEAPS,
        *(sys.executable, "-P", "-m", "granian", "rubricate.wsgi:application"),
        *("--interface", "wsgi", "--host", host, "--port", str(port), "--no-ws"),
        *("--workers", str(processes), "--blocking-threads", "8", "--respawn-failed-workers"),
        *("--workers-kill-timeout", str(GRACE_SECONDS - 2), "--log-level", "error"),
    ]


def worker_command(queue: str = DEFAULT_QUEUE, threads: int = 4) -> list[str]:
    return [
        *(GIVING_BACK if queue == DEFAULT_QUEUE else ()),  # it would slow training
        *(sys.executable, "-P", "-m", "celery", "--quiet", "--skip-checks"),
        *("--app", "rubricate.celery", "worker"),
        *("--pool", "threads", "--concurrency", str(threads), "--queues", queue),
        *("--loglevel", "WARNING"),
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
    ]


class ModelsWorker:
    """Runs only while its queue has work, since PyTorch never gives its memory back."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.wanted_at = -math.inf

    def tend(self) -> None:
        if self.process and self.process.poll() is not None:
            logger.warning("The models' worker stopped, with status %s.", self.process.returncode)
            self.process = None
        with suppress(FileNotFoundError):
            Path(os.environ["RUBRICATE_HOME"], MODELS_WANTED).unlink()
            self.wanted_at = time.monotonic()
        if time.monotonic() < self.wanted_at + MODELS_IDLE_SECONDS:
            self.process = self.process or _start(worker_command(MODELS_QUEUE, threads=1))
        elif self.process:
            _stop(self.process)
            self.process = None


def hand_over(host: str, port: int, processes: int, link: str) -> NoReturn:
    """Serve from a new interpreter in this process, which needs a fifth of Django's memory."""
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)  # until `serve` has its handlers
    os.environ[LINK_VARIABLE] = link  # other users can read a command line
    command = [sys.executable, "-P", "-m", __name__, host, str(port), str(processes)]
    os.execv(sys.executable, command)


def serve(host: str, port: int, processes: int, link: str) -> None:
    """Run until Ctrl-C or SIGTERM. A worker that dies is started again."""
    stopping = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stopping.set())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    web, worker = _start(web_command(host, port, processes)), _start(worker_command())
    models, ready = ModelsWorker(), False
    try:
        while not stopping.wait(1 if ready else 0.05):
            if web.poll() is not None:
                sys.exit(f"Error: The web server stopped, with status {web.returncode}.")
            if not ready and (ready := _answers(host, port)):
                _announce(link)
            if ready and worker.poll() is not None:
                logger.warning("The worker stopped, with status %s. Restarting.", worker.returncode)
                worker = _start(worker_command())
            models.tend()
    finally:
        _stop(web, worker, *filter(None, [models.process]))


def _announce(link: str) -> None:
    print(f"Rubricate is running, with its data in {os.environ['RUBRICATE_HOME']}", file=sys.stderr)
    print("Ctrl-C stops it. Sign in with this link, which works once:\n", file=sys.stderr)
    print(link, flush=True)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A child started in here never hears Ctrl-C, which would break its imports with a traceback.

    This process hears it afterwards, and stops the children with SIGTERM.
    """
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@_ctrl_c_held_back()
def _start(command: list[str]) -> subprocess.Popen[bytes]:
    # Both put their working folder on the import path. In the data folder, a researcher's own
    # reports.py or jobs/ can't shadow the packages of those names.
    return subprocess.Popen(
        command,
        cwd=os.environ["RUBRICATE_HOME"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,  # banners; logs go to standard error
    )


def _stop(*children: subprocess.Popen[bytes]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(0, deadline - time.monotonic()))
        child.kill()  # a job that is cut off resumes at the next start
        child.wait()


def _answers(host: str, port: int) -> bool:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    with suppress(OSError), closing(http.client.HTTPConnection(host, port, timeout=5)) as web:
        web.request("GET", "/healthz", headers={"Host": "localhost"})
        return web.getresponse().status == 200
    return False


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), os.environ.pop(LINK_VARIABLE))
