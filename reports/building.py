"""Computing a report."""

from django.utils.module_loading import import_string

from reports.ask import Ask
from reports.document import Document
from reports.wording import SIMULATED
from tabular.errors import InputError


def build(ask: Ask) -> Document:
    """A choice or a label that can't be used gives a document with `error`, and its controls."""
    try:
        document: Document = import_string(ask.page.build)(ask)
    except InputError as error:
        return Document([], controls=ask.controls, error=str(error))
    document.controls = ask.controls
    document.simulated = any(
        rater.simulated and not rater.excluded
        for source, _ in ask.read
        if source.study.is_demo
        for rater in source.raters.values()
    )
    for exhibit in document.exhibits.values():
        if document.simulated and not exhibit.simulated:
            exhibit.marks.append(SIMULATED)
    return document
