"""OpenAI's Moderation endpoint, through one of the operator's connections."""

import json
import math
import time
from itertools import accumulate
from typing import TYPE_CHECKING

from annotation.models import Study
from jobs.models import Job, NotYet
from llm_autolabel import connections
from llm_autolabel.models import Connection
from llm_autolabel.replies import Reply
from reception.models import Scorer
from reception.scoring import scorers
from reception.studies import message_field
from tabular.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from llm_autolabel.server import Server

KIND, MODEL = "moderate", "omni-moderation-latest"
CATEGORIES = [
    *("harassment", "harassment/threatening", "hate", "hate/threatening"),
    *("illicit", "illicit/violent", "self-harm", "self-harm/intent", "self-harm/instructions"),
    *("sexual", "sexual/minors", "violence", "violence/graphic"),
]
# The lowest tier allows 10,000 tokens a minute, so a larger request could never pass.
MOST_TEXTS, MOST_CHARACTERS, LONGEST_TEXT = 32, 8_000, 30_000
FIRST_DELAY, LONGEST_DELAY = 1.0, 120
# After so many faults in a row, one text is given up. After twice as many, the job stops.
ATTEMPTS = 6
STEP_SECONDS = 5


def moderator(study: Study, connection_name: str | None = None) -> Scorer:
    """The study's scorer for that connection, new or as far as it has come."""
    field, connection = message_field(study), _connection(connection_name)
    connections.key_for(connection)
    name = f"Moderation ({connection.name})"
    if scorer := scorers.scorers_of(study).filter(kind=KIND, name=name).first():
        return scorer
    return scorers.add(
        study,
        name,
        kind=KIND,
        origin=f"The highest category of {MODEL}, on the field “{field}”",
        categories=CATEGORIES,
        state={"connection": connection.name, "url": connection.base_url, "field": field},
    )


def work(scorer: Scorer, job: Job) -> bool:
    from llm_autolabel.server import Server

    if time.time() < scorer.state.get("not_before", 0):
        raise NotYet
    connection = _connection(scorer.state["connection"])
    if connection.base_url != scorer.state["url"]:
        raise InputError(
            "The connection has another address now. Remove this scorer, and start anew."
        )
    connection.model = MODEL  # never saved: its errors then name the right model
    server = Server(connection, connections.key_for(connection))
    end = time.monotonic() + STEP_SECONDS
    with server.client:
        while tasks := scorers.waiting(scorer, scorer.state.get("size", MOST_TEXTS)):
            _score(scorer, job, server, tasks)
            scorer.refresh_from_db(fields=["cursor", "n_scored", "n_failed"])
            if time.monotonic() > end or time.time() < scorer.state.get("not_before", 0):
                return False
    return True


def _score(scorer: Scorer, job: Job, server: "Server", tasks: list[int]) -> None:
    """One request. Each fault halves the next, until a text that causes it stands alone."""
    from reception.items import first_items

    state = scorer.state
    texts = [item.fields[state["field"]] for item in first_items(scorer.dataset, tasks)]
    texts = texts[: sum(n <= MOST_CHARACTERS for n in accumulate(map(len, texts))) or 1]
    reply = _ask(server, texts)
    if not isinstance(reply, Reply):
        state.update(size=min(MOST_TEXTS, 2 * state.get("size", MOST_TEXTS)), faults=0, delay="")
        scorers.store(scorer, job, dict(zip(tasks, reply, strict=False)))
        return
    state["size"] = len(texts) // 2 or 1
    faults = state.get("faults", 0) + (reply.then != "store")
    stops = reply.then == "pause" or faults >= 2 * ATTEMPTS
    state.update(faults=0 if stops else faults, delay="")
    if reply.then != "store" and not stops:
        delay = max(reply.retry_after or 0, FIRST_DELAY * 2 ** (faults - 1))
        state["not_before"] = time.time() + min(delay, LONGEST_DELAY)
        state["delay"] = f"Waiting to try again. {reply.message}"
    hopeless = reply.then == "store" or (reply.then == "retry" and faults >= ATTEMPTS)
    scorers.store(scorer, job, {tasks[0]: reply.message} if hopeless and len(texts) == 1 else {})
    if stops:
        raise InputError(reply.message)


def _ask(server: "Server", texts: list[str]) -> list[list[float]] | Reply:
    import openai

    if not all(text.strip() and len(text) <= LONGEST_TEXT for text in texts):
        return Reply(message=f"The text is empty, or over {LONGEST_TEXT:,} characters.")
    try:
        response = server.client.moderations.with_raw_response.create(model=MODEL, input=texts)
    except openai.APIError as error:
        return server.explain(error)
    try:
        results = zip(json.loads(response.text)["results"], texts, strict=True)
        return [_numbers(result["category_scores"]) for result, _ in results]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Reply(message="The server's reply holds no score for each text.", then="retry")


def _numbers(scores: dict[str, float | None]) -> list[float]:
    given = {name: score for name, score in scores.items() if score is not None}
    if not all(0 <= score <= 1 for score in given.values()):
        raise ValueError
    return [max(given.values()), *(given.get(name, math.nan) for name in CATEGORIES)]


def _connection(name: str | None) -> Connection:
    offered = {connection.name: connection for connection in connections.offered()}
    if not offered:
        raise InputError(
            "There is no connection. Set OPENAI_API_KEY, or run `rubricate connection add`."
        )
    if name is None and len(offered) == 1:
        [name] = offered
    if name not in offered:
        raise InputError(f"Name one of the connections. {did_you_mean(name or '', offered)}")
    return offered[name]
