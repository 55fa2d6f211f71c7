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

SAFE = (".safetensors", ".safetensors.index.json")
NOT_SAFETENSORS = "it has no weights in the safetensors format, and no other is read here."
OWN_CODE = "it needs code of its own, which is never run here."

# Jobs show their own progress, and a new head's fresh weights are no cause for a warning.
transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def load_config(name: str | Path) -> Any:
    """Refuses the two settings with which transformers would read a pickle or fetch a kernel."""
    with _explained(str(name)):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    if not str(getattr(config, "transformers_weights", None) or SAFE[0]).endswith(SAFE):
        raise _refusal(name, NOT_SAFETENSORS)
    if "/" in str(config._attn_implementation):
        raise _refusal(name, OWN_CODE)
    return config


def load_tokenizer(name: str | Path) -> Any:
    with _explained(str(name)):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    # With no files for one, transformers makes a tokenizer that knows no word.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise _refusal(name, "it has no tokenizer. Save that in the same folder.")
    return tokenizer


def load_model(auto_class: Any, name: str | Path, *, new_head: bool = False, **options: Any) -> Any:
    """`auto_class` is such as `transformers.AutoModel`. Seed first where it gets a `new_head`."""
    load_config(name)
    options = {"dtype": torch.float32, "ignore_mismatched_sizes": True} | options
    with _explained(str(name)), memory_explained():
        model, report = auto_class.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, output_loading_info=True, **options
        )
        # transformers fills what the file lacks with random numbers.
        random = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
        if new_head or model.base_model is model:
            body = "" if model.base_model is model else f"{model.base_model_prefix}."
            random = {key for key in random if key.startswith(body) and "pooler" not in key}
        if random:
            raise _refusal(name, f"its weights lack “{min(random)}”, or have it in another size.")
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
        raise _refusal(name, _cause(name, error)) from error


def _refusal(name: str | Path, cause: str) -> InputError:
    return InputError(f"The model “{shown(str(name))}” can't be loaded: {cause}")


def _cause(name: str, error: Exception) -> str:
    said = str(error)
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "the disk is full."
    if "custom code" in said:
        return OWN_CODE
    if isinstance(error, SafetensorError):
        return "its weights are damaged."
    if "safetensors" in said:
        return NOT_SAFETENSORS
    if isinstance(error, ImportError):
        return " ".join(said.split()).partition(". ")[0] + "."
    if "Unrecognized configuration class" in said:
        return "it is not the kind of model that this needs."
    if Path(name).is_dir():
        return "its folder lacks a configuration or a tokenizer that transformers can read."
    return NOT_FOUND
