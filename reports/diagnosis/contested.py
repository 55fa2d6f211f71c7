"""The items behind a number of “Which criterion splits people”, with everyone's answers."""

from collections.abc import Callable, Sequence
from functools import partial

from django.core.paginator import Paginator

from reports.ask import Ask
from reports.diagnosis.sheets import choose_label, with_answers
from reports.diagnosis.splits import Splits
from reports.document import Block, Custom, Document, Empty, Text
from reports.sources import Source
from reports.wording import count

PAGE_SIZE = 20

NOTHING_YET = Empty(
    "No criterion to judge yet",
    "Once two people have answered a rubric's questions on the same item, you see here which "
    "criterion they disagree on, and can turn the hardest items into worked examples.",
)


def build(ask: Ask) -> Document:
    if not (sources := groups_with_answers(ask)):
        return Document([NOTHING_YET])
    source, _, outcome = choose_label(ask, sources)
    splits = Splits(ask, source, outcome)
    lists = _lists(splits)
    show = ask.one("show", "Items where", {key: words for key, (words, _) in lists.items()})
    words, find = lists[show]
    page = Paginator(find(), PAGE_SIZE).get_page(ask.text("page"))
    back = ("Back to the criteria", splits.link("criteria"))
    blocks: list[Block] = [
        Text(f"On {count(page.paginator.count, 'item')}, {words}.", "lead", back)
    ]
    blocks.append(cards(splits, list(page)))
    if page.has_next():
        more = ("Next items", splits.link(show=show, page=page.number + 1))
        blocks.append(Text(f"Page {page.number:,} of {page.paginator.num_pages:,}.", link=more))
    return Document(blocks, {"n_items": page.paginator.count})


def groups_with_answers(ask: Ask) -> list[Source]:
    return [source for source in with_answers(ask) if source.has_several]


def cards(splits: Splits, items: Sequence[int], title: str = "") -> Custom:
    """The page reads their texts and answers itself, as it knows who is reading."""
    context = {"set": splits.source.label_set.pk, "outcome": splits.outcome.name, "items": items}
    return Custom(
        "console/diagnosis/cards.html", context | {"title": title, "marks": bool(splits.marked)}
    )


def _lists(splits: Splits) -> dict[str, tuple[str, Callable[[], list[int]]]]:
    """What each list is in words, and how to find its items."""
    label = f"“{splits.outcome.label}”"

    def behind(part: str, row: int | slice = slice(None)) -> list[int]:
        return splits.items_with(getattr(splits.causes, part)[row]) if splits.contested else []

    lists: dict[str, tuple[str, Callable[[], list[int]]]] = {
        "label": (f"raters disagree on {label}", lambda: splits.contested)
    }
    if len(splits.behind) > 1:
        lists["several"] = (
            f"only several criteria together split {label}",
            partial(behind, "several"),
        )
        for part, verb in (("caused", "causes"), ("alone", "is the only cause of")):
            for i, each in enumerate(splits.behind):
                words = f"“{each.label}” {verb} a disagreement on {label}"
                lists[f"{part}:{each.name}"] = words, partial(behind, part, i)
    for each in splits.criteria:
        words = f"raters answer “{each.label}” differently"
        lists[f"split:{each.name}"] = words, partial(splits.split_on, each)
    for each in splits.criteria:
        verb = "ticks" if each.row else "gives the commonest answer to"
        lists[f"given:{each.name}"] = f"someone {verb} “{each.label}”", partial(splits.given, each)
    for question in splits.marked:
        words = f"someone marks text under “{question.label}”"
        lists[f"marks:{question.name}"] = words, partial(splits.marked_on, question)
    return lists
