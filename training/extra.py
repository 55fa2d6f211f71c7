"""The optional extra `models`, which brings PyTorch, transformers and peft."""

from importlib.util import find_spec

from tabular.errors import InputError


def installed() -> bool:
    """Imports none of them, so a page can ask."""
    return all(map(find_spec, ("torch", "transformers", "peft")))


def require() -> None:
    if not installed():
        raise InputError(
            "This needs the extra “models”. In Rubricate's folder, run: pip install '.[models]'"
        )
