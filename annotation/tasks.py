import time
from collections.abc import Callable

from annotation import deleting, previewing, tallies, uploads
from annotation.ballots import ballot_in
from annotation.labelimport import importing as label_files
from jobs.models import Job
from jobs.registry import handler, periodic

periodic(deleting.discard_abandoned_datasets)
periodic(previewing.forget_previews)


@handler
def survey_upload(job: Job) -> bool:
    previewing.run_survey(job)
    return True


@handler
def import_items(job: Job) -> bool:
    uploads.run_import(job)
    return True


@handler
def import_labels(job: Job) -> bool:
    label_files.run_import(job)
    return True


@handler
def purge_study(job: Job) -> bool:
    return _for_a_second(lambda: deleting.purge_study(job.params["study"]))


@handler
def purge_dataset(job: Job) -> bool:
    return _for_a_second(lambda: deleting.purge_dataset(job.params["dataset"]))


@handler
def count_votes(job: Job) -> bool:
    tallies.recount(ballot_in(job.params))
    return True


def _for_a_second(batch: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + 1
    while not (finished := batch()) and time.monotonic() < deadline:
        pass
    return finished
