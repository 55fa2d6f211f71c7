"""Loading a model by name or from a folder: safetensors only, and none of its own code."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from tabular.errors import InputError
from training.allowed import NOT_FOUND, shown

logger = logging.getLogger(__name__)

# Jobs show their own progress, and a new head's fresh weights are no cause for a warning.
transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def load_config(name: str | Path) -> Any:
    with _explained(str(name)):
        return transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)


def load_tokenizer(name: str | Path) -> Any:
    with _explained(str(name)):
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def load_model(auto_class: Any, name: str | Path, **options: Any) -> Any:
    """`auto_class` is such as `transformers.AutoModel`. Seed first where it gets new weights."""
    options = {"dtype": torch.float32} | options
    with _explained(str(name)), memory_explained():
        model = auto_class.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, **options
        )
        return model.to(device())


@contextmanager
def memory_explained() -> Iterator[None]:
    """Put this around whatever runs a model."""
    try:
        yield
    except (MemoryError, RuntimeError, OSError) as error:
        # Only CUDA has a class for it. The CPU's allocator and Apple's say so in words.
        signs = ("allocate memory", "out of memory", "bad_alloc")
        if isinstance(error, MemoryError) or any(sign in str(error).lower() for sign in signs):
            raise InputError(
                "There is not enough memory for this model. Choose a smaller one, or a smaller "
                "batch."
            ) from error
        raise


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        logger.info("Loading %s failed", name, exc_info=True)
        cause = _cause(name, error)
        raise InputError(f"The model “{shown(name)}” can't be loaded: {cause}") from error


def _cause(name: str, error: Exception) -> str:
    said = str(error)
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "the disk is full."
    if "custom code" in said:
        return "it needs code of its own, which is never run here."
    if isinstance(error, SafetensorError):
        return "its weights are damaged."
    if "safetensors" in said:
        return "it has no weights in the safetensors format, and no other is read here."
    if isinstance(error, ImportError):
        return " ".join(said.split()).partition(". ")[0] + "."
    if "Unrecognized configuration class" in said:
        return "it is not the kind of model that this needs."
    if Path(name).is_dir():
        return "its folder lacks a configuration or a tokenizer that transformers can read."
    return NOT_FOUND
