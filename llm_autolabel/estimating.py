"""What a run will take, worked out from the first of its shuffled items."""

from dataclasses import dataclass
from typing import Any

from criteria import Checklist, Question, Spans, Text
from llm_autolabel import catalogue
from llm_autolabel.models import Call, Run
from llm_autolabel.money import Usage
from llm_autolabel.requests import instructions_in
from llm_autolabel.units import Script, Unit, siblings_of

SAMPLE = 100
BYTES_A_TOKEN = 4
SHORTEST_CACHED = 1024
THINKING_TOKENS = 500


@dataclass(frozen=True)
class Estimate:
    items: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    ceiling: float | None


def sample_calls(script: Script, count: int) -> list[list[Call]]:
    """For each of the first items, a call for every step, as if all were asked."""
    run = script.run
    items = list(run.dataset.items.defer("hidden").order_by("task", "pk")[:count])
    siblings = siblings_of(run.dataset_id, items) if script.rubric.shared_fields else {}
    units = [Unit(script, item, 0, siblings.get(item.pk, [])) for item in items]
    return [[unit.call_for(step) for step in script.steps.values()] for unit in units]


def estimate(run: Run) -> Estimate:
    script = Script(run)
    items = run.total // script.options.repeats
    sample = sample_calls(script, min(SAMPLE, items))
    calls, scale = [call for own in sample for call in own], run.total / len(sample)
    usages = [_usage(script, call) for call in calls]
    usage = Usage(*(round(scale * sum(column)) for column in zip(*usages, strict=True)))
    priced = run.connection.prices is not None
    return Estimate(
        items=items,
        calls=run.total * len(script.steps),
        input_tokens=usage.plain + usage.cached,
        output_tokens=usage.output,
        cost=script.prices.cost(usage) if priced else None,
        ceiling=scale * sum(map(script.ceiling, calls)) if priced else None,
    )


def exact_prompts(run: Run) -> list[dict[str, Any]]:
    """Each step's request for the first item."""
    script = Script(run)
    return [describe_request(script, call) for call in sample_calls(script, 1)[0]]


def describe_request(script: Script, call: Call) -> dict[str, Any]:
    body = script.body(call)
    return {
        "step": script.steps[call.step],
        "instructions": instructions_in(body),
        "prompt": call.prompt,
        "body": body,
    }


def _usage(script: Script, call: Call) -> Usage:
    body = script.bodies[call.step]
    fixed = script.sizes[call.step] // BYTES_A_TOKEN
    own = len(call.prompt.encode()) // BYTES_A_TOKEN + 10
    output = sum(map(_answer_tokens, script.steps[call.step].questions)) or 25
    output += THINKING_TOKENS * catalogue.reasons(body["model"], body.get("reasoning_effort"))
    if "prompt_cache_options" in body and fixed >= SHORTEST_CACHED and not script.options.batch:
        return Usage(plain=own, cached=fixed, output=output)
    return Usage(plain=fixed + own, output=output)


def _answer_tokens(question: Question) -> int:
    if isinstance(question, Text):
        return min(question.max_length // BYTES_A_TOKEN, 100)
    return 45 if isinstance(question, Checklist) else 15 if isinstance(question, Spans) else 10
