"""Restoring a backup. It is checked, loaded and migrated on the side, and then swapped in."""

import filecmp
import shutil
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotation.models import Study
from archive import container
from archive.container import Damaged, TooNew
from jobs.models import ACTIVE, Job
from llm_autolabel.models import Run
from recruitment.models import Listing
from recruitment.rewinding import doubt_payments
from rubricate.backup.format import DATABASE, ENGINES, FILES, KEPT, Manifest, engine
from rubricate.backup.making import back_up, kept_files
from rubricate.backup.staging import scratch
from tabular.errors import InputError

SECRET = Path("secret_key")
# These go on after a restore. Any other may call a paid service, or lack the file that it read.
HARMLESS_JOBS = (
    "purge_study",
    "purge_dataset",
    "discard_import",
    "count_votes",
    "compute_report",
    "follow_prolific",
)


def restore(
    path: Path, confirm: Callable[[Manifest], None], say: Callable[[str], None], *, keep_old: bool
) -> list[str]:
    """`confirm` is called if there is data to lose, and raises to stop. Returns what the user
    should know."""
    with scratch() as folder:
        say("Checking the backup.")
        manifest, database = _unpack(path, folder), folder / DATABASE
        readable = engine().is_readable()
        if has_data := not readable or _has_data():
            confirm(manifest)
        say("Loading it beside the present data.")
        with engine().staged(database):
            with engine().using_staged(database):
                notes = _make_ready()
            old = settings.HOME / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}"
            if has_data and readable and keep_old:
                say("Backing up the present data.")
                with container.private_file(old := old.with_suffix(".zip")) as file:
                    back_up(file)
            say("Replacing the data.")
            stale = set(kept_files(settings.HOME))
            with ExitStack() as undo:  # whichever database is there, so are its files
                arrived = _add_new_files(folder / FILES, undo)
                if readable:
                    engine().swap(database)
                else:
                    engine().replace_unreadable(database, old)
                undo.pop_all()
            new_secret = _replace_files(folder / FILES, stale - arrived)
    if old.exists():
        notes.append(f"What was there before is in {old}. Delete it once you are sure.")
    if has_data and (new_secret or not readable):
        notes.append("If the server is running, restart it now.")
    return notes


def _unpack(path: Path, folder: Path) -> Manifest:
    with container.opened(path, Manifest) as (bundle, manifest):
        _check_fits(manifest)
        files = container.files_in(bundle, FILES)
        if DATABASE not in bundle.namelist() or not manifest.migrations:
            raise Damaged("it has no database.")
        if unknown := [name for name in files if name.parts[0] not in KEPT]:
            raise TooNew(manifest.release, f"the file {unknown[0]}")
        container.check_room(bundle, folder)
        for name in (DATABASE, *(f"{FILES}/{file}" for file in files)):
            container.unpack(bundle, name, folder / name)
    return manifest


def _check_fits(manifest: Manifest) -> None:
    known = MigrationLoader(None).disk_migrations
    if unknown := [".".join(each) for each in manifest.migrations if each not in known]:
        raise TooNew(manifest.release, f"the migration {unknown[0]}")
    if _numbers(manifest.release) > _numbers(container.RELEASE):
        raise InputError(
            f"The backup was made by a newer Rubricate ({manifest.release}) than this one"
            f" ({container.RELEASE}). Upgrade this installation first."
        )
    if manifest.engine not in ENGINES:
        raise TooNew(manifest.release, f"a database of {manifest.engine}")
    if manifest.engine != connection.vendor:
        raise InputError(
            f"The backup is of {ENGINES[manifest.engine].NAME}, and this installation uses"
            f" {engine().NAME}. To change databases, restore it into one like its own, and take"
            " each study across with `rubricate archive`."
        )
    if manifest.namespace != (here := engine().namespace()):
        raise InputError(f"The backup is of the schema {manifest.namespace}, and this is {here}.")


def _numbers(release: str) -> list[int]:
    return [int(part) for part in release.split(".")[:3] if part.isdecimal()]


def _has_data() -> bool:
    """In plain SQL, as the present database may be of any release."""
    with connection.cursor() as cursor:
        for table in {"accounts_user", "annotation_study"} & {
            *connection.introspection.table_names()
        }:
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                return True
    return False


def _make_ready() -> list[str]:
    """Migrate the staged database, and see that nothing in it spends money a second time."""
    try:
        call_command("migrate", verbosity=0)
    except Exception as error:  # a migration can raise anything
        raise InputError(f"The backup could not be migrated: {error}") from error
    with transaction.atomic():
        notes = doubt_payments(Listing.objects.filter(study__in=Study.objects.live()), "backup")
        for run in Run.objects.filter(state=Run.State.RUNNING):
            message = "It was running when the backup was made. What it did since is not here."
            run.change(state=Run.State.PAUSED, message=message)
            notes.append(f"The LLM run “{run}” is paused. {message}")
        # A worker may still be at one of these jobs, and must not store into the restored rows.
        active = Job.objects.filter(state__in=ACTIVE)
        if stopped := active.exclude(kind__in=HARMLESS_JOBS).update(state=Job.State.CANCELLED):
            notes.append(f"Jobs that were under way are stopped ({stopped}). Start them again.")
        active.update(lease="")
    return notes


def _add_new_files(folder: Path, undo: ExitStack) -> set[Path]:
    """Returns the names of all the backup's files."""
    names = set(kept_files(folder))
    for name in names:
        if not (target := settings.HOME / name).exists():
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            undo.callback(_remove, name)
            shutil.move(folder / name, target)
    return names


def _replace_files(folder: Path, stale: set[Path]) -> bool:
    """Returns whether the secret key has changed."""
    changed = set()
    for name in list(kept_files(folder)):
        if not filecmp.cmp(folder / name, settings.HOME / name, shallow=False):
            changed.add(name)
            shutil.move(folder / name, settings.HOME / name)
    for name in stale - {SECRET}:
        _remove(name)
    return SECRET in changed


def _remove(name: Path) -> None:
    (settings.HOME / name).unlink(missing_ok=True)
    with suppress(OSError):  # its folders go too, once they are empty
        for parent in name.parents[:-2]:
            (settings.HOME / parent).rmdir()
