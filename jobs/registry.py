"""Where each package's `tasks` module declares its background work."""

from collections.abc import Callable

from jobs.models import Job

Handler = Callable[[Job], bool]

HANDLERS: dict[str, Handler] = {}
PERIODIC: list[Callable[[], None]] = []


def handler(function: Handler) -> Handler:
    """Declare a kind of job, named after the function.

    The function does one step and returns whether the job is finished. A step can be cut off
    and run again. An InputError fails the job with its message.
    """
    HANDLERS[function.__name__] = function
    return function


def periodic(function: Callable[[], None]) -> Callable[[], None]:
    """Have every sweep call a quick function, which may start jobs."""
    PERIODIC.append(function)
    return function
