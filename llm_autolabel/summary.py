"""How a run went."""

from typing import Any

from django.db.models import Count, Min

from llm_autolabel import runs
from llm_autolabel.models import Call, Cause, Run
from llm_autolabel.money import Usage


def failures_by_cause(run: Run) -> list[dict[str, Any]]:
    found = list(runs.failures(run).values_list("cause").annotate(Count("pk"), Min("pk")))
    examples = dict(Call.objects.filter(pk__in=[r[2] for r in found]).values_list("pk", "message"))
    return [
        {"cause": cause, "label": Cause(cause).label, "count": n, "example": examples.get(pk, "")}
        for cause, n, pk in sorted(found, key=lambda row: -row[1])
    ]


def own_scoring(run: Run) -> list[dict[str, Any]]:
    """For each derived value, how often the model's own differs from the computed one."""
    return [
        {
            "name": value.name,
            "label": value.label,
            "scored": scored,
            "differs": run.tally.get(f"differs:{value.name}", 0),
        }
        for value in run.rubric.derived
        if (scored := run.tally.get(f"scored:{value.name}"))
    ]


def summarise(run: Run) -> dict[str, Any]:
    return {
        "run": run.name,
        "state": str(run.state),
        "total": run.total,
        "labelled": run.labelled,
        "failed": run.failed,
        "calls": run.tally.get("calls", 0),
        "from_cache": run.tally.get("reused", 0),
        "tokens": {kind: run.tally.get(kind, 0) for kind in Usage._fields},
        "spent": None if run.connection.prices is None else round(run.spent, 8),
        "unconfirmed": round(run.unconfirmed, 8),
        "misquoted": run.tally.get("misquoted", 0),
        "failures": failures_by_cause(run),
        "own_scoring": own_scoring(run),
    }
