"""Imported labels keep their meaning while arms and rubrics change around them."""

import pytest

from annotation import rubrics, studies
from annotation.models import LabelSet
from tabular.errors import InputError
from tests.factories import StudyFactory
from tests.test_gold.helpers import MOODS, vote

pytestmark = pytest.mark.django_db


def with_a_column(**settings):
    return StudyFactory(
        rows=[{"text": "Hi", "old": "sad"}, {"text": "Ho", "old": "calm"}],
        rubrics={"a": MOODS},
        imported_labels=[{"name": "old", "column": "old", "outcome": "mood"}],
        **settings,
    )


def with_a_file():
    study = StudyFactory(rubrics={"a": MOODS})
    old = LabelSet.objects.create(kind="import", name="old", study=study, outcome="mood")
    return vote(study, [["sad"], ["calm"]], label_set=old, outcome="mood")


def test_a_draft_does_not_open_on_a_rubric_that_lost_an_imported_value():
    study = with_a_column(opened=False)
    rubrics.revise(study.arms.get().rubric, MOODS.replace("sad", "low"), study.owner)
    with pytest.raises(InputError, match="“old” have the value “sad”"):
        studies.open_study(study)
    rubrics.revise(study.arms.get().rubric, MOODS.replace("glad", "merry"), study.owner)
    studies.open_study(study)
    assert study.state == "open"


@pytest.mark.parametrize("make", [with_a_column, with_a_file])
@pytest.mark.parametrize(
    ("word", "other", "message"),
    [("sad", "low", "have the value “sad”"), ("mood,", "tone,", "give the outcome “mood”")],
)
def test_an_open_study_keeps_the_rubric_that_its_imports_need(make, word, other, message):
    study = make()
    revised = rubrics.register(study.owner, MOODS.replace(word, other))
    with pytest.raises(InputError, match=message):
        studies.change_rubric(study.arms.get(), revised)
    assert study.arms.get().rubric != revised
