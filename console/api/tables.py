"""A table that comes with a request: as a file in a form, or as rows in JSON."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Self

from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile
from pydantic import BaseModel, Field, InstanceOf, WithJsonSchema, create_model, model_validator
from rest_framework.parsers import MultiPartParser

from annotation.models import LabelUpload, Upload
from annotation.studyfile import Strict
from console.api.errors import Conflict
from console.api.parsing import JsonParser
from jobs.models import Job
from tabular.cells import cell_text, json_text

PARSERS = [JsonParser, MultiPartParser]
CHECKED_AT_ONCE = 16 * 2**20  # bytes; the mistakes of a larger table are found by its job

File = Annotated[InstanceOf[UploadedFile], WithJsonSchema({"type": "string", "format": "binary"})]  # type: ignore[type-arg]
Rows = Annotated[list[dict[str, Any]], Field(min_length=1)]


class WithTable(Strict):
    file: File | None = None
    rows: Rows | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.file is None) == (self.rows is None):
            raise ValueError("Send either “rows” in JSON, or a “file” in a multipart form.")
        return self

    def choices(self) -> dict[str, Any]:
        return self.model_dump(exclude=set(WithTable.model_fields))

    def as_file(self, stem: str) -> "UploadedFile[bytes]":
        if self.file is not None:
            return self.file
        # As texts, so that the id 1.10 keeps its spelling.
        rows = ({key: cell_text(value) for key, value in row.items()} for row in self.rows or ())
        return SimpleUploadedFile(f"{stem}.json", json_text(list(rows)).encode())


def either_way(choices: type[BaseModel], name: str) -> dict[str, Any]:
    """The two kinds of request, for the schema."""
    return {
        "application/json": create_model(f"{name}Rows", __base__=choices, rows=Rows),
        "multipart/form-data": create_model(f"{name}File", __base__=choices, file=File),
    }


def try_out(file: "UploadedFile[bytes]", read: Callable[[Path], object]) -> None:
    """Find a table's mistakes before it displaces anything, as the pages' preview does."""
    if (file.size or 0) <= CHECKED_AT_ONCE:
        with TemporaryDirectory() as folder:
            Path(folder, "table").write_bytes(file.read())
            read(Path(folder, "table"))


def check_is_for(job: Job, upload: Upload | LabelUpload) -> Job:
    """Of two uploads at the same moment, one must not be told of the other's job."""
    if job.params["upload"] != upload.pk:
        raise Conflict("Another upload came at the same time. Send this one again.")
    return job
