"""What a study's overview points out before it is too late."""

import pytest

from agreement.comparison import FEWEST_RATERS
from annotation import rubrics
from tests.factories import StudyFactory
from tests.test_setup.researcher import OWN_RUBRIC

TWO_ARMS = {"a": "toxicity-criteria", "b": "toxicity-plain"}


@pytest.mark.parametrize(
    ("settings", "warned"),
    [
        ({"rubrics": TWO_ARMS, "labels_per_item": FEWEST_RATERS - 1}, True),
        ({"rubrics": TWO_ARMS, "labels_per_item": FEWEST_RATERS}, False),
        ({"rubrics": TWO_ARMS, "labels_per_item": 2, "tasks_per_participant": 2}, False),
        ({"labels_per_item": 2}, False),
    ],
)
def test_a_draft_warns_of_a_comparison_with_too_few_annotators(ada, settings, warned):
    study = StudyFactory(owner=ada.user, opened=False, **settings)
    assert ("may give no verdict" in ada.visit(study).text) == warned


def test_a_revised_rubric_is_pointed_out_until_a_copy_runs_it(ada):
    study = StudyFactory(owner=ada.user, rubrics={"pilot": OWN_RUBRIC})
    assert "is newer" not in ada.visit(study).text
    newer = rubrics.register(ada.user, OWN_RUBRIC.replace("cold", "cool"))
    assert f"{newer} is newer. To run it, copy the study" in ada.visit(study).text
    assert f"{newer} is newer. To run it, choose it" in ada.press("Copy the study").text

    overview, arm = ada.path, newer.owner.rubrics.get(number=1).arms.latest("pk")
    ada.open(f"{overview}settings/")
    ada.press("Change the rubric of pilot", {f"arm{arm.pk}-rubric": str(newer)})
    assert "is newer" not in ada.open(overview).text
