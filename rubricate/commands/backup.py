import sys
from pathlib import Path

import click

from rubricate.bootstrap import start_django
from tabular.errors import InputError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole installation to FILE, or with - to standard output. The server may run.

    It holds the database, the secret key, waiting uploads and trained models. Keep it private.

    Example: rubricate backup rubricate-monday.zip
    """
    start_django(migrate=False)  # so that it can be made before an upgrade changes anything
    from archive.container import private_file
    from rubricate.backup.making import back_up
    from rubricate.backup.staging import database_faults

    with database_faults():
        if str(file) == "-":
            if sys.stdout.isatty():
                raise InputError(
                    "A backup is no text. Send it to a file: rubricate backup - > FILE"
                )
            back_up(sys.stdout.buffer)
            return
        with private_file(file) as output:
            back_up(output)
    click.echo(f"Wrote {file} ({file.stat().st_size / 2**20:,.1f} MiB).", err=True)
