"""The report “For the paper”: the main tables and plots of the others, on one outcome."""

from dataclasses import replace
from typing import Any

from django.urls import reverse
from django.utils.http import urlencode

from agreement.measures import coefficient
from reports.ask import Ask
from reports.building import build as build_report
from reports.charts import Plot
from reports.choosing import choose_outcome, choose_sets, with_outcomes
from reports.document import Block, Document, Empty, Text
from reports.sources import Kind, Source
from reports.table import Cell, Table, estimate_cell
from reports.wording import LEADING

PARTS = ("agreement", "compare", "raters")

NOTHING_YET = Empty(
    "Nothing for a paper yet",
    "Once the study has labels, its main tables and plots gather here, as Markdown, LaTeX, CSV, "
    "SVG and PDF.",
)
GATHERED = "The main tables and plots of the other reports, ready for a paper."
GOLD = "A gold set's datasheet has a methods paragraph with this study's figures."


def build(ask: Ask) -> Document:
    if not (sources := with_outcomes(ask.sources)):
        return Document([NOTHING_YET])
    name, sources = choose_outcome(ask, sources)
    default = [source for source in sources if source.kind != Kind.GOLD] or sources
    chosen = choose_sets(ask, sources, default)
    # Each part has its own idea of the default sets.
    query = {"outcome": [name], "sets": [s.key for s in chosen] if chosen != default else []}
    archive = f"{ask.link('paper')}all.zip?{urlencode(ask.query, doseq=True)}"
    blocks: list[Block] = [Text(GATHERED, "lead", ("Download them all", archive))]
    data: dict[str, Any] = {"outcome": name}
    for slug in PARTS:
        if slug == "raters" and not any(source.has_several for source in chosen):
            continue
        part = ask.turned_to(slug, **query)
        part.strict = False  # the choices are sound, but a part may offer only some of the sets
        document = build_report(part)
        if document.error:
            blocks += [Text(part.page.title, "heading"), Text(document.error, "warn")]
        elif document.exhibits and document.data["outcome"] == name:
            data[slug] = document.data
            blocks.append(Text(part.page.title, "heading"))
            blocks += filter(None, map(_for_print, document.blocks))
    if groups := [source for source in chosen if source.is_group]:
        data["outcomes"] = _every_outcome(ask, groups)
        blocks += [Text("Every outcome", "heading"), _outcomes_table(groups, data["outcomes"])]
    blocks.append(Text(GOLD, link=("Gold sets", reverse("study-gold", args=[ask.study.slug]))))
    return Document(blocks, data)


def _for_print(block: Block) -> Block | None:
    """Sentences and cautions stay with their figures. What a page folds away is left out."""
    if isinstance(block, Text):
        kept = replace(block, style="plain") if block.style == "lead" else block
        return None if block.style == "heading" else kept
    return (
        block
        if isinstance(block, Plot) or (isinstance(block, Table) and not block.folded)
        else None
    )


def _every_outcome(ask: Ask, groups: list[Source]) -> dict[str, dict[str, Any]]:
    """By outcome, each group's α."""
    found: dict[str, dict[str, Any]] = {}
    for group in groups:
        for name, outcome in group.outcomes.items():
            ratings = ask.labels(group).column(name).ratings(outcome)
            alpha = coefficient(ratings, LEADING, outcome.level).as_dict()
            found.setdefault(name, {})[group.name] = alpha
    return found


def _outcomes_table(groups: list[Source], alphas: dict[str, dict[str, Any]]) -> Table:
    rows = []
    for name, by_group in alphas.items():
        giving = [group.outcomes[name] for group in groups if name in group.outcomes]
        levels = " or ".join(dict.fromkeys(outcome.level for outcome in giving))
        cells = (
            estimate_cell(by_group[g.name]) if g.name in by_group else Cell("–") for g in groups
        )
        rows.append([Cell(giving[0].label), Cell(levels), *cells])
    columns = ["Outcome", "Level", *(group.name for group in groups)]
    help = "With 95% intervals over items."
    return Table("outcomes", "Krippendorff's α on every outcome", columns, rows, help, n_text=2)
