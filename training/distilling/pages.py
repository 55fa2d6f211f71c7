from reports.pages import PAGES, Page
from training.distilling.starting import finished, stamp


def register() -> None:
    PAGES["trained"] = Page(
        "trained",
        "Held-out figures",
        "training.distilling.report.build",
        prepared="training.estimators.pages.is_prepared",
        stamp=stamp,
        fits=lambda study: finished(study).exists(),
        heading="Trained classifiers",
    )
