"""The bodies of Chat Completions requests."""

import hashlib
import json
from typing import Any

from criteria import Checklist, Question, Rubric, Spans, Text
from llm_autolabel import catalogue, prompts
from llm_autolabel.connections import is_loopback
from llm_autolabel.models import Connection
from llm_autolabel.options import Options
from llm_autolabel.steps import Step, schema_of, steps_of

Body = dict[str, Any]

REASONING_TOKENS = 16_000


def requests_for(rubric: Rubric, connection: Connection, options: Options) -> dict[str, Body]:
    """By step, all of a request but the item. Nothing unset is sent, as servers refuse nulls."""
    model = connection.model
    sampling = catalogue.sampling(model, options.reasoning_effort, options.temperature)
    thinking = REASONING_TOKENS * catalogue.reasons(model, sampling.get("reasoning_effort"))
    # Small local models copy the whole item for every row, until they run out of tokens.
    local = is_loopback(connection.base_url) and not catalogue.is_openais(model)
    bodies = {}
    for step in steps_of(rubric, options.own_scoring):
        shape = schema_of(rubric, step, short_quotes=local)
        schema = {"name": "answers", "strict": True, "schema": shape}
        system: Body = {"role": "system", "content": prompts.instructions(rubric, step, options)}
        body: Body = {"model": model, "messages": [system], **sampling}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
        body[connection.cap_parameter] = options.max_output or thinking + _room(rubric, step)
        if connection.prompt_cache:
            # Left alone, the server would write each item to its cache, and never read it.
            mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
            system["content"] = [{"type": "text", "text": system["content"], **mark}]
            body["prompt_cache_options"] = {"mode": "explicit"}
        bodies[step.name] = body
    return bodies


def with_item(body: Body, prompt: str) -> Body:
    return body | {"messages": [*body["messages"], {"role": "user", "content": prompt}]}


def instructions_in(body: Body) -> str:
    content = body["messages"][0]["content"]
    return str(content if isinstance(content, str) else content[0]["text"])


def max_output(body: Body) -> int:
    return int(body.get("max_completion_tokens") or body["max_tokens"])


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _room(rubric: Rubric, step: Step) -> int:
    """Tokens for a full answer, with plenty to spare."""

    def tokens(question: Question) -> int:
        if isinstance(question, Checklist):
            return 60 * len(question.rows)
        if isinstance(question, Text):
            return min(question.max_length, 4000)
        return 400 if isinstance(question, Spans) else 50

    return 500 + (sum(map(tokens, step.questions)) or 30 * len(rubric.derived))
