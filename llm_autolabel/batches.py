"""Labelling through the Batch API. A step that needs earlier answers goes in a later batch."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import groupby, islice
from typing import Any

import openai
from django.utils import timezone

from jobs.models import NotYet
from llm_autolabel.ledger import Ledger
from llm_autolabel.models import Batch, Call, Cause, Run
from llm_autolabel.replies import Reply
from llm_autolabel.server import Server
from llm_autolabel.units import CHUNK, Unit, unfinished, units_at
from tabular.errors import InputError

MAX_REQUESTS, MAX_BYTES = 5000, 100_000_000  # in one file; the API takes 50,000 and 200 MB
ENDED = ("completed", "failed", "expired", "cancelled")
FINAL = ("store", "pause")  # asking again would not help
NOT_RUN = ("batch_expired", "batch_cancelled")
SOONEST, LATEST = timedelta(seconds=1), timedelta(minutes=1)
PATIENCE = timedelta(hours=26)


class Batcher:
    def __init__(self, ledger: Ledger, server: Server) -> None:
        self.ledger, self.server, self.client = ledger, server, server.client
        self.run, self.script = ledger.run, ledger.script

    def step(self) -> bool:
        """Look after one batch, or fill one. Returns whether the job is over."""
        run = self.run
        if run.state == Run.State.PAUSED:
            return True  # its batches go on, and are collected when it resumes
        if batch := run.batches.filter(check_at__lte=timezone.now()).order_by("check_at").first():
            self._attend(batch)
        elif run.state != Run.State.RUNNING or not self._fill():
            if not run.batches.exists():
                return True
            raise NotYet
        return False

    def _fill(self) -> bool:
        """Queue the next calls under a new batch. Returns whether anything was done."""
        run, ledger = self.run, self.ledger
        queued = Call.objects.filter(batch__run=run).count()
        room = min(MAX_REQUESTS, max(1, run.connection.batch_limit) - queued)
        units = unfinished(self.script, ledger.lane["cursor"])
        batch, count, size, full = None, 0, 0, False
        while not full and count < room and size < MAX_BYTES:
            most = max(1, min(CHUNK, (room - count) // len(self.script.steps)))
            if not (chunk := list(islice(units, most))):
                break
            asked, allowed = self._uncached(chunk), []
            count += len(ledger.calls)
            with ledger.entry():
                for call in asked:
                    if full := not ledger.reserve(call):
                        break
                    call.batch = batch = batch or Batch.objects.create(run=run)
                    allowed.append(call)
                Call.objects.bulk_create(allowed)
                ledger.lane["cursor"] = chunk[0].item.pk
            count += len(allowed)
            size += sum(self.script.sizes[call.step] + 4 * len(call.prompt) for call in allowed)
        return count > 0

    def _uncached(self, units: list[Unit]) -> list[Call]:
        """Take the units as far as the cache goes, and return the calls that they then need."""
        needed: list[Call] = []
        while asked := [(unit, unit.call_for(step)) for unit in units for step in unit.wanted()]:
            self.ledger.reuse(asked)
            needed += [call for _, call in asked if not call.reused]
            stuck = {unit for unit, call in asked if not call.reused}
            for unit in units:
                if not unit.wanted():
                    self.ledger.finish(unit)
            units = [unit for unit in units if unit not in stuck and unit.wanted()]
        return needed

    def _attend(self, batch: Batch) -> None:
        age = timezone.now() - batch.created_at
        batch.check_at = timezone.now() + min(max(age / 4, SOONEST), LATEST)
        batch.save(update_fields=["check_at"])
        try:
            if not batch.remote_id and not self._submit(batch):
                self._close(batch)
                return
            remote = self.client.batches.retrieve(batch.remote_id)
            if remote.status in ENDED:
                self._collect(batch, remote)
            elif self.run.state == Run.State.CANCELLED and remote.status != "cancelling":
                self.client.batches.cancel(batch.remote_id)
        except openai.APIError as error:
            reply = self.server.explain(error)
            if reply.then in FINAL or age > PATIENCE:
                raise InputError(f"The Batch API failed. {reply.message}") from None

    def _submit(self, batch: Batch) -> bool:
        """Each stage is noted before the next, so that a kill never makes two batches of one."""
        if batch.file_id:
            for remote in self.client.batches.list(limit=100):  # the newest come first
                if remote.input_file_id == batch.file_id:
                    batch.remote_id = remote.id
                if batch.remote_id or remote.created_at < batch.created_at.timestamp() - 3600:
                    break
        if not batch.remote_id:
            if self.run.state == Run.State.CANCELLED:
                return False
            self._create(batch)
        batch.save()
        return True

    def _create(self, batch: Batch) -> None:
        try:
            batch.file_id = batch.file_id or self._upload(batch)
            with self.ledger.entry():
                batch.save()
            batch.remote_id = self.client.batches.create(
                input_file_id=batch.file_id,
                endpoint="/v1/chat/completions",
                completion_window="24h",
            ).id
        except openai.APIStatusError as error:
            if self.server.explain(error).then in FINAL:
                self._close(batch)  # it was refused, so the run is free to go on without batches
            raise

    def _upload(self, batch: Batch) -> str:
        with tempfile.TemporaryFile() as file:
            for call in batch.calls.iterator(CHUNK):
                line = {"custom_id": str(call.pk), "method": "POST", "url": "/v1/chat/completions"}
                text = json.dumps(line | {"body": self.script.body(call)}, ensure_ascii=False)
                file.write(text.encode() + b"\n")
            file.seek(0)
            return self.client.files.create(file=("requests.jsonl", file), purpose="batch").id

    def _collect(self, batch: Batch, remote: Any) -> None:
        """An expired or cancelled batch keeps the results that it finished."""
        replies: dict[str, Reply | None] = {}
        for file_id in filter(None, [remote.output_file_id, remote.error_file_id]):
            replies.update(self._results(file_id))
        places = batch.calls.order_by("item", "repeat").values_list("item", "repeat").distinct()
        places_left, stop = iter(list(places)), ""
        while chunk := list(islice(places_left, CHUNK // 2)):
            stop = self._store(batch, chunk, replies) or stop
        if remote.status == "failed":
            errors = remote.errors.data if remote.errors and remote.errors.data else []
            said = json.dumps({"error": {"message": errors[0].message if errors else ""}})
            stop = f"The batch failed. {self.server.read(400, said).message}"
        elif remote.status != "completed" and self.run.state == Run.State.RUNNING:
            stop = stop or f"A batch was {remote.status} unfinished. Resume to send the rest again."
        self.ledger.stop = stop
        self._close(batch)
        for file_id in filter(None, [batch.file_id, remote.output_file_id, remote.error_file_id]):
            with suppress(openai.APIError):  # they hold the study's texts
                self.client.files.delete(file_id)

    def _results(self, file_id: str) -> Iterator[tuple[str, Reply | None]]:
        """By custom_id. None stands for a request that was never run."""
        for line in self.client.files.content(file_id).content.splitlines():
            if line.strip():
                result = json.loads(line)
                response, error = result.get("response"), result.get("error") or {}
                response = response or {"status_code": 500, "body": {"error": error}}
                reply = self.server.read(response["status_code"], json.dumps(response["body"]))
                yield result["custom_id"], None if error.get("code") in NOT_RUN else reply

    def _store(self, batch: Batch, places: list[tuple[int, int]], replies: dict[str, Any]) -> str:
        """Replace these units' awaited calls by their results. Returns a reason to pause."""
        ledger, stop = self.ledger, ""
        units = {(u.item.pk, u.repeat): u for u in units_at(self.script, places)}
        awaited = batch.calls.filter(item__in={item for item, _ in places})
        calls = [
            c for c in awaited.order_by("item", "repeat", "pk") if (c.item_id, c.repeat) in units
        ]
        ids, released = [call.pk for call in calls], sum(map(self.script.ceiling, calls))
        for place, own in groupby(calls, lambda call: (call.item_id, call.repeat)):
            unit = units[place]
            for call in own:
                if (reply := replies.get(str(call.pk))) is None:
                    continue
                ledger.charge(call, reply)
                if reply.then == "pause":
                    stop = reply.message
                    continue
                reply.cause = reply.cause or (Cause.NO_REPLY if reply.then == "wait" else "")
                call.pk = call.batch = None
                ledger.record(unit, call, reply)
            if not unit.wanted():
                ledger.finish(unit)
        with ledger.entry():
            Call.objects.filter(pk__in=ids).delete()
            ledger.lane["reserved"] = max(0, ledger.lane["reserved"] - released)
            ledger.lane["cursor"] = min(ledger.lane["cursor"], places[0][0])
        return stop

    def _close(self, batch: Batch) -> None:
        with self.ledger.entry():
            batch.delete()
            if not self.run.batches.exists():
                self.ledger.lane["reserved"] = 0
