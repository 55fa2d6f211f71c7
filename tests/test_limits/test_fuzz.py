"""Whatever a rubric or a study file holds, reading it gives a result or an InputError."""

import json
import tempfile
from pathlib import Path

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.loading import dump_study, load_study
from annotation.studies import open_study, settings_of
from annotation.studyfile import Settings, StudyFile
from annotation.taskform import TaskForm
from criteria import builtin_names, parse_rubric, rubric_source, yamlfile
from criteria.yamltree import Tree
from tabular.errors import InputError
from tests.factories import UserFactory
from tests.test_criteria.test_files import ODD, PIECES, slots

ITEMS = "id,tweet,class,pair\n" + "".join(f"t{n},Text {n},{n % 3},{n // 2}\n" for n in range(6))
STUDY = """\
name: tweets
format: 1
items: {file: items.csv, fields: {text: tweet}, id: id, task: pair, sample: 2, seed: 1,
  encoding: utf-8, sheet: a, selection: All}
arms:
  - &arm {name: a, rubric: toxicity-plain}
  - {<<: *arm, name: b}
imported_labels:
  - {name: original, column: class, outcome: toxic, map: {0: 1, 1: 1, 2: 0}}
labels_per_item: 3
tasks_per_participant: 2
attention_checks: 1
repeats: 1
practice: 0
recruitment: link
consent: |
  Do you agree?

  "Yes" goes on.
quality:
  comprehension: [{question: Why?, right: So, wrong: [No], arm: a}]
  known_answers: [{fields: {text: Hi}, expect: {toxic: 0}}]
  known_per_participant: 1
  exclude_when: {failed_checks: 1, seconds_per_item_under: 1.5}
care: {break_after_minutes: 5, blur: true}
"""
RUBRICS = [rubric_source(name) for name in builtin_names()]
WORDS = [".", "..", "/", "~", "~nobody/a.csv", "a" * 300, "*", "^a$", " ", "\n", "a\x85b", "<<"]
WORDS += ["nan", "inf", "1e99", "-0", "rot13", "utf-16", "idna", "unicode_escape", "undefined"]
VALUES = st.recursive(
    st.sampled_from([*ODD, *WORDS]) | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)


@st.composite
def mistyped(draw, source):
    pieces = st.sampled_from([*PIECES, "*arm", "&arm ", "!!set ", "```\n"]) | st.text(max_size=3)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(source)))
        typed = "".join(draw(st.lists(pieces, max_size=4)))
        source = source[:start] + typed + source[start + draw(st.integers(0, 8)) :]
    return source


@st.composite
def misplaced(draw, source):
    """Valid YAML, with values and keys that are odd, missing, or from elsewhere in the file."""
    data = Tree(source).data
    own = st.sampled_from([json.dumps(outer[key]) for outer, key in slots(data)]).map(json.loads)
    for _ in range(draw(st.integers(1, 2))):
        places = list(slots(data))
        container, key = places[draw(st.integers(0, len(places) - 1))]
        change = draw(st.sampled_from(["value", "value", "value", "key", "remove"]))
        if change == "value":
            container[key] = draw(own | VALUES)
        elif change == "key" and isinstance(container, dict):
            container[str(draw(own | VALUES))] = container.pop(key)
        else:
            del container[key]
    return json.dumps(data)


def damaged(source):
    return mistyped(source) | misplaced(source)


def check_rubric(source):
    try:
        rubric = parse_rubric(source)
    except InputError as error:
        assert str(error).isprintable()  # noqa: PT017
        return
    form = TaskForm(rubric, [{field.name: "Some text" for field in rubric.fields}])
    assert len(form.blocks()) == 1
    assert all(rubric.rule_text(value) for value in rubric.derived)


def check_study(source):
    """Whether it was taken. One that is can be opened, and downloaded as it was."""
    with tempfile.TemporaryDirectory() as folder, transaction.atomic():
        Path(folder, "items.csv").write_text(ITEMS)
        (path := Path(folder, "study.yaml")).write_bytes(source.encode(errors="surrogatepass"))
        try:
            open_study(study := load_study(path, UserFactory()))
        except InputError as error:
            assert len(str(error).splitlines()) == 1  # noqa: PT017
            study = None
        else:
            again = yamlfile.load(dump_study(study), StudyFile)
            assert again.model_dump(include=set(Settings.model_fields)) == dict(settings_of(study))
        transaction.set_rollback(True)
    return study is not None


@settings(max_examples=40)
@given(st.sampled_from(RUBRICS).flatmap(damaged))
def test_rubrics(source):
    check_rubric(source)


@pytest.mark.django_db
@settings(max_examples=100)
@given(damaged(STUDY))
def test_study_files(source):
    check_study(source)


def test_the_undamaged_study_file_is_taken(db):
    assert check_study(STUDY)
