"""Finding and reading rubric files."""

from functools import lru_cache
from pathlib import Path

from criteria.problems import RubricError, YamlError, quoted
from criteria.rubric import Rubric
from criteria.yamlfile import load
from criteria.yamltree import MAX_CHARACTERS
from tabular.errors import InputError, did_you_mean
from tabular.text import decode

BUILTIN = Path(__file__).with_name("builtin")
MAX_BYTES = 4 * MAX_CHARACTERS


@lru_cache(maxsize=128)
def parse_rubric(source: str) -> Rubric:
    """The rubric that `source` describes, or a `RubricError`. It is shared: don't change it."""
    try:
        return load(source, Rubric)
    except YamlError as error:
        raise RubricError(error.problems) from None


def builtin_names() -> list[str]:
    return sorted(path.stem for path in BUILTIN.glob("*.yaml"))


def rubric_source(name_or_path: str, base: Path = Path()) -> str:
    """The text of a built-in rubric, or else of a file relative to `base`."""
    if name_or_path in builtin_names():
        return (BUILTIN / f"{name_or_path}.yaml").read_text(encoding="utf-8")
    try:
        with (base / name_or_path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, ValueError):
        nearby = [path.name for path in base.glob("*.y*ml")]
        hint = did_you_mean(name_or_path, [*builtin_names(), *sorted(nearby)])
        message = f"There is no built-in rubric or file {quoted(name_or_path)}. {hint}"
        raise InputError(message) from None
    except OSError as error:
        raise InputError(f"Can't read the rubric {name_or_path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{name_or_path} is longer than {MAX_CHARACTERS:,} characters.")
    try:
        return decode(data)
    except InputError as error:
        raise InputError(f"{name_or_path}: {error}") from None
