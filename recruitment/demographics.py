"""Importing Prolific's demographic export."""

import re
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from django.db import transaction
from django.utils import timezone

from recruitment import acts, statuses
from recruitment.links import normal_id
from recruitment.models import Listing, Submission
from tabular.cells import POINT_ZERO
from tabular.errors import InputError, spelled_out

MOST_BYTES = 20 * 2**20
MOST_CHARACTERS = 200
# These describe the submission, not the person. So does any column whose name ends in " at".
NOT_DEMOGRAPHIC = ["Participant id", "Submission id", "Status", "Time taken"]
NOT_DEMOGRAPHIC += ["Completion code", "Total approvals"]
NO_ANSWER = {"", "data_expired", "consent_revoked", "n/a", "na", "nan", "null", "-"}
# Not 1,200 or 1.200, which could be either a thousand or one. 612.345 can only be seconds.
SECONDS = re.compile(r"(?!(\d\.|\d{1,3},)\d{3}$)\d{1,8}([.,]\d{1,20})?([eE]\+?0?\d)?")


class Imported(NamedTuple):
    people: int
    others: int  # rows of people who never joined
    columns: list[str]

    def __str__(self) -> str:
        others = f" Rows of people who never joined, left out: {self.others:,}." * bool(self.others)
        columns = spelled_out(", ".join(self.columns)) or "none"
        return f"Participants found: {self.people:,}.{others} Columns: {columns}."


def import_export(listing: Listing, who: object, path: Path, name: str | None = None) -> Imported:
    """It replaces what was known of each person in it. Rows of other people are not kept."""
    from tabular.read import read_table

    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"The file is larger than {MOST_BYTES >> 20} MiB, which no export is.")
    table = read_table(path, name=name)
    person = table.column("Participant id")
    session, status, taken = map(table.find, ("Submission id", "Status", "Time taken"))
    skipped = set(map(table.find, NOT_DEMOGRAPHIC))
    columns = [
        column
        for column in table.columns
        if column not in skipped and not re.search(r"(?i)[ _](at|id)$|^column_\d+$", column)
    ]
    real = listing.submissions.exclude(proof=Submission.Proof.REFUTED)
    known = {each.person_id: each for each in real.select_related("participant")}
    rows: dict[Submission, dict[str, str]] = {}
    for index, cells in enumerate(table.frame.iter_rows(named=True)):
        row = {column: " ".join(normalize("NFKC", cell).split()) for column, cell in cells.items()}
        found = known.get(normal_id(row[person]))
        if found is None or (session and normal_id(row[session]) not in ("", found.remote_id)):
            continue
        if rows.setdefault(found, row) != row:
            raise InputError(f"{table.name}, {table.place(index)}: {found} has two different rows.")
    if not rows:
        raise InputError(f"Nobody in {table.name} took part in this study. Is it the right export?")

    with transaction.atomic():
        listing.lock()
        listing.study.lock()
        for submission, row in rows.items():
            answers = {column: _answer(row[column]) for column in columns}
            submission.demographics = {name: text for name, text in answers.items() if text}
            if not listing.connected:
                _take_status(submission, row.get(status or "", ""), row.get(taken or "", ""))
        Submission.objects.bulk_update(rows, ["demographics"], batch_size=200)
        listing.study.touch()
        acts.note(listing, who, f"Import the demographic export, for {len(rows):,}")
    used = [column for column in columns if any(column in each.demographics for each in rows)]
    return Imported(len(rows), len(table) - len(rows), used)


def _answer(cell: str) -> str:
    """Spelled so that equal answers count as one, whichever program the file has been through."""
    text = re.sub(POINT_ZERO, r"\1", cell.rstrip(".").replace("’", "'"))
    return "" if cell.casefold() in NO_ANSWER else text[:MOST_CHARACTERS]


def _take_status(submission: Submission, status: str, taken: str) -> None:
    """An old file does not take back a decision or a time-out."""
    by_letters = {re.sub("[^A-Z]", "", each): each for each in Submission.Status.values}
    new = by_letters.get(re.sub("[^A-Z]", "", status.upper()))
    if new in (None, Submission.Status.RESERVED, Submission.Status.ACTIVE):
        return
    if submission.status in statuses.FINAL and new not in statuses.FINAL:
        new = submission.status
    if _answer(taken) and not SECONDS.fullmatch(taken):
        raise InputError(
            f"The time taken by {submission} is “{taken[:30]}”. Pay rests on it, so it has to be "
            "plain seconds, such as 1200.5. Import the file as Prolific wrote it."
        )
    seconds = float(taken.replace(",", ".")) if _answer(taken) else submission.seconds
    statuses.record(submission, str(new), timezone.now(), seconds=seconds)
