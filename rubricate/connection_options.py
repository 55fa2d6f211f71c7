"""The options with which `connection add` and `autolabel` describe a server."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

PRICES = {
    "input_price": "plain",
    "cached_price": "cached",
    "cache_write_price": "written",
    "output_price": "output",
}
LIMITS = ("timeout", "cap_parameter")
CONCURRENCY = click.IntRange(1, 512)


def server_options(command: F) -> F:
    options = [
        click.option("--model", help="Default at OpenAI: its economical model."),
        click.option("--base-url", metavar="URL", help="Default: OPENAI_BASE_URL, else OpenAI's."),
        click.option("--input-price", type=float, help="Dollars for a million input tokens."),
        click.option("--output-price", type=float, help="For output tokens."),
        click.option("--cached-price", type=float, help="For input read from the server's cache."),
        click.option("--cache-write-price", type=float, help="For input written to that cache."),
        click.option("--timeout", type=click.FloatRange(0.1, 7200), help="Seconds for a reply."),
        click.option(
            "--cap-parameter",
            type=click.Choice(["max_completion_tokens", "max_tokens"]),
            help="The name under which the server takes the output limit.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def take_server_options(given: dict[str, Any]) -> dict[str, Any]:
    """Move the prices and limits out of a command's options, as `connections.describe` wants."""
    prices = {kind: given.pop(name) for name, kind in PRICES.items()}
    limits = {name: given.pop(name) for name in LIMITS}
    return {"prices": {kind: n for kind, n in prices.items() if n is not None}, **limits}
