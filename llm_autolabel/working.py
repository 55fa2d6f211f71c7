"""One step of a run's job, in a worker or in the command."""

import secrets
import time

from jobs import control
from jobs.models import Job, NotYet
from llm_autolabel import runs
from llm_autolabel.connections import key_for
from llm_autolabel.ledger import Ledger
from llm_autolabel.models import Connection, Run
from llm_autolabel.options import Options
from llm_autolabel.units import Script
from tabular.errors import InputError

PROCESS = secrets.token_hex(8)


def work(job: Job) -> bool:
    # The SDK loads only where a model is called.
    from llm_autolabel.batches import Batcher
    from llm_autolabel.pump import Pump
    from llm_autolabel.server import Server

    found = Run.objects.select_related("connection", "arm", "study", "dataset")
    if (run := found.filter(pk=job.params["run"]).first()) is None:
        return True
    ledger, process = Ledger(job, Script(run)), job.params.get("process")
    in_batches = ledger.script.options.batch
    if ledger.lane["reserved"] and not in_batches:  # a dead worker's calls may have been billed
        with ledger.entry():
            run.unconfirmed += ledger.lane["reserved"]
            ledger.lane["reserved"] = 0
    try:
        if process and process != PROCESS:
            raise InputError("The command that ran it was stopped.")
        if ledger.budget is not None and run.connection.prices is None:
            raise InputError("Its connection no longer has prices, so no budget can be kept.")
        server = Server(run.connection, key_for(run.connection, by_command=bool(process)))
        with server.client:
            if not in_batches:
                return Pump(ledger, server, yields=not process).step()
            while True:
                try:
                    if (over := Batcher(ledger, server).step()) or not process:
                        return over
                except NotYet:
                    if not process:
                        raise
                    time.sleep(1)
                run.refresh_from_db(fields=["state"])
    except InputError as error:
        runs.pause(run, str(error))
        return True


def run_here(run: Run, options: Options, connection: Connection, *, retry: bool) -> None:
    """Do what a run lacks in this process. If a worker has it, take over after that one's step."""
    while True:
        try:
            runs.resume(run, options, connection, retry=retry, process=PROCESS)
            break
        except runs.Busy:
            time.sleep(0.5)
    try:
        for job in runs.jobs_of(run):
            control.run_here(job.kind, job.subject, **job.params)
    except InputError as error:
        runs.pause(run, str(error))
    run.refresh_from_db()
