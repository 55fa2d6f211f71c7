"""ZIP files with a manifest, which study archives and backups both are."""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import IO, Any, ClassVar, Self, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from tabular.errors import InputError

MANIFEST = "manifest.json"
MANIFEST_BYTES = 2**20
RELEASE = version("rubricate")

# The format's name, what people call it, and the command that reads it.
KINDS = {
    "rubricate-study": ("study archive", "rubricate archive import"),
    "rubricate-backup": ("backup", "rubricate restore"),
}
_ZIP_FAULTS = (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


class Damaged(InputError):
    def __init__(self, how: str) -> None:
        super().__init__(f"The file is damaged: {how}")


class TooNew(InputError):
    def __init__(self, release: object, what: str) -> None:
        super().__init__(
            f"The file was made by a newer Rubricate ({release!s:.40}) and has {what:.100}, which"
            f" this one ({RELEASE}) does not know. Upgrade this installation first."
        )


class Manifest(BaseModel):
    FORMAT: ClassVar[str]
    VERSION: ClassVar[int]

    format: str
    version: int = Field(ge=1)
    release: str = Field(max_length=40)
    made_at: AwareDatetime

    @classmethod
    def of(cls, **content: Any) -> Self:
        head = {"format": cls.FORMAT, "version": cls.VERSION, "release": RELEASE}
        return cls.model_validate(head | {"made_at": datetime.now(UTC)} | content)


M = TypeVar("M", bound=Manifest)


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read it, and it takes the place of `path` once it is whole on disk."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    number, draft = tempfile.mkstemp(dir=path.parent, prefix=".rubricate-", suffix=".part")
    try:
        with os.fdopen(number, "wb") as file:
            yield file
            file.flush()
            os.fsync(number)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def writer(file: IO[bytes]) -> ZipFile:
    return ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False)


def add_manifest(bundle: ZipFile, manifest: Manifest) -> None:
    bundle.writestr(MANIFEST, manifest.model_dump_json(indent=2))


def add_folder(bundle: ZipFile, folder: Path, name: str) -> None:
    """Unpacked, as weights hardly shrink."""
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            bundle.write(path, f"{name}/{path.relative_to(folder).as_posix()}", ZIP_STORED)


@contextmanager
def opened(path: Path, kind: type[M]) -> Iterator[tuple[ZipFile, M]]:
    """Reads the manifest and the list of members alone, so it is quick at any size."""
    with path.open("rb") as file:
        begins_well = file.read(4) == b"PK\x03\x04"
        try:
            bundle = ZipFile(file)
        except (*_ZIP_FAULTS, ValueError, OSError) as error:
            if begins_well:
                raise Damaged("its end is missing or unreadable. Copy it again.") from error
            raise _foreign(kind) from error
        try:
            with bundle:
                yield bundle, _manifest(bundle, kind)
        except _ZIP_FAULTS as error:
            raise Damaged("it is no longer as it was written. Copy it again.") from error


def verify(bundle: ZipFile) -> None:
    """Read every member against its checksum."""
    if bundle.testzip() is not None:
        raise BadZipFile


def unpacked_size(bundle: ZipFile) -> int:
    """No member is ever read past the size that is listed for it."""
    return sum(member.file_size for member in bundle.infolist())


def check_room(bundle: ZipFile, folder: Path) -> None:
    if (needed := unpacked_size(bundle)) > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"It unpacks to {needed / 2**30:,.1f} GiB, and the disk has {free / 2**30:,.1f} GiB"
            " free. Make room first."
        )


def unpack(bundle: ZipFile, name: str, target: Path) -> None:
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    target.touch(mode=0o600, exist_ok=False)
    with bundle.open(name) as source, target.open("wb") as file:
        shutil.copyfileobj(source, file, 2**20)
        file.flush()
        os.fsync(file.fileno())


def files_in(bundle: ZipFile, folder: str) -> list[PurePosixPath]:
    """The members under a folder, relative to it. None of them leads out of it."""
    names = (name for name in bundle.namelist() if name.startswith(f"{folder}/"))
    return [PurePosixPath(name).relative_to(folder) for name in names if not name.endswith("/")]


def _manifest(bundle: ZipFile, kind: type[M]) -> M:
    names = bundle.namelist()
    if MANIFEST not in names or bundle.getinfo(MANIFEST).file_size > MANIFEST_BYTES:
        raise _foreign(kind)
    for member in bundle.infolist():
        parts = member.filename.removesuffix("/").split("/")
        if {"", ".", ".."} & set(parts) or set("\\:") & set(member.filename):
            raise Damaged(f"it holds a file named {member.filename!r:.100}.")
        if member.flag_bits & 1 or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise Damaged("it is encrypted, or packed by another method than deflate.")
        if member.header_offset < 0:
            raise BadZipFile
    if len(set(names)) < len(names):
        raise Damaged("two of its files have the same name.")
    try:
        content = json.loads(bundle.read(MANIFEST))
        found, command = KINDS[content["format"]]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise _foreign(kind) from error
    if content["format"] != kind.FORMAT:
        raise InputError(f"This is a {found}, not a {KINDS[kind.FORMAT][0]}. Use `{command}`.")
    if isinstance(number := content.get("version"), int) and number > kind.VERSION:
        raise TooNew(content.get("release"), f"version {number} of the format")
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        raise Damaged(f"in its manifest, {first_fault(error)}") from error


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))[:100]
    return f"{place}: {fault['msg']}." if place else f"{fault['msg']}."


def _foreign(kind: type[Manifest]) -> InputError:
    return InputError(f"This is not a {KINDS[kind.FORMAT][0]} of Rubricate.")
