"""A gold set's datasheet in Markdown, from the facts that were frozen with it."""

from collections.abc import Iterable, Iterator, Sequence

from django.utils.text import capfirst

from annotation.models import GoldSet
from annotation.verdicts import STATUSES
from reports import datasheet_methods as methods
from reports import tables
from reports.formats import as_markdown, escape_markdown
from reports.table import Cell, Table
from reports.wording import Figures, count, number, selection, set_aside

SIMULATED = "**Simulated.** {} of its {} are not people, so these figures are no findings."


def datasheet(gold: GoldSet, *, title: bool = True) -> str:
    facts = gold.datasheet
    blocks = [f"# {gold} of “{escape_markdown(facts['study'])}”"] if title else []
    if gold.simulated:
        raters = count(facts["agreement"]["n_raters"], "rater")
        blocks.append(SIMULATED.format(facts["n_simulated"], raters))
    sections = {
        "Methods": [escape_markdown(methods.paragraph(gold))],
        "Labels": _labels(gold),
        "Ties": [escape_markdown(methods.ties(gold))],
        "Agreement": _agreement(facts),
        "Items": _items(facts["items"]),
        "Raters": _raters(gold),
        "Exclusions": _exclusions(facts),
        "Record": _record(gold),
    }
    for heading, content in sections.items():
        blocks += [f"## {heading}", *content]
    return "\n\n".join(blocks) + "\n"


def _table(title: str, columns: list[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[cell if isinstance(cell, Cell) else Cell(str(cell)) for cell in row] for row in rows]
    return as_markdown(Table("", title, columns, cells)).decode().strip()


def _list(pairs: Iterable[tuple[str, object]]) -> str:
    return "\n".join(f"- **{name}:** {escape_markdown(str(text))}" for name, text in pairs if text)


def _labels(gold: GoldSet) -> Iterator[str]:
    facts, outcome = gold.datasheet, gold.outcome
    counts = [(words, gold.counts.get(status)) for status, words in STATUSES.items()]
    counts.append(("No label that counts", facts["items"]["n_items"] - sum(gold.counts.values())))
    yield _table(
        "How each item was decided",
        ["Status", "Items"],
        [(how, f"{n:,}") for how, n in counts if n],
    )
    if facts["distribution"] and gold.n_labelled:
        rows = [
            (outcome.labels[value], value, f"{n:,}", number(n / gold.n_labelled, percent=True))
            for value, n in facts["distribution"]
        ]
        yield _table("Gold labels", [outcome.label, "Value", "Items", "Share"], rows)


def _agreement(facts: Figures) -> Iterator[str]:
    figures = facts["agreement"]
    items = count(figures["n_shared_items"], "item")
    title = f"Before any tie-break, on {items} with two labels or more"
    yield _table(title, ["Coefficient", "Value (95% interval)"], tables.coefficient_rows([figures]))


def _items(items: Figures) -> Iterator[str]:
    sampled = f"Drawn at random from {count(items['n_rows'], 'row')}, with seed {items['seed']}"
    sampled = sampled if items["n_items"] < items["n_rows"] else "None: every row"
    yield _list(
        [
            ("File", items["file"]),
            ("Its SHA-256", items["checksum"]),
            ("How the file was made", items.get("origin")),
            (
                "In the study",
                f"{count(items['n_items'], 'item')} in {count(items['n_tasks'], 'task')}",
            ),
            ("Selection", items.get("selection") and selection(items["selection"])),
            ("Sampling from the file", sampled),
        ]
    )


def _raters(gold: GoldSet) -> Iterator[str]:
    facts = gold.datasheet
    figures, design = facts["agreement"], facts["design"]
    pairs: list[tuple[str, object]] = [
        ("From", f"{'The arm' if design else 'The imported set'} “{gold.source_name}”"),
        ("File", facts["file"]),
        (
            "Counted",
            f"{count(figures['n_labels'], 'label')} by {count(figures['n_raters'], 'rater')}",
        ),
        ("Labels an item", methods.votes_an_item(facts)),
    ]
    if design:
        pairs += [
            ("Target", f"{count(design['labels_per_item'], 'label')} an item"),
            ("Recruited", capfirst(methods.recruited(design))),
            ("Joined", count(design["n_joined"], "participant")),
            ("Planned for each", methods.probes(design) or "No practice, checks or repeats"),
            ("Rules for exclusion", methods.rules(design)),
            ("Failed a check, and still count", design["n_failed_but_counted"]),
        ]
    yield _list([*pairs, ("Screening", facts["note"] or "No note was given")])


def _exclusions(facts: Figures) -> Iterator[str]:
    rows: list[Sequence[object]] = [
        (
            each["reason"] or "No reason was recorded",
            f"{each['n_raters']:,}",
            f"{each['n_labels']:,}",
        )
        for each in facts["exclusions"]
    ]
    yield (
        _table("Excluded raters", ["Reason", "Raters", "Labels"], rows)
        if rows
        else "Nobody was excluded."
    )
    if facts["set_aside"]:
        yield f"Labels that do not count: {set_aside(facts)}."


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
