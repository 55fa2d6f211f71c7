from jobs.models import ACTIVE, Job
from jobs.running import run_step


def run_jobs():
    """Do what a worker would, until no job is left."""
    while job := Job.objects.filter(state__in=ACTIVE, lease="").order_by("alive_at").first():
        run_step(job.pk)
