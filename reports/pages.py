"""The reports, in the order of their navigation."""

from collections.abc import Callable
from dataclasses import dataclass

from annotation import roster
from annotation.models import Study


@dataclass(frozen=True)
class Page:
    """`build` names a function from an `Ask` to a `Document`. It is imported only when it runs,
    so NumPy stays out of a process that computes no report."""

    slug: str
    title: str
    build: str
    listed: bool = True
    # It may read the researcher's other studies of the same items.
    peers: bool = False
    # A study with fewer labels is computed within the request, and any other by a job.
    at_once_below: int = 50_000
    # What differs whenever the report may have changed.
    stamp: Callable[[Study], str] = Study.stamp
    # Whether a study's navigation has it.
    fits: Callable[[Study], bool] = lambda study: True
    # Names a function that says whether an `Ask` is quick, however many labels there are.
    prepared: str = ""
    # In the navigation, it stands over this page and those that follow.
    heading: str = ""


def stamp_with_people(study: Study) -> str:
    """People join and drop out without any label changing."""
    return ".".join([study.stamp(), *map(str, roster.head_count(study).values())])


def stamp_with_design(study: Study) -> str:
    """A plan starts from the study's targets and items."""
    design = (study.labels_per_item, study.tasks_per_participant, study.dataset_id)
    return ".".join([study.stamp(), *map(str, design), str(study.arms.count())])


PAGES = {
    page.slug: page
    for page in [
        Page("agreement", "Agreement", "reports.overview.build", heading="Annotators"),
        Page("confusion", "Confusion matrix", "reports.confusing.build", listed=False),
        Page(
            "compare",
            "With against without criteria",
            "reports.comparing.build",
            peers=True,
            stamp=stamp_with_people,
        ),
        Page("raters", "Raters", "reports.raters.build"),
        Page("exclusions", "Exclusions", "reports.exclusions.build", stamp=stamp_with_people),
        Page(
            "criteria",
            "Which criterion splits people",
            "reports.diagnosis.splitting.build",
            heading="Rubric",
        ),
        Page("contested", "Contested items", "reports.diagnosis.contested.build", listed=False),
        Page("what-if", "What if", "reports.diagnosis.whatif.build"),
        Page(
            "models", "Models and people", "llm_autolabel.verdicts.standing.build", heading="Models"
        ),
        Page("ranking", "Model ranking", "llm_autolabel.verdicts.ranking.build"),
        Page("model-errors", "A model's errors", "llm_autolabel.verdicts.errors.build", False),
        Page("alt-test", "Can a model stand in?", "llm_autolabel.verdicts.replacing.build"),
        Page("prevalence", "Prevalence", "llm_autolabel.verdicts.prevalence.build"),
        Page("disputed", "Disputed items", "llm_autolabel.verdicts.disputes.build"),
        Page(
            "power",
            "Before paying",
            "reports.diagnosis.planning.build",
            at_once_below=0,
            stamp=stamp_with_design,
            heading="Plan and publish",
        ),
        Page("paper", "For the paper", "reports.paper.build", peers=True, stamp=stamp_with_people),
    ]
}
