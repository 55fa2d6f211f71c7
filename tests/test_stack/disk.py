"""A small disk, mounted in a namespace of its own: it needs no root, and goes with its process."""

import errno
import subprocess
from contextlib import contextmanager
from pathlib import Path

# PostgreSQL refuses to run as root, and wants a user with a name.
UNSHARE = ["unshare", "--mount", "--map-user=daemon", "--map-group=daemon", "--keep-caps"]


class Disk:
    def __init__(self, path, holder):
        self.path = path
        self.enter = ["nsenter", f"--target={holder}", "-U", "-m", "--preserve-credentials"]
        self.from_outside = Path(f"/proc/{holder}/root{path}")

    @contextmanager
    def full(self):
        ballast = self.from_outside / "ballast"
        with ballast.open("wb", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
        try:
            yield
        finally:
            ballast.unlink()


@contextmanager
def small_disk(path, megabytes):
    path.mkdir()
    mount = f'mount -t tmpfs -o size={megabytes}m tmpfs "$0" && echo mounted && read until_closed'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*UNSHARE, "sh", "-c", mount, path], **pipes) as holder:
        assert holder.stdout.readline(), "These tests need Linux with user namespaces."
        yield Disk(path, holder.pid)
