import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from llm_autolabel.catalogue import EFFORTS, MAX_OUTPUT, MAX_REPEATS
from rubricate.bootstrap import start_on
from rubricate.connection_options import CONCURRENCY, server_options, take_server_options
from rubricate.printing import as_json_option, print_row, print_table, printable
from tabular.errors import InputError

if TYPE_CHECKING:
    from llm_autolabel.models import Connection, Run

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("study")
@click.option("--arm", help="The arm whose rubric to use. A study's only arm needs no name.")
@server_options
@click.option("--connection", metavar="NAME", help="A defined connection, in place of the above.")
@click.option("--concurrency", type=CONCURRENCY, help="Calls in flight.")
@click.option("--budget", type=float, help="Dollars that the run may never pass.")
@click.option("--limit", type=click.IntRange(1), help="Only the first N of the shuffled items.")
@click.option(
    "--repeats", type=click.IntRange(1, MAX_REPEATS), default=1, help="Label each item N times."
)
@click.option("--own-scoring", is_flag=True, help="Have the model score its assessment, too.")
@click.option("--temperature", type=float, help="Default: 0, where the model takes one.")
@click.option("--reasoning-effort", type=click.Choice(EFFORTS))
@click.option("--max-output", type=click.IntRange(1, MAX_OUTPUT), help="Tokens for one answer.")
@click.option(
    "--template",
    type=(click.Choice(["instructions", "item", "scoring"]), FILE),
    metavar="NAME FILE",
    multiple=True,
    help="Replace the template `instructions`, `item` or `scoring`.",
)
@click.option("--batch", is_flag=True, help="Use the Batch API: half the price, up to a day.")
@click.option("--retry-failures", is_flag=True, help="Ask again for refused and invalid answers.")
@click.option("--dry-run", is_flag=True, help="Print the prompts and the estimate; call nothing.")
@as_json_option
def autolabel(
    study: str,
    arm: str | None,
    template: list[tuple[str, Path]],
    retry_failures: bool,
    dry_run: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Label a study's items with an LLM. Run again, it does only what is missing.

    The key is taken from OPENAI_API_KEY. A local server needs none.

    Example: rubricate autolabel tweets --arm with-criteria --model gpt-6-luna --budget 1
    """
    found = start_on(study)
    from annotation.studies import find_arm
    from llm_autolabel import connections, runs, working
    from llm_autolabel.options import Options
    from llm_autolabel.wording import read_template
    from rubricate.run_progress import following

    chosen = find_arm(found, arm)
    connection = _connection(given)
    options = Options(templates={name: read_template(name, p) for name, p in template}, **given)
    if dry_run:
        _print_plan(runs.draft_run(chosen, connection, options), as_json)
        return
    connections.key_for(connection, by_command=True)
    run, new = runs.find_or_create(chosen, connection, options)
    with following(run):
        working.run_here(run, options, connection, retry=retry_failures)
    if new:
        runs.drop_if_empty(run)
    _report(run, as_json)


def _connection(given: dict[str, Any]) -> "Connection":
    from llm_autolabel import connections

    name, url, model = (given.pop(key) for key in ("connection", "base_url", "model"))
    server = take_server_options(given)
    if name and (url or model or any(server.values())):
        raise InputError("A connection sets the server, model and prices. Leave those options out.")
    if name:
        return connections.find(name)
    variable = connections.KEY_VARIABLE
    has_key = os.environ.get(variable, "").strip()
    if not (has_key or url or os.environ.get("OPENAI_BASE_URL")):
        raise InputError(f"Set {variable}, or give a local server's --base-url and --model.")
    limits = {"concurrency": given["concurrency"], "batch_limit": 50_000 * given["batch"] or None}
    origin, variable = connections.Origin.COMMAND, variable if has_key else ""
    return connections.describe(origin, "command line", url, model, variable, **server, **limits)


def _print_plan(run: "Run", as_json: bool) -> None:
    from llm_autolabel.estimating import estimate, exact_prompts
    from llm_autolabel.money import dollars

    figures, requests = asdict(estimate(run)), exact_prompts(run)
    if as_json:
        click.echo(json.dumps(figures | {"requests": [request["body"] for request in requests]}))
        return
    for request in requests:
        text = f"== {request['step'].name} ==\n{request['instructions']}\n--\n{request['prompt']}\n"
        click.echo("\n".join(map(printable, text.split("\n"))))
    for key in ("cost", "ceiling"):
        figures[key] = "no prices" if figures[key] is None else dollars(figures[key])
    print_row(figures, as_json=False)


def _report(run: "Run", as_json: bool) -> None:
    from llm_autolabel.ledger import STATUS
    from llm_autolabel.money import dollars
    from llm_autolabel.summary import summarise

    summary = summarise(run)
    if run.state != run.State.DONE:
        place = f"{run.get_state_display()} at {run.done:,} of {run.total:,}."
        raise InputError(f"{place} {printable(run.message)}".strip())
    if as_json:
        click.echo(json.dumps(summary))
    else:
        row = {key: summary[key] for key in ("run", "labelled", "failed", "calls", "from_cache")}
        row["spent"] = "no prices" if summary["spent"] is None else dollars(run.spent)
        tables = [[row], summary["failures"], summary["own_scoring"]]
        for number, rows in enumerate(filter(None, tables)):
            click.echo(nl=bool(number))
            columns = [key for key in rows[0] if key != "label"]
            print_table(columns, [[each[key] for key in columns] for each in rows])
    missing = [failure for failure in summary["failures"] if failure["cause"] not in STATUS]
    if not run.labelled or (missing and run.failed):
        first = (missing or summary["failures"])[0]
        cause = printable(f"{first['label']}: {first['example']}")
        raise InputError(f"{run.failed:,} of {run.total:,} failed. {cause}")
