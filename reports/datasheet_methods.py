"""A methods paragraph for a gold set, as plain text. Each sentence rests on a frozen fact."""

from collections.abc import Iterator

from annotation.models import GoldSet
from annotation.verdicts import DECISION, ESTIMATED, MAJORITY, TIE_BREAK, TIED
from reports.wording import Figures, count, listed, number, selection, span

RECRUITED = {"link": "through a link", "team": "by personal invitation", "prolific": "on Prolific"}


def paragraph(gold: GoldSet) -> str:
    facts = gold.datasheet
    sentences = [
        *([origin] if (origin := facts["items"].get("origin")) else []),
        _items(facts["items"]),
        *([selection(how)] if (how := facts["items"].get("selection")) else []),
        *_raters(gold),
        *_exclusions(facts),
        _agreement(gold),
        _method(gold),
        ties(gold),
        f"The gold set has {count(gold.n_labelled, 'labelled item')}{_shares(gold)}.",
    ]
    return " ".join(sentences)


def ties(gold: GoldSet) -> str:
    extra, decided, left = (gold.counts.get(status, 0) for status in (TIE_BREAK, DECISION, TIED))
    estimated = gold.datasheet["n_ties_estimated"]
    if not (tied := estimated + extra + decided + left):
        return "No item was tied."
    n = gold.datasheet["n_researchers"]
    who = "a researcher" if n < 2 else f"one of {n} researchers"
    ways = {
        "settled by the model": estimated,
        f"settled by one more label, given by {who} on a page that hid the votes": extra,
        f"decided by {who} with the votes in view, after a blind extra label left a tie": decided,
        "left tied, with no label": left,
    }
    parts = [f"{_were(n)} {how}" for how, n in ways.items() if n]
    return f"Of {count(tied, 'tied item')}, {'; '.join(parts)}."


def recruited(design: Figures) -> str:
    way: str = design["recruitment"]
    return RECRUITED.get(way, way)


def probes(design: Figures) -> str:
    nouns = {
        "comprehension": "comprehension question",
        "practice": "practice item",
        "known_answers": "known-answer item",
        "attention_checks": "attention check",
        "repeats": "repeated task",
    }
    parts = [count(design[key], noun) for key, noun in nouns.items() if design[key]]
    return listed(parts)


def rules(design: Figures) -> str:
    """As the study file names them."""
    return ", ".join(f"{name}: {limit:g}" for name, limit in sorted(design["exclude_when"].items()))


def votes_an_item(facts: Figures) -> str:
    least, most = facts["votes_an_item"]
    if least == most:
        return f"{least:,}"
    mean = facts["agreement"]["n_labels"] / facts["agreement"]["n_items"]
    return f"{least:,} to {most:,} (mean {number(mean, 1)})"


def _items(items: Figures) -> str:
    what = count(items["n_items"], "item")
    if items["n_tasks"] < items["n_items"]:
        what += f" in {count(items['n_tasks'], 'task')}"
    if items["n_items"] < items["n_rows"]:
        return f"We drew {what} at random from {items['n_rows']:,} (seed {items['seed']})."
    return f"The study had {what}."


def _raters(gold: GoldSet) -> Iterator[str]:
    facts = gold.datasheet
    figures, design, rubric = facts["agreement"], facts["design"], facts["rubric"]
    version = f"the rubric “{rubric['name']}” (version {rubric['version']})"
    if design:
        joined = count(design["n_joined"], "participant")
        if design["n_arms"] > 1:
            yield (
                f"Participants were recruited {recruited(design)} and assigned at random to"
                f" {design['n_arms']} arms. The arm “{gold.source_name}” had {joined}"
                f" and used {version}."
            )
        else:
            yield f"We recruited {joined} {recruited(design)}, who used {version}."
        if planned := probes(design):
            yield f"The design gave each participant {planned}."
    else:
        under = f", given under {version}" if rubric["followed"] else ""
        yield f"The labels were imported as “{gold.source_name}”{under}."
    if facts["note"]:
        yield facts["note"] + ("" if facts["note"].endswith((".", "!", "?", ".”", ".)")) else ".")
    if gold.simulated:
        raters = count(figures["n_raters"], "rater")
        yield f"Of the {raters} whose labels count, {_were(facts['n_simulated'])} simulated."


def _exclusions(facts: Figures) -> Iterator[str]:
    figures, exclusions = facts["agreement"], facts["exclusions"]
    if exclusions:
        reasons = "; ".join(
            f"{each['reason'].rstrip('.') or 'no reason recorded'}: {each['n_raters']:,}"
            for each in exclusions
        )
        raters = count(sum(each["n_raters"] for each in exclusions), "rater")
        yield (
            f"We excluded {raters} ({reasons})."
            if len(exclusions) <= 5
            else f"We excluded {raters}."
        )
    else:
        yield "No rater was excluded."
    yield (
        f"That left {count(figures['n_labels'], 'label')} by {count(figures['n_raters'], 'rater')}"
        f" on {count(figures['n_items'], 'item')}, {votes_an_item(facts)} an item."
    )


def _agreement(gold: GoldSet) -> str:
    coefficients = gold.datasheet["agreement"]["coefficients"]
    subject = f"Agreement on “{gold.outcome.label}”"
    if (alpha := coefficients["krippendorff_alpha"])["value"] is None:
        return f"{subject} is undefined. {alpha['reason']}"
    parts = []
    for estimate in (alpha, coefficients["gwet_ac1"]):
        if estimate["value"] is not None:
            parts.append(f"{estimate['name']} = {number(estimate['value'], 2)}")
        if estimate["low"] is not None:
            parts[-1] += f" (95% interval {span(estimate['low'], estimate['high'], 2)})"
    percent = number(coefficients["percent"]["value"], percent=True)
    return f"{subject} was {' and '.join(parts)}, with {percent} of pairs of labels alike."


def _method(gold: GoldSet) -> str:
    if gold.method == GoldSet.Method.MAJORITY:
        return "Each item took its single most frequent label."
    sentence = "Each item took its most probable label under the model of Dawid and Skene (1979)."
    sentence += f" That overruled the majority on {count(gold.datasheet['n_overruled'], 'item')}."
    if rest := sum(gold.counts.values()) - gold.counts.get(ESTIMATED, 0):
        settled = gold.counts.get(MAJORITY, 0)
        sentence += f" The model favoured no label on {count(rest, 'item')}, which went to the vote"
        sentence += f"; {settled:,} had a majority." if settled else "."
    return f"{sentence} {gold.datasheet['caveat']}".strip()


def _shares(gold: GoldSet) -> str:
    shares = [
        f"{number(n / gold.n_labelled, percent=True)} “{gold.outcome.labels[value]}”"
        for value, n in gold.datasheet["distribution"]
        if n
    ]
    return f": {listed(shares)}" if 0 < len(shares) <= 10 else ""


def _were(n: int) -> str:
    return f"{n:,} {'was' if n == 1 else 'were'}"
