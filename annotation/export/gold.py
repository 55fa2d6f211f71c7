import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from annotation.ballots import CHUNK, Ballot, as_text, find_ballots
from annotation.export.table import Export, headed, members
from annotation.models import GoldSet, Study
from annotation.sealing import find_gold
from annotation.verdicts import UNLABELLED, Verdict, current_verdicts, value_type
from criteria import Outcome, Value
from tabular.batches import Batch, Batches, Cells, Shared, transposed
from tabular.cells import cell_text
from tabular.errors import InputError

NO_VERDICT = Verdict(None, UNLABELLED, {})
UNSEALED = "This is the vote as it stands, not a sealed gold set. Tied items have no label."


class Part(NamedTuple):
    """A gold set, or with no `number` a vote. Its verdicts come in the file's order."""

    arm: str | None
    source: str
    outcome: Outcome
    method: str
    number: int | None
    simulated: bool
    verdicts: Callable[[], Iterator[tuple[int, Verdict]]]


def export_gold(
    study: Study,
    *,
    number: int | None = None,
    source: str | None = None,
    outcome: str | None = None,
    current: bool = False,
) -> Export:
    """One gold set, or the latest of each source and outcome. With none, the current vote."""
    if number is not None and (source or outcome or current):
        raise InputError("A gold set's number says it all. Leave out the other choices.")
    sealed = [find_gold(study, number)] if number is not None else _latest(study, source, outcome)
    if sealed and not current:
        parts = [_sealed(gold) for gold in sealed]
        notes = [f"{g}: {g.outcome.name} from “{g.source_name}”." for g in sealed]
    else:
        parts = [_vote(ballot) for ballot in find_ballots(study, source, outcome)]
        notes = [UNSEALED]
    fields = study.dataset.fields if study.dataset else []
    kind = value_type(*(part.outcome for part in parts))
    columns = {"item": str, "label": kind, "status": str, "label_name": str, "outcome": str}
    columns |= {"arm": str, "votes": object, "n_votes": int, "tie_break": kind}
    columns |= {"posterior": object, "method": str, "label_set": str, "sealed": bool}
    columns |= {"gold_set": int, "simulated": bool}
    header = headed([*columns.items(), *((name, str) for name in fields)])
    name = "-".join(dict.fromkeys(str(part.number or "unsealed") for part in parts))
    rows = Batches(batch for part in parts for batch in _batches(study, part, fields))
    return Export(f"gold-{name}", header, rows, notes)


def _latest(study: Study, source: str | None, outcome: str | None) -> list[GoldSet]:
    latest: dict[tuple[int | None, str, str], GoldSet] = {}
    for gold in study.gold_sets.select_related("label_set__arm").defer("datasheet"):
        if source in (None, gold.source_name) and outcome in (None, gold.outcome.name):
            # An imported set that was removed gives way to a later one of its name.
            latest.pop((None, gold.source_name, gold.outcome.name), None)
            latest[gold.source_id, gold.source_name, gold.outcome.name] = gold
    return list(latest.values())


def _sealed(gold: GoldSet) -> Part:
    outcome, arm = gold.outcome, gold.label_set.arm

    @lru_cache(4096)
    def verdict(values: str, detail: str) -> Verdict:
        return Verdict.stored(json.loads(values).get(outcome.name), json.loads(detail))

    def verdicts() -> Iterator[tuple[int, Verdict]]:
        labels = gold.label_set.labels.order_by("item__row")
        stored = labels.values_list("item", as_text("values"), as_text("detail"))
        for item, values, detail in stored.iterator(CHUNK):
            yield item, verdict(values, detail)

    name = arm.name if arm else None
    return Part(name, gold.source_name, outcome, gold.method, gold.number, gold.simulated, verdicts)


def _vote(ballot: Ballot) -> Part:
    arm = ballot.arm.name if ballot.source.arm_id else None
    simulated = ballot.study.is_demo and ballot.labels().filter(rater__simulated=True).exists()
    method, verdicts = GoldSet.Method.MAJORITY.value, partial(current_verdicts, ballot)
    return Part(arm, ballot.source.name, ballot.outcome, method, None, simulated, verdicts)


def _batches(study: Study, part: Part, fields: Sequence[str]) -> Iterator[Batch]:
    about = part.method, part.source, part.number is not None, part.number, part.simulated
    verdicts, outcome = part.verdicts(), part.outcome
    waiting = next(verdicts, None)

    def cells(by_identity: dict[int, Verdict], key: int) -> Cells:
        value, status, votes, tie_break, posterior = by_identity[key]
        name = None if value is None else outcome.labels.get(value)
        return (
            *(value, status, name, outcome.name, part.arm, _by_text(votes)),
            *(sum(votes.values()), tie_break, _by_text(posterior), *about),
        )

    items = study.items().order_by("row").values_list("pk", "key", as_text("fields"))
    for pks, keys, texts in transposed(items.iterator(CHUNK // 5), CHUNK // 5):
        found = [NO_VERDICT] * len(pks)
        for place, pk in enumerate(pks):
            if waiting and waiting[0] == pk:
                found[place], waiting = waiting[1], next(verdicts, None)
        shared = Shared(list(map(id, found)), partial(cells, {id(each): each for each in found}))
        yield [keys, shared, *members(texts, fields)]


def _by_text(shares: Mapping[Value, float] | None) -> dict[str, float] | None:
    if not shares:
        return None
    return dict(sorted((cell_text(value), share) for value, share in shares.items()))
