import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rubricate.bootstrap import start_django, start_on
from rubricate.printing import as_json_option, print_table
from tabular.errors import InputError

if TYPE_CHECKING:
    from recruitment.models import Listing

study_argument = click.argument("name", metavar="STUDY")


@click.group()
def prolific() -> None:
    """A study's link, codes and records on Prolific. Money is spent on its pages only.

    Example: rubricate prolific codes tweets
    """


@prolific.command()
@study_argument
@as_json_option
def codes(name: str, as_json: bool) -> None:
    """Print the link and the completion codes to paste into Prolific.

    Example: rubricate prolific codes tweets
    """
    listing = _listing(name)
    from recruitment.codes import KINDS
    from recruitment.links import QUERY
    from rubricate.address import site_url

    if listing.study.is_demo:
        raise InputError("A demo or a dry run is never launched. Name the real study.")
    link = site_url() + listing.study.entry_path + QUERY
    if as_json:
        click.echo(json.dumps({"link": link, "codes": listing.codes}))
        return
    click.echo(f"{link}\n")
    rows = [(kind.name, listing.codes[key], kind.action) for key, kind in KINDS.items()]
    print_table(["ending", "code", "action"], rows)


@prolific.command()
@study_argument
@as_json_option
def rates(name: str, as_json: bool) -> None:
    """Print each arm's median time, hourly rate and top-up. JSON has amounts in cents.

    Example: rubricate prolific rates tweets
    """
    listing = _listing(name)
    from recruitment.ledger import ledger_of
    from recruitment.money import money

    columns = ["arm", "people", "median_minutes", "hourly", "top_up", "hourly_with_top_up"]
    rows = [
        (r.arm.name, r.people, r.minutes, r.hourly, r.top_up, r.hourly_with_top_up)
        for r in ledger_of(listing).rates
    ]
    if as_json:
        arms = [dict(zip(columns, row, strict=True)) for row in rows]
        about = {"currency": listing.currency, "simulated": listing.study.is_demo}
        click.echo(json.dumps(about | {"arms": arms}))
        return
    mark = " (simulated)" if listing.study.is_demo else ""
    print_table(
        columns,
        [
            (arm + mark, n, time and f"{time:.1f}", *(money(c, listing.currency) for c in cents))
            for arm, n, time, *cents in rows
        ],
    )


@prolific.command()
@study_argument
def sync(name: str) -> None:
    """Read the submissions' statuses now, and send the approvals that wait.

    Example: rubricate prolific sync tweets
    """
    listing = _listing(name)
    from recruitment import following

    following.run_here(listing)
    click.echo(f"The study is {listing.status.lower()} on Prolific.", err=True)


@prolific.command()
@study_argument
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def demographics(name: str, file: Path) -> None:
    """Import Prolific's demographic export.

    Example: rubricate prolific demographics tweets prolific_export.csv
    """
    listing = _listing(name)
    from recruitment.acts import OPERATOR
    from recruitment.demographics import import_export

    click.echo(import_export(listing, OPERATOR, file), err=True)


@prolific.command()
@study_argument
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
def key(name: str, output: Path) -> None:
    """Write the key file, which ties pseudonyms to Prolific ids. Keep it apart from the data.

    Example: rubricate prolific key tweets --output key.csv
    """
    listing = _listing(name)
    from annotation import logbook
    from recruitment import keyfile
    from recruitment.acts import OPERATOR
    from tabular.write import save_table

    count = save_table(output, keyfile.COLUMNS, keyfile.key_rows(listing, OPERATOR))
    logbook.record(listing.study, logbook.OPERATOR, logbook.Action.EXPORT, keyfile.NAME)
    click.echo(f"Rows written to {output}: {count:,}", err=True)


@prolific.command()
@click.argument("researcher")
@click.option("--revoke", is_flag=True, help="Take the right away.")
def allow(researcher: str, revoke: bool) -> None:
    """Let a researcher spend with this server's token, in their own studies.

    Example: rubricate prolific allow second-coder
    """
    start_django()
    from accounts.researchers import find_researcher
    from recruitment.rights import let_spend

    let_spend(find_researcher(researcher), not revoke)
    click.echo(f"{researcher} may {'no longer' if revoke else 'now'} spend on Prolific.", err=True)


def _listing(name: str) -> "Listing":
    study = start_on(name)
    from recruitment.models import Listing

    if study.recruitment != "prolific":
        raise InputError(
            f"“{study}” recruits by {study.recruitment}. Set its recruitment to prolific first."
        )
    return Listing.of(study)
