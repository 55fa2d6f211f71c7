import os
from typing import Any

import click

from rubricate.bootstrap import start_django
from rubricate.connection_options import CONCURRENCY, server_options, take_server_options
from rubricate.printing import as_json_option, print_rows


@click.group()
def connection() -> None:
    """Define the models that researchers can run from the browser.

    Example: rubricate connection add local --base-url http://127.0.0.1:8080/v1 --model smol
    """


@connection.command()
@click.argument("name")
@server_options
@click.option(
    "--key-variable",
    metavar="NAME",
    help="The environment variable that holds the key. Default: OPENAI_API_KEY without "
    "--base-url, and no key with it.",
)
@click.option("--concurrency", type=CONCURRENCY, help="The most calls in flight, for one run.")
@click.option("--max-budget", type=click.FloatRange(0, min_open=True), help="Dollars for one run.")
@click.option("--prompt-cache/--no-prompt-cache", default=None, help="Mark cache breakpoints.")
@click.option(
    "--batch-limit",
    type=click.IntRange(0, 10**6),
    help="The requests that a run may have queued with the Batch API; 0 if there is none.",
)
def add(
    name: str, model: str | None, base_url: str | None, key_variable: str | None, **given: Any
) -> None:
    """Add a connection, or replace the one of that name. The key itself is never stored.

    Example: rubricate connection add openai --max-budget 20
    """
    start_django()
    from llm_autolabel import connections

    if key_variable is None:
        key_variable = "" if base_url else connections.KEY_VARIABLE
    server = take_server_options(given)
    origin = connections.Origin.OPERATOR
    added = connections.describe(origin, name, base_url, model, key_variable, **server, **given)
    connections.define(added)
    _print([added], as_json=False)
    if key_variable and not os.environ.get(key_variable):
        click.echo(f"Set {key_variable} for `rubricate serve` and any other workers.", err=True)


@connection.command("list")
@as_json_option
def list_connections(as_json: bool) -> None:
    """List the connections that researchers are offered.

    Example: rubricate connection list
    """
    start_django()
    from llm_autolabel import connections

    _print(connections.offered(), as_json)


@connection.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a connection. Its runs stop, and their labels stay.

    Example: rubricate connection remove local
    """
    start_django()
    from llm_autolabel import connections

    connections.remove(name)


def _print(found: list[Any], as_json: bool) -> None:
    columns = ["name", "model", "base_url", "key_variable", "prices", "max_budget", "concurrency"]
    rows = [{column: getattr(each, column) for column in columns} for each in found]
    print_rows(rows, as_json, "There are no connections yet.")
