"""Computing a report."""

from collections.abc import Callable

from django.utils.module_loading import import_string

from annotation.models import Study
from reports.ask import Ask
from reports.document import Document
from reports.pages import PAGES
from reports.sources import peers_among
from reports.wording import SELECTED, SIMULATED, selection
from tabular.errors import InputError, did_you_mean


def build(ask: Ask) -> Document:
    """A choice or a label that can't be used gives a document with `error`, and its controls."""
    try:
        document: Document = import_string(ask.page.build)(ask)
    except InputError as error:
        return Document([], controls=ask.controls, error=str(error))
    document.controls = ask.controls
    document.simulated |= any(
        rater.simulated and not rater.excluded
        for source, _ in ask.read
        if source.study.is_demo
        for rater in source.raters.values()
    )
    if document.simulated:
        document.mark(SIMULATED)
    if ask.study.dataset and ask.study.dataset.selection:
        document.data["selection"] = selection(ask.study.dataset.selection)
        document.mark(SELECTED)
    return document


def report_on(
    study: Study, page: str, query: dict[str, list[str]], progress: Callable[[int, int], None]
) -> Document:
    """With an operator's rights. Any choice that can't be met is an error."""
    listed = {slug: each for slug, each in PAGES.items() if each.listed}
    if page not in listed:
        raise InputError(f"There is no report “{page}”. {did_you_mean(page, listed)}")
    peers = peers_among(Study.objects.live(), study) if listed[page].peers else []
    document = build(Ask(study, listed[page], query, peers, strict=True, progress=progress))
    if document.error:
        raise InputError(document.error)
    offered = [control.name for control in document.controls]
    if offered and (unused := [name for name in query if name not in offered]):
        hint = did_you_mean(unused[0], offered)
        raise InputError(f"This report has no choice “{unused[0]}”. {hint}")
    return document
