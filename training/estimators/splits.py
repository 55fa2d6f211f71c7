"""Measuring each message's PONOS, and fixing which messages are held out."""

from collections.abc import Callable
from statistics import fmean

from annotation.models import Study
from llm_autolabel.requests import digest
from reception.items import hidden_cells
from reception.pages.choosing import Chosen
from reports.ask import Ask
from reports.pages import PAGES
from tabular.errors import InputError
from training.estimators import threads
from training.estimators.plans import Plan
from training.estimators.sides import Message, part
from training.models import Estimator, Split

POST_COLUMNS = ("post", "post_id", "link_id")


def split_for(estimator: Estimator, progress: Callable[[int, int], None]) -> Split:
    """The same labels, share and seed give the same row, so estimators meet in one table."""
    study, plan = estimator.study, Plan.of(estimator)
    ask = Ask(study, PAGES["ponos"], progress=progress)
    source = next((s for s in ask.sources if s.label_set.pk == estimator.labels_id), None)
    if source is None:
        raise InputError("The labels that were to give PONOS have been deleted.")
    chosen = Chosen(ask, source, plan.outcome)
    ponos = dict(chosen.reception.measured().drop_nulls("ponos")["task", "ponos"].iter_rows())
    prompts = {task: prompt for task, (prompt, _) in threads.read(study, ponos).items()}
    posts = _posts(study, prompts)
    messages = [Message(t, posts[t], ponos[t], prompts[t].message) for t in ponos if posts[t]]
    if ponos and not messages:
        raise InputError(
            "A split by post needs each message's post. Give the items a column “post”, as "
            "`rubricate threads` does, or a topic."
        )
    training, held_out = part(messages, plan.held_out, plan.split_seed)
    sides = {"training": [m[:3] for m in training], "held_out": [m[:3] for m in held_out]}
    counts = {
        **{name: len(side) for name, side in sides.items()},
        **{f"{name}_posts": len({row[1] for row in side}) for name, side in sides.items()},
        "unmeasured": study.n_tasks - len(ponos),
        "no_post": len(ponos) - len(messages),
        "copies": len(messages) - len(training) - len(held_out),
    }
    about = {"labels": source.name, "outcome": plan.outcome, "simulated": chosen.simulated}
    figures = {"counts": counts, "mean": fmean(m.ponos for m in training), "seed": plan.split_seed}
    return Split.objects.get_or_create(
        study=study,
        dataset_id=estimator.dataset_id,
        fingerprint=digest(about, sides),
        defaults={**about, **sides, **figures},
    )[0]


def _posts(study: Study, prompts: dict[int, threads.Prompt]) -> dict[int, str]:
    """Items with no column for it are told apart by their topic, which is the post's title."""
    assert study.dataset is not None
    for name in filter(study.dataset.hidden_columns.__contains__, POST_COLUMNS):
        frame = hidden_cells(study.dataset, [name])
        posts = dict(zip(frame["task"], frame["cells"].struct.field(name), strict=True))
        if any(posts.values()):
            return posts
    return {task: prompt.context and digest(prompt.context) for task, prompt in prompts.items()}
