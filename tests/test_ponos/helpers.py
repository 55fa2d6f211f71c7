import csv
import io

from tests.factories import StudyFactory, threads
from tests.test_reports.helpers import give, model_set

SIGNS = {"-": -1, "0": 0, "+": 1, "?": None}


def thread_study(*reactions, each=lambda n: {}, reply=lambda n, k: {}, **settings):
    """A message for each string, whose signs are a model's labels on its replies."""
    rows = threads(len(reactions), max(map(len, reactions)))
    for n, (row, signs) in enumerate(zip(rows, reactions, strict=True)):
        row["replies"] = [r | reply(n, k) for k, r in enumerate(row["replies"][: len(signs)])]
        row |= each(n)
    study = StudyFactory(rows=rows, rubrics={"arm": "reply-reaction"}, **settings)
    study.model = model_set(study)
    label(study, "m", "".join(reactions), label_set=study.model)
    return study


def label(study, name, signs, **options):
    give(study, name, [SIGNS[sign] for sign in signs], outcome="sentiment", **options)


def rows_of(text):
    return {row["message"]: row for row in csv.DictReader(io.StringIO(text))}


def downloaded(reader, selector='a[href*="messages.csv?"][href*="outcome"]'):
    response = reader.client.get(reader.page.select_one(selector)["href"])
    return rows_of(b"".join(response.streaming_content).decode("utf-8-sig"))
