"""The jobs: training an estimator and testing it, and estimating a typed message."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import Any

from django.db import transaction
from django.db.models import F

from jobs.models import Job
from llm_autolabel.models import Run
from llm_autolabel.reading import storable
from reception.studies import message_field
from tabular.errors import InputError
from training import extra, folders
from training.estimators import instruments, threads
from training.estimators.plans import ROLES, Method, Plan
from training.estimators.splits import split_for
from training.estimators.threads import Example, Prompt
from training.models import Estimate, Estimator

MAX_REPLY = 2000  # characters that are kept
LOSSES_KEPT = 10


def fit(estimator: Estimator, job: Job) -> None:
    """Each stage keeps what it has finished, so a stopped job goes on from there."""
    work = Work(estimator, job)
    if estimator.split is None:
        work.begin("Reading the labels")
        work.change(split=split_for(estimator, job.progress))
    assert estimator.split is not None
    if not estimator.trained:
        work.change(facts=work.train(estimator.split.training), trained=True)
    tasks = [task for task, _, _ in estimator.split.held_out]
    rows = (Estimate(estimator=estimator, task=task) for task in tasks)
    Estimate.objects.bulk_create(rows, ignore_conflicts=True)
    held_out = estimator.estimates.filter(task__isnull=False).order_by("task")
    prompts = threads.read(estimator.study, tasks)
    work.estimate({each: prompts[each.task or 0][0] for each in held_out})
    if 2 * len(failed := held_out.filter(value=None)) > len(tasks):
        raise InputError(
            f"It gave no estimate for {len(failed)} of {len(tasks)} messages. {failed[0].failure}"
        )
    work.change(ready=True, stage="")


def answer(estimate: Estimate, job: Job) -> None:
    prompt = Prompt(estimate.fields or {}, message_field(estimate.estimator.study))
    Work(estimate.estimator, job).estimate({estimate: prompt})


class Work:
    """Nothing is stored unless this worker still holds the job. It is also the calls' purse."""

    def __init__(self, estimator: Estimator, job: Job) -> None:
        if estimator.dataset_id != estimator.study.dataset_id:
            raise InputError("The study's items have been replaced.")
        if estimator.method in ROLES:
            extra.require()
        self.estimator, self.job, self.plan = estimator, job, Plan.of(estimator)
        self.row, self.budget = Estimator.objects.filter(pk=estimator.pk), self.plan.budget
        self.method = import_module(f"training.estimators.{Method(estimator.method)}")

    def tick(self) -> None:
        self.job.progress(self.job.done, self.job.total)

    def begin(self, stage: str, total: int = 0) -> None:
        self.job.progress(0, total)
        self.row.filter(ready=False).update(stage=stage)

    @transaction.atomic
    def change(self, **values: Any) -> None:
        self.tick()
        for name, value in values.items():
            setattr(self.estimator, name, value)
        self.row.update(**values)

    @transaction.atomic
    def add(self, amount: float) -> float:
        self.row.update(spent=F("spent") + amount)
        return float(self.row.values_list("spent", flat=True).first() or 0)

    def train(self, side: Sequence[tuple[int, str, float]]) -> dict[str, Any]:
        if self.estimator.method == Method.LLM:
            return {}
        self.begin("Training")
        texts = threads.read(self.estimator.study, (task for task, _, _ in side))
        examples = [Example(*texts[task], post, ponos) for task, post, ponos in side]
        with self._memory(), folders.writing(self.estimator.folder, self.job) as draft:
            facts: dict[str, Any] = self.method.train(examples, self.plan, draft, self.job.progress)
        if losses := facts.pop("losses", None):
            n = max(1, len(losses) // LOSSES_KEPT)
            facts |= {"first_loss": sum(losses[:n]) / n, "last_loss": sum(losses[-n:]) / n}
        return facts

    def estimate(self, prompts: Mapping[Estimate, Prompt]) -> None:
        estimator, plan = self.estimator, self.plan
        if estimator.method != Method.LLM and not estimator.folder.is_dir():
            raise InputError("Its weights are not on this server. Train it again.")
        todo = [each for each in prompts if not each.finished and each.replies is None]
        asked = [prompts[each] for each in todo]
        with self._memory():
            if not estimator.writes_replies:
                values = self.method.estimate(asked, plan, estimator.folder)
                self._store("Estimating", todo, len(prompts), values, _take_value)
                return
            rater = instruments.rater_of(estimator.instrument)
            place = self if estimator.method == Method.LLM else estimator.folder
            written = self.method.write(asked, plan, place, self.tick)
            self._store("Writing replies", todo, len(prompts), written, _take_replies)
            todo = [each for each in prompts if not each.finished]
            field = threads.reply_field(estimator.study)
            pages = [
                [prompts[each].fields | {field: reply["text"]} for reply in each.replies or ()]
                for each in todo
            ]
            labels = (
                instruments.by_run(rater, plan.outcome, pages, self, self.tick)
                if isinstance(rater, Run)
                else instruments.by_classifier(rater, pages, self.tick)
            )
            self._store("Labelling replies", todo, len(prompts), labels, _take_labels)

    def _store(
        self,
        stage: str,
        todo: Sequence[Estimate],
        total: int,
        parts: Iterator[dict[int, Any]],
        take: Callable[[Estimate, Any], None],
    ) -> None:
        """`parts` loads its model only when it is first asked."""
        if not todo:
            return
        self.begin(stage, total)
        self.job.progress(total - len(todo), total)
        for part in parts:
            for at, result in part.items():
                take(todo[at], result)
            with transaction.atomic():
                self.job.progress(self.job.done + len(part), total)
                changed = [todo[at] for at in part]
                Estimate.objects.bulk_update(changed, ["value", "replies", "failure"], 200)

    def _memory(self) -> AbstractContextManager[None]:
        if self.estimator.method not in ROLES:
            return nullcontext()
        from training.pretrained import memory_explained

        return memory_explained()


def _take_value(estimate: Estimate, value: float) -> None:
    if value != value:
        raise InputError("The model gives no number. Train it again with a lower learning rate.")
    estimate.value = min(max(value, 0), 1)


def _take_replies(estimate: Estimate, written: Iterable[str] | str) -> None:
    if isinstance(written, str):
        estimate.failure = storable(written, MAX_REPLY)
        return
    texts = filter(None, (storable(text, MAX_REPLY).strip() for text in written))
    estimate.replies = [{"text": text, "sentiment": None} for text in texts]
    estimate.failure = "" if estimate.replies else "Every reply that it wrote is empty."


def _take_labels(estimate: Estimate, labels: Sequence[Any]) -> None:
    """As with real replies, one that has no label is left out, and is never neutral."""
    for reply, label in zip(estimate.replies or (), labels, strict=True):
        reply["sentiment"] = None if isinstance(label, Exception) else label
    if given := [label for label in labels if not isinstance(label, Exception)]:
        estimate.value = given.count(-1) / len(given)
    else:
        estimate.failure = f"The instrument labelled none of its replies. {labels[0]}"
