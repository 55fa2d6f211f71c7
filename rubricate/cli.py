"""The `rubricate` command."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from rubricate import commands
from tabular.errors import InputError


class Commands(click.Group):
    """Offers each module of `rubricate.commands`, and ends a user's mistake with one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"{commands.__name__}.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has left
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            from jobs.outages import disk_is_full, is_outage

            if not is_outage(error):
                raise
            away = "The database can't be reached. Try again."
            raise click.ClickException(
                "The disk is full." if disk_is_full(error) else away
            ) from error


@click.group(cls=Commands)
@click.version_option(package_name="rubricate")
def main() -> None:
    """Criteria-based labelling, from a file of texts to a gold set and its agreement.

    Example: rubricate serve --demo
    """
