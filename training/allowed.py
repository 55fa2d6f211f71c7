"""Who may load which pretrained model. A name is checked once, where it comes in."""

from pathlib import Path
from typing import Literal

from django.conf import settings

from tabular.errors import InputError, did_you_mean
from training import extra

Role = Literal["encoders", "classifiers", "generators"]

MAX_NAME = 500
NOT_FOUND = "there is no such folder, and Hugging Face has no such model or can't be reached."


def names(role: Role) -> list[str]:
    return list(settings.ALLOWED_MODELS[role])


def for_researcher(role: Role, name: str) -> str:
    """From a page or the API: only what the operator has listed, letter for letter."""
    extra.require()
    if name not in names(role):
        raise InputError(
            f"“{name[:MAX_NAME]}” is not among this server's {role}. "
            f"{did_you_mean(name[:MAX_NAME], names(role))} "
            f"Its operator can add one to RUBRICATE_{role.upper()}."
        )
    return name


def for_operator(name: str) -> str:
    """From a command: any name or folder. A folder's path becomes one that a worker finds too."""
    extra.require()
    if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME):
        raise InputError("Name a model on Hugging Face, or a folder that holds one.")
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def short(name: str) -> str:
    """Without its publisher, or the folders above it."""
    return Path(name).name


def shown(name: str) -> str:
    """For messages and downloads, which keep the server's paths to themselves."""
    return short(name) if Path(name).is_absolute() else name
