"""A gold set's datasheet in Markdown, from the facts that were frozen with it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from django.utils.text import capfirst

from annotation.models import GoldSet
from annotation.verdicts import STATUSES
from reports import datasheet_methods as methods
from reports import tables, wording
from reports.wording import Figures, count, number

SIMULATED = "**Simulated.** {} of its {} are not people, so these figures are no findings."


def datasheet(gold: GoldSet, *, title: bool = True) -> str:
    facts = gold.datasheet
    blocks = [f"# {gold} of “{escaped(facts['study'])}”"] if title else []
    if gold.simulated:
        raters = count(facts["agreement"]["n_raters"], "rater")
        blocks.append(SIMULATED.format(facts["n_simulated"], raters))
    sections = {
        "Methods": [escaped(methods.paragraph(gold))],
        "Labels": _labels(gold),
        "Ties": [escaped(methods.ties(gold))],
        "Agreement": _agreement(facts),
        "Items": _items(facts["items"]),
        "Raters": _raters(gold),
        "Exclusions": _exclusions(facts),
        "Record": _record(gold),
    }
    for heading, content in sections.items():
        blocks += [f"## {heading}", *content]
    return "\n\n".join(blocks) + "\n"


def escaped(text: object) -> str:
    """On one line, and never taken for markup. Inside a word, `_` means nothing."""
    line = " ".join(str(text).split())
    line = re.sub(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]", r"\\\g<0>", line)
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", line)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [[*map(escaped, header)], ["---"] * len(header), *([*map(escaped, r)] for r in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _list(pairs: Iterable[tuple[str, object]]) -> str:
    return "\n".join(f"- **{name}:** {escaped(text)}" for name, text in pairs if text)


def _labels(gold: GoldSet) -> Iterator[str]:
    facts, outcome = gold.datasheet, gold.outcome
    counts = [(words, gold.counts.get(status)) for status, words in STATUSES.items()]
    counts.append(("No label that counts", facts["items"]["n_items"] - sum(gold.counts.values())))
    yield _table(["How it was decided", "Items"], [(how, f"{n:,}") for how, n in counts if n])
    if facts["distribution"] and gold.n_labelled:
        rows = [
            (outcome.labels[value], value, f"{n:,}", number(n / gold.n_labelled, percent=True))
            for value, n in facts["distribution"]
        ]
        yield _table([outcome.label, "Value", "Items", "Share"], rows)


def _agreement(facts: Figures) -> Iterator[str]:
    figures = facts["agreement"]
    yield (
        f"Among the raters, before any tie-break, on {count(figures['n_shared_items'], 'item')}"
        " with two labels or more."
    )
    rows = [
        (name, cell.text, cell.reason or cell.detail)
        for name, [cell] in tables.coefficient_rows([figures])
    ]
    yield _table(["Coefficient", "Value", "95% interval, or note"], rows)


def _items(items: Figures) -> Iterator[str]:
    sampled = f"Drawn at random from {count(items['n_rows'], 'row')}, with seed {items['seed']}"
    yield _list(
        [
            ("File", items["file"]),
            ("Its SHA-256", items["checksum"]),
            ("In the study", f"{count(items['n_items'], 'item')} in {count(items['n_tasks'], 'task')}"),
            ("Sampling", sampled if items["n_items"] < items["n_rows"] else "None: every row"),
        ]
    )


def _raters(gold: GoldSet) -> Iterator[str]:
    facts = gold.datasheet
    figures, design = facts["agreement"], facts["design"]
    pairs: list[tuple[str, object]] = [
        ("From", f"{'The arm' if design else 'The imported set'} “{gold.source_name}”"),
        ("Counted", f"{count(figures['n_labels'], 'label')} by {count(figures['n_raters'], 'rater')}"),
        ("Labels an item", methods.votes_an_item(facts)),
    ]
    if design:
        pairs += [
            ("Target", f"{count(design['labels_per_item'], 'label')} an item"),
            ("Recruited", capfirst(methods.recruited(design))),
            ("Joined", count(design["n_joined"], "participant")),
            ("Planned for each", methods.probes(design) or "No practice, checks or repeats"),
            ("Failed a check, and still count", design["n_failed_but_counted"]),
        ]
    yield _list([*pairs, ("Screening", facts["note"] or "No note was given")])


def _exclusions(facts: Figures) -> Iterator[str]:
    rows = [
        (each["reason"] or "No reason was recorded", f"{each['n_raters']:,}", f"{each['n_labels']:,}")
        for each in facts["exclusions"]
    ]
    yield _table(["Reason", "Raters", "Labels"], rows) if rows else "Nobody was excluded."
    if facts["set_aside"]:
        yield f"Labels that do not count: {wording.set_aside(facts)}."


def _record(gold: GoldSet) -> Iterator[str]:
    rubric, outcome = gold.datasheet["rubric"], gold.outcome
    role = "Rubric" if rubric["followed"] else "Rubric, for the outcome and tie-breaks only"
    yield _list(
        [
            (role, f"{rubric['name']}, version {rubric['version']}"),
            ("Its SHA-256", rubric["checksum"]),
            ("Outcome", f"{outcome.name} ({outcome.level}). {rubric['rule']}"),
            ("Method", gold.get_method_display()),
            ("Sealed", f"{gold.sealed_at:%Y-%m-%d %H:%M %Z}"),
            ("Checksum of the gold labels (SHA-256)", gold.checksum),
        ]
    )
