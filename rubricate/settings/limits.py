"""How much a request may bring, and how often. docs/limits.md states these."""

from rubricate.settings.base import env

DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20  # a form, apart from its files
FILE_UPLOAD_MAX_MEMORY_SIZE = DATA_UPLOAD_MAX_MEMORY_SIZE  # so nothing of a stranger's meets disk
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # a page of 100 items, each with a long checklist

_factor = env.float("RUBRICATE_RATE_FACTOR", default=1)
# So many at once, and from then on so many a minute.
RATE_LIMITS = {
    name: (at_once * _factor, a_minute * _factor)
    for name, (at_once, a_minute) in {
        "person": (5_000, 3_000),
        "address": (10_000, 3_000),
        "joins from an address": (1_200, 10),
        "joins": (10_000, 60),
        "sign-ins from an address": (500, 60),
    }.items()
}
