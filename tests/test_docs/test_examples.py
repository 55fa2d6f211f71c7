"""Every example file loads, and so does every whole rubric or study file that a page shows."""

import pytest
from ruamel.yaml import YAML

from annotation.loading import load_study
from annotation.studyfile import StudyFile
from criteria import builtin_names, parse_rubric
from tabular.read import read_table
from tests.factories import UserFactory
from tests.test_docs.manual import EXAMPLES, PAGES, blocks, text_of


def shown(key):
    found = [
        pytest.param(code, id=page.name)
        for page in PAGES
        for code in blocks(page, "yaml")
        if {"name", key} <= set(YAML(typ="safe").load(code))
    ]
    assert found
    return found


@pytest.mark.django_db
@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/*")), ids=lambda path: path.name)
def test_an_example_file_loads(path):
    if path.name.startswith("study"):
        assert load_study(path, UserFactory()).dataset.n_items
    elif path.name.startswith("rubric"):
        assert parse_rubric(text_of(path)).examples
    else:
        assert len(read_table(path))


@pytest.mark.parametrize("code", shown("questions"))
def test_a_rubric_on_a_page_loads(code):
    assert parse_rubric(code).questions


@pytest.mark.parametrize("code", shown("arms"))
def test_a_study_file_on_a_page_is_valid(code):
    known = {*builtin_names(), *(path.name for path in EXAMPLES.glob("*/rubric*"))}
    study = StudyFile.model_validate(YAML(typ="safe").load(code))
    assert {arm.rubric for arm in study.arms} <= known
