"""Making a study from an archive: all of it or, as far as anyone can see, none."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.db import DataError, IntegrityError, OperationalError, transaction
from pydantic import ValidationError

from accounts.guests import check_not_guest
from accounts.models import User
from annotation import sql, studies
from annotation.bulk import turn
from annotation.models import Study
from annotation.models.studies import new_token
from annotation.studyfile import Settings
from archive import container, unfinished
from archive.admitting import Admission
from archive.container import Damaged
from archive.format import Progress, Table
from archive.people import People
from archive.reading import Archive, fault, open_archive
from archive.storing import Store
from archive.tables import DATASET, ITEMS, LISTING, STUDY, TABLES
from llm_autolabel.models import Connection
from recruitment import rewinding
from tabular.errors import InputError
from training.models import HasFolder


@dataclass(frozen=True)
class Choices:
    """With `move`, an operator vouches for the archive: its people are the accounts of those
    names, and its Prolific study stays connected. `link` is the annotators' old one, to keep."""

    name: str = ""
    move: bool = False
    link: str = ""


class Imported(NamedTuple):
    study: Study
    notes: list[str]


def import_study(
    path: Path,
    owner: User,
    choices: Choices,
    most_bytes: int,
    progress: Progress = lambda done, total: None,
    on_publish: Callable[[Imported], None] = lambda imported: None,
) -> Imported:
    """Both callbacks run inside transactions, so either can call the import off by raising."""
    with open_archive(path, most_bytes) as archive:
        check_can_import(archive, owner, choices)
        container.verify(archive.bundle)
        mark = unfinished.begin()
        try:
            work = _Import(archive, owner, choices, mark, progress)
            work.write()
            with transaction.atomic():
                on_publish(imported := work.publish())
        except BaseException:
            with suppress(OperationalError):  # then the sweep does it
                unfinished.discard(mark)
            raise
    return imported


def check_can_import(archive: Archive, owner: User, choices: Choices) -> None:
    check_not_guest(owner, "import studies")
    studies.check_name_is_free(owner, _name(archive, choices))
    _token(choices)
    container.check_room(archive.bundle, settings.HOME)


class _Import:
    def __init__(
        self, archive: Archive, owner: User, choices: Choices, mark: str, progress: Progress
    ) -> None:
        self.archive, self.owner, self.choices, self.mark = archive, owner, choices, mark
        self.progress, self.done, self.total = progress, 0, sum(map(archive.count, TABLES))
        self.store, self.people = Store(), People(owner, mark, vouched=choices.move)
        self.token = _token(choices)
        self.admission = Admission(self.people, mark, self.token, vouched=choices.move)

    def write(self) -> None:
        for table in TABLES:
            if table is DATASET:
                with transaction.atomic():  # the sweep removes an old dataset that has no study
                    self._write(DATASET)
                    self._write(STUDY)
                    if self.archive.count(DATASET) and not self.admission.study["dataset"]:
                        raise Damaged("its dataset is not its study's.")
            elif table is not STUDY:
                self._write(table)
            sql.note_growth(self.archive.count(table), table.model)
        self.store.finish()
        study = Study.objects.get(slug=self.mark)
        if self.archive.count(ITEMS) != (study.dataset.n_items if study.dataset else 0):
            raise Damaged("it has another number of items than its dataset says.")
        for table in TABLES:
            if issubclass(table.model, HasFolder):
                self._unpack_models(table)

    def publish(self) -> Imported:
        self._report()
        User.objects.select_for_update(no_key=True).get(pk=self.owner.pk)  # as in create_study
        study, original = Study.objects.get(slug=self.mark), self.admission.study
        study.name, study.state = _name(self.archive, self.choices), original["state"]
        studies.check_name_is_free(self.owner, study.name)
        study.slug = studies.free_slug(self.choices.name or original["slug"])
        study.token = self.token
        study.save()
        for stand_in, name in self.admission.connections.items():
            Connection.objects.filter(name=stand_in).update(name=name[:100])
        notes = self.admission.notes + self.people.publish(study)
        notes += rewinding.doubt_payments(LISTING.rows(study), "archive")
        if study.state in (Study.State.OPEN, Study.State.PAUSED) and not self.choices.link:
            notes.append("The study has a new link for annotators. The old one does not lead here.")
        return Imported(study, notes)

    def _write(self, table: Table) -> None:
        for rows in self.archive.batches(table):
            self.store.link(table, rows)
            self.admission.admit(table, rows)
            insert = self.store.prepare(table, rows)
            try:
                with turn():
                    self.done += len(rows)
                    self._report()
                    insert()
            except (IntegrityError, DataError) as error:
                cause = str(error).splitlines()[0][:200]
                what = f"or in one of the next {len(rows):,}, the database refuses a row: {cause}"
                raise fault(table, rows[0]["id"], what) from error

    def _unpack_models(self, table: Table) -> None:
        bundle = self.archive.bundle
        for number in range(1, self.archive.count(table) + 1):
            row = table.model._base_manager.get(pk=self.store.ids[table.model].get(number))
            assert isinstance(row, HasFolder)
            for file in container.files_in(bundle, folder := table.folder_of(number)):
                self._report()
                try:
                    container.unpack(bundle, f"{folder}/{file}", row.folder / file)
                except (FileExistsError, NotADirectoryError) as error:
                    raise Damaged("two of its files have the same name.") from error

    def _report(self) -> None:
        if not unfinished.keep_alive(self.mark):
            raise InputError("The import stood still for an hour, and was given up. Start again.")
        self.progress(self.done, self.total)


def _name(archive: Archive, choices: Choices) -> str:
    try:
        return Settings(name=choices.name or archive.manifest.study).name
    except ValidationError as error:
        raise InputError(f"The study's {container.first_fault(error)}") from error


def _token(choices: Choices) -> str:
    if not choices.link:
        return new_token()
    if not (found := re.search(r"(?:^|/)([0-9a-f]{24})/?$", urlsplit(choices.link).path)):
        raise InputError("That is not a study's link for annotators. Copy it from its overview.")
    if Study.objects.filter(token=found[1]).exists():
        raise InputError("A study on this server has that link already.")
    return found[1]
