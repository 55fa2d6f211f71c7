import shutil
import sys
from functools import partial
from pathlib import Path

import click

from rubricate.bootstrap import start_django
from rubricate.printing import printable
from tabular.errors import InputError


@click.command()
@click.argument(
    "file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
)
@click.option("--yes", is_flag=True, help="Replace the present data without asking.")
@click.option(
    "--keep-old/--no-keep-old",
    default=True,
    help="First back up the present data into the data folder. Default: do so.",
)
def restore(file: Path, yes: bool, keep_old: bool) -> None:
    """Replace the whole installation's data with a backup, or - for standard input.

    The server may run. If the restore fails, the present data stays as it is.

    Example: rubricate restore rubricate-monday.zip
    """
    start_django(migrate=False)
    from django.conf import settings

    from rubricate.backup import restoring
    from rubricate.backup.format import Manifest
    from rubricate.backup.staging import database_faults, scratch

    piped, say = str(file) == "-", partial(click.echo, err=True)

    def confirm(manifest: Manifest) -> None:
        if yes:
            return
        if piped:
            raise InputError("This installation has data. To replace it, add --yes.")
        click.confirm(
            f"Replace every study, label and account of the installation in {settings.HOME} with"
            f" those of {manifest.made_at:%Y-%m-%d %H:%M} UTC?",
            abort=True,
            err=True,
        )

    with database_faults(), scratch() as folder:
        if piped:
            with (file := folder / "backup.zip").open("wb") as copy:
                shutil.copyfileobj(sys.stdin.buffer, copy)
        notes = restoring.restore(file, confirm, say, keep_old=keep_old)
    for line in ("Restored.", *notes):
        say(printable(line))
