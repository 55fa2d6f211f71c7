"""A computed report: plain data that a page, a download and a command each render."""

import hashlib
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from reports.charts import Plot
from reports.table import Table


@dataclass
class Text:
    """`link` is the words and the address of a link that follows the text."""

    text: str
    style: Literal["lead", "heading", "plain", "help", "notice", "warn"] = "plain"
    link: tuple[str, str] | None = None
    kind: Literal["text"] = "text"


@dataclass
class Empty:
    """Says what will appear here, and when."""

    title: str
    text: str
    kind: Literal["empty"] = "empty"


@dataclass
class Custom:
    """A template of a report's own, for the page alone. It gets `block.context`, which is JSON."""

    template: str
    context: dict[str, Any]
    kind: Literal["custom"] = "custom"


Block = Annotated[Text | Empty | Table | Plot | Custom, Field(discriminator="kind")]


@dataclass
class Control:
    kind: Literal["one", "many", "number", "heading"]
    name: str
    label: str
    chosen: list[str]
    options: list[tuple[str, str]] = field(default_factory=list)

    @property
    def offers_a_choice(self) -> bool:
        return self.kind in ("number", "heading") or len(self.options) > 1


@dataclass
class Document:
    """`data` holds the unrounded figures, for JSON. `building.build` fills in the rest."""

    blocks: list[Block]
    data: dict[str, Any] = field(default_factory=dict)
    controls: list[Control] = field(default_factory=list)
    simulated: bool = False
    error: str = ""

    @property
    def exhibits(self) -> dict[str, Table | Plot]:
        return {block.name: block for block in self.blocks if isinstance(block, Table | Plot)}

    @property
    def offered(self) -> list[Control]:
        offered = (control for control in self.controls if control.offers_a_choice)
        return sorted(offered, key=lambda control: control.kind == "many")

    @property
    def controls_id(self) -> str:
        """While it stays the same, an update leaves the form as the reader has filled it."""
        return "controls-" + hashlib.sha256(repr(self.controls).encode()).hexdigest()[:12]

    def mark(self, caveat: str) -> None:
        """Put it on every table and plot, since each can leave the page alone."""
        for exhibit in self.exhibits.values():
            if caveat not in exhibit.marks:
                exhibit.marks.append(caveat)

    def as_json(self) -> str:
        return _adapter(Document).dump_json(self, fallback=lambda array: array.tolist()).decode()

    @staticmethod
    def from_json(text: str) -> "Document":
        document: Document = _adapter(Document).validate_json(text)
        return document


@dataclass
class _Unread:
    kind: Literal["text", "empty", "table", "custom"]


@dataclass
class _Plots:
    blocks: list[Annotated[Plot | _Unread, Field(discriminator="kind")]]


def plot_in(text: str, name: str) -> Plot | None:
    """From a document's JSON, without making its tables, which may have thousands of rows."""
    blocks = _adapter(_Plots).validate_json(text).blocks if text else []
    return next((each for each in blocks if isinstance(each, Plot) and each.name == name), None)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
