"""The study file: what a study is made from, in the browser and on the command line alike."""

import unicodedata
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
)

from criteria.parts import lower_case
from criteria.yamltree import NOT_TEXT

MAX_ARMS = 20
DEFAULT_WARNING = (
    "The texts in this study were written by other people, and some may be offensive or "
    "upsetting. You can skip any of them, and stop at any time."
)
DEFAULT_CONSENT = """\
You will read short texts and answer questions about them, for research.

- Taking part is voluntary. You can take a break or stop at any time.
- Your answers, and the time that each one took, are stored under a pseudonym. They may be \
published in that form.
- A cookie keeps your place. Your name and your IP address are not stored with your answers."""
DEFAULT_SUPPORT = (
    "If something that you read here has upset you, it can help to talk to someone. "
    "<https://findahelpline.com> lists free helplines by country."
)
DEFAULT_CLOSING = "Thank you for taking part."


def _as_text(value: Any) -> Any:
    """YAML reads `2024` as a number, where the user means a name or a cell's text."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def clean_name(text: str) -> str:
    """Emoji and Persian need their joiners. A no-break space becomes one that can be typed."""
    name = "".join(" " if unicodedata.category(c) == "Zs" else c for c in text)
    if not name.replace("\u200c", "").replace("\u200d", "").isprintable():
        raise ValueError("A name must be one line of printable text.")
    return name


def _plain_lines(text: Any) -> Any:
    """Browsers send CRLF, and text pasted from Word has line breaks that YAML can't hold."""
    if not isinstance(text, str):
        return text
    return NOT_TEXT.sub("", "\n".join(text.splitlines())).strip()


Prose = Annotated[str, BeforeValidator(_plain_lines)]
Cell = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=100),
    BeforeValidator(_as_text),
    AfterValidator(clean_name),
]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ItemsSpec(Strict):
    file: Cell
    fields: dict[Cell, Cell] = {}  # "" leaves an optional field out
    id: Cell | None = None  # "" numbers the rows, even where a column is named id
    task: Cell | None = None
    sample: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**63)
    encoding: Cell | None = None
    sheet: Cell | None = None
    origin: Prose | None = Field(default=None, max_length=20_000)  # how the file was made
    selection: Prose | None = Field(default=None, max_length=20_000)  # if no random sample


class ImportedLabels(Strict):
    name: Name
    column: Cell
    outcome: Cell
    map: dict[Cell, Cell] = {}


class ImportSpec(Strict):
    items: ItemsSpec
    imported_labels: list[ImportedLabels] = Field(default=[], max_length=100)


class ArmSpec(Strict):
    name: Name
    rubric: Cell


class Settings(Strict):
    """Each is a column of `Study`. The settings page is built from their types and descriptions."""

    name: Name = Field(description="Annotators don't see it.")
    labels_per_item: int = Field(
        default=3, ge=1, le=1000, description="In each arm. Once opened, it can only go up."
    )
    tasks_per_participant: int | None = Field(
        default=None, ge=1, le=1_000_000, description="Leave it empty for no limit."
    )
    attention_checks: int = Field(
        default=0, ge=0, le=50, description="Instructed answers, for each participant."
    )
    repeats: int = Field(
        default=0, ge=0, le=50, description="Tasks that each participant sees again."
    )
    practice: int = Field(
        default=0, ge=0, le=50, description="The rubric's examples, with feedback."
    )
    minutes_per_task: int = Field(
        default=30, ge=1, le=7 * 24 * 60, description="After that, it returns to the pool."
    )
    recruitment: Annotated[Literal["link", "team", "prolific"], BeforeValidator(lower_case)] = (
        Field(
            default="link",
            description="With team, only signed-in members of the study's team can label. Prolific "
            "adds a tab for its link, codes and pay.",
        )
    )
    content_warning: Prose = Field(
        default=DEFAULT_WARNING, max_length=10_000, description="Shown first. It may be empty."
    )
    consent: Prose = Field(
        default=DEFAULT_CONSENT,
        min_length=1,
        max_length=100_000,
        description="People agree to this before they see any item.",
    )
    closing: Prose = Field(
        default=DEFAULT_CLOSING, min_length=1, max_length=10_000, description="The last page."
    )


class Comprehension(Strict):
    question: Cell = Field(min_length=1, max_length=2000)
    right: Name
    wrong: list[Name] = Field(min_length=1, max_length=10)
    arm: Name | None = None


class KnownAnswer(Strict):
    fields: dict[Cell, Cell]
    expect: dict[Cell, Cell] = Field(min_length=1)


class ExclusionRules(Strict):
    failed_checks: int | None = Field(
        default=None, ge=1, le=50, description="This many or more. It ends their work at once."
    )
    wrong_known_answers: int | None = Field(
        default=None, ge=1, le=200, description="This many or more."
    )
    changed_repeats: int | None = Field(
        default=None, ge=1, le=5000, description="Repeated items with another main outcome."
    )
    seconds_per_item_under: float | None = Field(
        default=None, ge=0.1, le=3600, description="Their median, the same in every arm."
    )
    one_answer_on_items: int | None = Field(
        default=None, ge=5, le=1_000_000, description="One answer throughout, on at least so many."
    )


class Quality(Strict):
    """Fixed once the study opens, so that everyone is judged alike."""

    comprehension: list[Comprehension] = Field(default=[], max_length=20)
    known_answers: list[KnownAnswer] = Field(default=[], max_length=200)
    known_per_participant: int | None = Field(
        default=None, ge=1, le=200, description="Leave it empty for all of them."
    )
    exclude_when: ExclusionRules = ExclusionRules()


class Care(Strict):
    break_after_minutes: int | None = Field(
        default=None, ge=1, le=24 * 60, description="Of work. Leave it empty for no breaks."
    )
    break_minutes: int = Field(default=2, ge=1, le=24 * 60, description="How long a break lasts.")
    most_minutes: int | None = Field(
        default=None, ge=1, le=100_000, description="After so much work, they have finished."
    )
    blur: bool = Field(default=False, title="Blur each text until it is revealed")
    feedback: bool = Field(default=True, title="Offer a feedback box")
    support: Prose = Field(
        default=DEFAULT_SUPPORT,
        max_length=10_000,
        description="Shown at breaks and at the end, in a study with a content warning.",
    )


class Safeguards(Strict):
    """Each is a JSON column of `Study`."""

    quality: Quality = Quality()
    care: Care = Care()


class StudyFile(Settings, ImportSpec, Safeguards):
    format: Literal[1] = 1
    arms: list[ArmSpec] = Field(min_length=1, max_length=MAX_ARMS)
