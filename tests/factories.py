"""Studies are built as users build them: from a study file and a file of items."""

import json
import tempfile
from pathlib import Path

import factory

from accounts.models import User
from annotation.loading import load_study
from annotation.models import Study
from annotation.studies import open_study


class UserFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = User

    username = factory.Sequence(lambda n: f"researcher-{n}")


def texts(count):
    return [{"id": f"t{n}", "text": f"Text number {n}."} for n in range(count)]


def threads(count, replies=4):
    return [
        {
            "id": f"c{n}",
            "topic": f"Topic {n}",
            "comment": f"Comment {n}.",
            "replies": [{"id": f"c{n}r{k}", "reply": f"Reply {k} to {n}."} for k in range(replies)],
        }
        for n in range(count)
    ]


class StudyFactory(factory.django.DjangoModelFactory):
    """Takes any key of a study file, and:

    rows: the items, as dicts
    rubrics: an arm's name to a built-in's name, or to a rubric's YAML
    """

    class Meta:
        model = Study

    name = factory.Sequence(lambda n: f"study-{n}")
    owner = factory.SubFactory(UserFactory)
    rows = factory.LazyFunction(lambda: texts(5))
    rubrics = factory.LazyFunction(lambda: {"plain": "toxicity-plain"})
    items = factory.LazyFunction(dict)
    opened = True
    is_demo = False

    @classmethod
    def _create(cls, model_class, *, owner, rows, rubrics, items, opened, is_demo, **settings):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "items.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
            arms = []
            for number, (arm, rubric) in enumerate(rubrics.items()):
                if "\n" in rubric:
                    (folder / f"{number}.yaml").write_text(rubric)
                    rubric = f"{number}.yaml"
                arms.append({"name": arm, "rubric": rubric})
            spec = {"items": {"file": "items.jsonl", **items}, "arms": arms, **settings}
            (folder / "study.yaml").write_text(json.dumps(spec, ensure_ascii=False))
            study = load_study(folder / "study.yaml", owner, is_demo=is_demo)
        if opened:
            open_study(study)
        study.owner = owner
        return study
