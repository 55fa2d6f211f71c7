"""What is known of OpenAI's models, as of January 2027. An operator's options override it."""

import re

from llm_autolabel.money import Prices

OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_MODEL = "gpt-6-luna"
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
MAX_REPEATS, MAX_OUTPUT = 20, 200_000
PRICES = {DEFAULT_MODEL: Prices(plain=0.10, cached=0.01, written=0.125, output=0.50)}


def sampling(model: str, effort: str | None, temperature: float | None) -> dict[str, str | float]:
    """The parameters to send. Labels should be repeatable, so the temperature is 0 by default,
    but OpenAI's reasoning models refuse any temperature unless their effort is `none`."""
    effort = effort or ("none" if model == DEFAULT_MODEL else None)
    if temperature is None and not reasons(model, effort):
        temperature = 0
    chosen = {"reasoning_effort": effort, "temperature": temperature}
    return {name: value for name, value in chosen.items() if value is not None}


def reasons(model: str, effort: object) -> bool:
    return effort != "none" if effort else _version(model) >= 5 or bool(re.match(r"o\d", model))


def is_openais(model: str) -> bool:
    return bool(re.match(r"gpt-\d|o\d", model))


def takes_cache_breakpoints(model: str) -> bool:
    return _version(model) >= 5.6


def _version(model: str) -> float:
    found = re.match(r"gpt-(\d+(\.\d+)?)", model)
    return float(found[1]) if found else 0
