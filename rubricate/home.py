"""The folder that holds an installation's data."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def home() -> Path:
    named = os.environ.get("RUBRICATE_HOME")
    folder = Path(named).expanduser() if named else platformdirs.user_data_path("rubricate")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def secret_key(folder: Path) -> str:
    """The installation's secret, generated on first use and readable by its owner alone."""
    path = folder / "secret_key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            # Two processes may start together: the first link wins, and is never half written.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text()
