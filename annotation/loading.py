"""Making a study from a study file, and a study file from a study."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import walk_tree

from accounts.models import User
from annotation import rubrics, studies, uploads
from annotation.models import Dataset, RubricVersion, Study
from annotation.readiness import check_arms, check_ready, fields_of
from annotation.safeguards import safeguards_of, set_safeguards
from annotation.studyfile import StudyFile
from criteria import Rubric, builtin_names, parse_rubric, rubric_source, yamlfile
from criteria.files import MAX_BYTES
from tabular.errors import InputError, did_you_mean
from tabular.text import decode


def load_study(
    path: Path,
    owner: User,
    *,
    progress: Callable[[int, int], None] = lambda done, total: None,
    is_demo: bool = False,
) -> Study:
    """Create the study with its items, or nothing at all."""
    from annotation.importing import imported

    with path.open("rb") as file, _in_file(path.name):
        spec = yamlfile.load(_text(file), StudyFile)
    sources = [rubric_source(arm.rubric, path.parent) for arm in spec.arms]
    parsed = _check(spec, sources, owner)
    items = path.parent / os.path.expanduser(spec.items.file)  # noqa: PTH111 (Path's can raise)
    with imported(items, spec, parsed, progress) as dataset, transaction.atomic():
        study = _create(spec, sources, owner, dataset, is_demo=is_demo)
        check_ready(study)
    return study


def load_uploaded_study(
    study_file: "UploadedFile[bytes]", others: Sequence["UploadedFile[bytes]"], owner: User
) -> Study:
    """Create a draft, and start the import of its items.

    A path in the study file only ever picks one of the other uploads, by its last part.
    """
    files = {file.name or "": file for file in others}
    if len(files) < len(others):
        raise InputError("Two of the files have the same name. Rename one of them.")
    with _in_file(study_file.name):
        spec = yamlfile.load(_text(study_file), StudyFile)
    own = {arm.rubric for arm in spec.arms} - set(builtin_names())
    if len(own) > len({_last_part(path) for path in own}):
        raise InputError("Two arms' rubric files have the same name. Rename one of them.")
    sources = [_uploaded_source(arm.rubric, files) for arm in spec.arms]
    _check(spec, sources, owner)
    items = _pick(spec.items.file, files)
    uploads.check_size(items)
    study = _create(spec, sources, owner)
    uploads.start_import(uploads.receive(study, items), spec)
    return study


def dump_study(study: Study) -> str:
    settings = studies.settings_of(study).model_dump()
    imports = study.dataset.spec if study.dataset else {"items": {"file": "items.csv"}}
    arms = [
        {"name": arm.name, "rubric": rubric_reference(arm.rubric)}
        for arm in study.arms.select_related("rubric")
    ]
    content = {"name": study.name, **imports, "arms": arms}
    content["items"] = content["items"] | {"file": _last_part(content["items"]["file"])}
    if columns := content["items"].get("fields"):  # an arm may have gone since the import
        shown = fields_of(uploads.rubrics_of(study))
        content["items"]["fields"] = {name: columns[name] for name in shown if name in columns}
    settings |= safeguards_of(study).model_dump(exclude_defaults=True)
    walk_tree(settings)  # texts of several lines become blocks
    yaml = YAML()
    yaml.width = 2**20  # long lines stay whole
    yaml.dump(content | settings, text := io.StringIO())
    return text.getvalue()


def rubric_reference(version: RubricVersion) -> str:
    """A built-in's name, or the name of the file to keep beside the study file."""
    if version.name in builtin_names() and rubric_source(version.name) == version.source:
        return version.name
    return rubrics.file_name(version)


def _check(spec: StudyFile, sources: Sequence[str], owner: User) -> list[Rubric]:
    """Find what faults can be found before the items are read."""
    studies.check_name_is_free(owner, spec.name)
    parsed = []
    for arm, source in zip(spec.arms, sources, strict=True):
        with _in_file(arm.rubric):
            parsed.append(parse_rubric(source))
    check_arms([(arm.name, rubric) for arm, rubric in zip(spec.arms, parsed, strict=True)])
    return parsed


@transaction.atomic
def _create(
    spec: StudyFile,
    sources: Sequence[str],
    owner: User,
    dataset: Dataset | None = None,
    *,
    is_demo: bool = False,
) -> Study:
    arms = [
        (arm.name, rubrics.register(owner, source))
        for arm, source in zip(spec.arms, sources, strict=True)
    ]
    study = studies.create_study(owner, spec, arms, dataset, is_demo=is_demo)
    set_safeguards(study, spec)
    return study


def _uploaded_source(reference: str, files: dict[str, "UploadedFile[bytes]"]) -> str:
    if reference in builtin_names():
        return rubric_source(reference)
    file = _pick(reference, files, also=builtin_names())
    file.seek(0)  # two arms can share it
    with _in_file(file.name):
        return _text(file)


def _pick(
    path: str, files: dict[str, "UploadedFile[bytes]"], also: Sequence[str] = ()
) -> "UploadedFile[bytes]":
    if (name := _last_part(path)) not in files:
        hint = did_you_mean(name, [*files, *also]) if files or also else "Upload it too."
        raise InputError(f"The study file names “{name}”, which was not uploaded with it. {hint}")
    return files[name]


def _last_part(path: str) -> str:
    return PureWindowsPath(path).name  # which knows both kinds of slash


def _text(file: IO[Any]) -> str:
    if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError("It is too large to be a study file or a rubric.")
    return decode(data)


@contextmanager
def _in_file(name: str | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
