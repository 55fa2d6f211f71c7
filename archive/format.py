"""The form of a study archive. docs/backups.md describes it, and says when the version goes up."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Q
from pydantic import NonNegativeInt

from annotation.models import Study
from archive import container

Row = dict[str, Any]
Progress = Callable[[int, int], None]

LINE_BYTES = 2**26
# What trained models are made of. A pickle, which runs code when it is loaded, is not.
MODEL_SUFFIXES = (".json", ".safetensors", ".txt", ".model", ".codes", ".jinja", ".md")


class Manifest(container.Manifest):
    FORMAT = "rubricate-study"
    VERSION = 1

    study: str
    tables: dict[str, NonNegativeInt]


@dataclass(frozen=True, eq=False)
class Table:
    """`columns` are the model's fields that travel. `left_out` has each of the others with the
    reason: they start from their default. `ids` are plain numbers that hold a primary key, and
    `digests` are secrets, of which only the SHA-256 travels."""

    name: str
    model: type[models.Model]
    belongs: Callable[[Study], Q]
    columns: str
    left_out: Mapping[str, str] = field(default_factory=dict)
    ids: Mapping[str, type[models.Model]] = field(default_factory=dict)
    digests: tuple[str, ...] = ()

    @property
    def member(self) -> str:
        return f"tables/{self.name}.jsonl"

    def folder_of(self, id: int) -> str:
        return f"models/{self.name}/{id}"

    def rows(self, study: Study) -> models.QuerySet[Any]:
        return self.model._base_manager.filter(self.belongs(study)).order_by("pk")

    @cached_property
    def fields(self) -> dict[str, "models.Field[Any, Any]"]:
        known = {each.name: each for each in self.model._meta.concrete_fields}
        return {name: known[name] for name in self.columns.split()}

    def references(self) -> Iterator[tuple[str, type[models.Model]]]:
        for name, each in self.fields.items():
            if isinstance(each, models.ForeignKey):
                yield name, each.related_model
        yield from self.ids.items()
