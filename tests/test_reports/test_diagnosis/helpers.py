from urllib.parse import parse_qs, urlsplit

from annotation.models import Label, Rater
from criteria import clean_answers, score
from tests.factories import StudyFactory, texts


def answer(study, by_rater, arm=None):
    """Store each rater's answers on the items in the file's order. None is no label."""
    arm = arm or study.arms.first()
    rubric, items = arm.rubric.parsed, list(study.items().order_by("row"))
    for name, given in by_rater.items():
        rater = Rater.objects.create(label_set=arm.label_set, name=name)
        cleaned = [
            (item, clean_answers(rubric, raw, item.fields))
            for item, raw in zip(items, given, strict=False)
            if raw
        ]
        common = {"label_set": arm.label_set, "rater": rater, "rubric": arm.rubric, "seconds": 8}
        Label.objects.bulk_create(
            Label(item=item, answers=answers, values=score(rubric, answers), **common)
            for item, answers in cleaned
        )
    study.touch()
    return study


def said(*rows, direction="external", **others):
    return {"direction": direction, "aggression": list(rows), **others}


NOUN, VERB = "noun_phrase", "verb_phrase"


def toxicity_study(**settings):
    """On t0 the noun splits them, on t1 the direction, on t2 either of two rows, and on t3 none.
    On t4 all say toxic, each by another row."""
    study = StudyFactory(rubrics={"criteria": "toxicity-criteria"}, rows=texts(5), **settings)
    marks = {"targets": ["Text number"]}
    return answer(
        study,
        {
            "ann": [said(NOUN, **marks), said(NOUN), said(NOUN, VERB), said("irony"), said(NOUN)],
            "bo": [
                said(NOUN, targets=["number 0"]),
                said(NOUN, direction="internal"),
                said(),
                said(),
                said(VERB),
            ],
            "cy": [said(), None, None, said(), said("adjective_phrase")],
        },
    )


def follow(reader, link):
    """Look at the page that a link leads to."""
    address = urlsplit(link["href"])
    reader.path = address.path
    return reader.look(**parse_qs(address.query))
