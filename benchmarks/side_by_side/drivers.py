"""The folder of drivers that install, start and drive the peers."""

import json
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

CLASSES = {
    "potato": ("potato_peer", "Potato"),
    "label-studio": ("label_studio_peer", "LabelStudio"),
}


@dataclass(frozen=True)
class Drivers:
    folder: Path
    workdir: Path

    def module(self, name: str) -> Any:
        sys.dont_write_bytecode = True
        if str(self.folder) not in sys.path:
            sys.path.insert(0, str(self.folder))
        return import_module(name)

    def peer(self, name: str) -> "closing[Any]":
        """Installed, and not yet started."""
        module, attribute = CLASSES[name]
        kind, venv = getattr(self.module(module), attribute), self.workdir / f"{name}-venv"
        self.module("workload").ensure_venv(venv, kind.requirements)
        return closing(kind(venv, Path(tempfile.mkdtemp(prefix=f"{name}-run-", dir=self.workdir))))

    def run(self, name: str, items: int) -> Any:
        """The driver's own measurements. It fails if an acknowledged label was not stored."""
        command = [sys.executable, "-B", str(self.folder / "run.py"), name, "--skip-race"]
        command += ["--items", str(items), "--workdir", str(self.workdir)]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
