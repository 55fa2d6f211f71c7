"""A report's tables and plots as files."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from reports.charts import Plot
from reports.document import Document
from reports.formats import TABLE_FORMATS
from reports.table import Table
from tabular.write import FORMATS

MEDIA_TYPES = {
    "md": "text/markdown; charset=utf-8",
    "tex": "application/x-tex",
    "csv": FORMATS["csv"],
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "zip": "application/zip",
}


def formats_of(exhibit: Table | Plot) -> list[str]:
    return list(TABLE_FORMATS) if isinstance(exhibit, Table) else ["svg", "pdf"]


def file_of(exhibit: Table | Plot, format: str) -> bytes:
    if isinstance(exhibit, Table):
        return TABLE_FORMATS[format](exhibit)
    from reports.charts.rendering import render

    return render(exhibit, format)


def files_of(document: Document) -> Iterator[tuple[str, bytes]]:
    for name, exhibit in document.exhibits.items():
        for format in formats_of(exhibit):
            yield f"{name}.{format}", file_of(exhibit, format)


def zipped(document: Document) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files_of(document):
            archive.writestr(name, content)
    return file.getvalue()


def save_files(document: Document, folder: Path) -> int:
    """No file is replaced until all are written. Returns their number."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".writing-") as drafts:
        for name, content in files_of(document):
            Path(drafts, name).write_bytes(content)
        return len([each.replace(folder / each.name) for each in sorted(Path(drafts).iterdir())])
