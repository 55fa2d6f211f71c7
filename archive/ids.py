"""An archive numbers each table's rows from 1, in the order of their primary keys."""

from array import array
from bisect import bisect_right

from django.db import connection, models

from annotation import sql


class IdMap:
    """Old ids to new ones. It keeps runs, so a million ids in a row take three numbers."""

    def __init__(self) -> None:
        self.firsts, self.lasts, self.shifts = array("q"), array("q"), array("q")

    def add(self, old: int, new: int) -> None:
        """Old ids come in rising order."""
        if self.lasts and self.lasts[-1] == old - 1 and self.shifts[-1] == new - old:
            self.lasts[-1] = old
        else:
            self.firsts.append(old)
            self.lasts.append(old)
            self.shifts.append(new - old)

    def get(self, old: int) -> int | None:
        run = bisect_right(self.firsts, old) - 1
        return old + self.shifts[run] if run >= 0 and old <= self.lasts[run] else None


def reserve(model: type[models.Model], count: int) -> list[int]:
    """Rising primary keys for rows that the present transaction inserts."""
    table = model._meta.db_table
    if connection.vendor == "postgresql":
        [(sequence,)] = sql.rows("SELECT pg_get_serial_sequence(%s, 'id')", table)
        drawn = sql.rows("SELECT nextval(%s) FROM generate_series(1, %s)", sequence, count)
        return sorted(pk for (pk,) in drawn)
    [(last,)] = sql.rows("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", table)
    return list(range(last + 1, last + 1 + count))
