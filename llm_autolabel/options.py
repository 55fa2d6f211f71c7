"""What a researcher chooses for a run."""

from dataclasses import dataclass, field
from typing import Any

from llm_autolabel.models import Connection
from llm_autolabel.money import dollars
from llm_autolabel.wording import TEMPLATES
from tabular.errors import InputError


@dataclass(frozen=True)
class Options:
    # These shape the answers. None leaves the choice to llm_autolabel.catalogue and the rubric.
    templates: dict[str, str] = field(default_factory=dict)
    own_scoring: bool = False
    temperature: float | None = None
    reasoning_effort: str | None = None
    max_output: int | None = None
    # These can change while a run is stopped.
    repeats: int = 1
    limit: int | None = None
    concurrency: int | None = None
    budget: float | None = None
    batch: bool = False
    # On a trial: the choices that it set aside.
    full_run: dict[str, Any] = field(default_factory=dict)

    def template(self, name: str) -> str:
        return self.templates.get(name) or TEMPLATES[name].default

    def budget_on(self, connection: Connection) -> float | None:
        limits = (self.budget, connection.max_budget)
        return min((limit for limit in limits if limit is not None), default=None)

    def concurrency_on(self, connection: Connection) -> int:
        return min(self.concurrency or connection.concurrency, connection.concurrency)

    def check(self, connection: Connection) -> None:
        if self.temperature is not None and not 0 <= self.temperature <= 2:
            raise InputError("The temperature runs from 0 to 2.")
        if self.batch and not connection.batch_limit:
            raise InputError(f"{connection.name} has no Batch API.")
        if (self.concurrency or 0) > connection.concurrency:
            raise InputError(f"{connection.name} allows {connection.concurrency} calls at once.")
        if self.budget is None:
            return
        if not 0 < self.budget < 1e9:
            raise InputError("A budget is a number of dollars above 0.")
        if connection.prices is None:
            raise InputError(
                f"A budget needs the prices of {connection.model}: "
                "--input-price and --output-price."
            )
        if connection.max_budget is not None and self.budget > connection.max_budget:
            raise InputError(f"{connection.name} allows {dollars(connection.max_budget)} a run.")
