"""Starting Django for a command that works on studies."""

import os
from typing import TYPE_CHECKING

from tabular.errors import InputError

if TYPE_CHECKING:
    from annotation.models import Study


def start_django(*, migrate: bool = True) -> None:
    """Load the settings and bring the database up to date."""
    import django
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rubricate.settings")
    django.setup()
    if not migrate:
        return
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise InputError(f"The database can't be opened: {str(error).splitlines()[0]}") from error
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)


def start_on(name: str) -> "Study":
    """Start Django, and find the study that the command names."""
    start_django()
    from annotation.studies import find_study

    return find_study(name)
