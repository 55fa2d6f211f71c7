from archive import transfers, unfinished
from jobs.models import Job
from jobs.registry import handler, periodic

periodic(transfers.discard_old_files)
periodic(unfinished.discard_abandoned)


@handler
def export_archive(job: Job) -> bool:
    transfers.run_export(job)
    return True


@handler
def import_archive(job: Job) -> bool:
    transfers.run_import(job)
    return True


@handler
def discard_import(job: Job) -> bool:
    unfinished.discard(job.subject)
    return True
