"""Making a study from a study file, and a study file from a study."""

import io
from collections.abc import Callable
from pathlib import Path

from django.db import transaction
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import walk_tree

from accounts.models import User
from annotation import rubrics, studies
from annotation.importing import imported
from annotation.models import RubricVersion, Study
from annotation.readiness import check_arms, check_ready
from annotation.safeguards import safeguards_of, set_safeguards
from annotation.studyfile import StudyFile
from criteria import builtin_names, parse_rubric, rubric_source, yamlfile
from tabular.errors import InputError
from tabular.text import decode


def load_study(
    path: Path,
    owner: User,
    *,
    progress: Callable[[int, int], None] = lambda done, total: None,
    is_demo: bool = False,
) -> Study:
    """Create the study with its items, or nothing at all."""
    try:
        spec = yamlfile.load(decode(path.read_bytes()), StudyFile)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    studies.check_name_is_free(owner, spec.name)
    sources = [_source(arm.rubric, path.parent) for arm in spec.arms]
    parsed = [parse_rubric(source) for source in sources]
    names = [arm.name for arm in spec.arms]
    check_arms(list(zip(names, parsed, strict=True)))
    items = path.parent / Path(spec.items.file).expanduser()
    with imported(items, spec, parsed, progress) as dataset, transaction.atomic():
        arms = [(name, rubrics.register(owner, s)) for name, s in zip(names, sources, strict=True)]
        study = studies.create_study(owner, spec, arms, dataset, is_demo=is_demo)
        set_safeguards(study, spec)
        check_ready(study)
    return study


def dump_study(study: Study) -> str:
    settings = studies.settings_of(study).model_dump()
    imports = study.dataset.spec if study.dataset else {"items": {"file": "items.csv"}}
    arms = [
        {"name": arm.name, "rubric": rubric_reference(arm.rubric)}
        for arm in study.arms.select_related("rubric")
    ]
    content = {"name": study.name, **imports, "arms": arms, **settings}
    content |= safeguards_of(study).model_dump(exclude_defaults=True)
    content["items"] = content["items"] | {"file": Path(content["items"]["file"]).name}
    walk_tree(content)  # texts of several lines become blocks
    YAML().dump(content, text := io.StringIO())
    return text.getvalue()


def rubric_reference(version: RubricVersion) -> str:
    """A built-in's name, or the name of the file to keep beside the study file."""
    if version.name in builtin_names() and rubric_source(version.name) == version.source:
        return version.name
    return f"{version.name}-v{version.number}.yaml"


def _source(reference: str, folder: Path) -> str:
    source = rubric_source(reference, folder)
    try:
        parse_rubric(source)
    except InputError as error:
        raise InputError(f"{reference}: {error}") from error
    return source
