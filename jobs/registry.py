"""Where each package's `tasks` module declares its background work."""

from collections.abc import Callable

from jobs.models import Job
from jobs.queues import DEFAULT_QUEUE, MODELS_QUEUE

Handler = Callable[[Job], bool]

HANDLERS: dict[str, Handler] = {}
PERIODIC: list[Callable[[], None]] = []

MODEL_KINDS: set[str] = set()


def handler(function: Handler) -> Handler:
    """Declare a kind of job, named after the function.

    The function does one step and returns whether the job is finished. A step can be cut off
    and run again. An InputError fails the job with its message.
    """
    HANDLERS[function.__name__] = function
    return function


def model_handler(function: Handler) -> Handler:
    """Declare a kind of job that loads or trains a model. It holds a lot of memory and all cores,
    so it waits in a queue of its own, whose worker does one step at a time."""
    MODEL_KINDS.add(function.__name__)
    return handler(function)


def queue_of(kind: str) -> str:
    return MODELS_QUEUE if kind in MODEL_KINDS else DEFAULT_QUEUE


def periodic(function: Callable[[], None]) -> Callable[[], None]:
    """Have every sweep call a quick function, which may start jobs."""
    PERIODIC.append(function)
    return function
