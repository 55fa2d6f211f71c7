"""The verdicts on runs through the real SDK, against the stand-in."""

import pytest

from llm_autolabel.wording import TEMPLATES
from tests.factories import StudyFactory, texts
from tests.openai_standin import error
from tests.test_llm_autolabel.conftest import standin as standin
from tests.test_llm_autolabel.helpers import connect, for_item, start, worked
from tests.test_reports.helpers import Reader, give

pytestmark = pytest.mark.django_db


def test_an_item_that_the_server_rejects_has_no_label_and_still_counts_as_failed(standin):
    study, connection = StudyFactory(), connect(standin)
    give(study, "A", [1, 0, 1, 0, 1])
    last = study.items().latest("pk")
    too_long = error(400, "Too long.", code="context_length_exceeded")
    standin.script = for_item(last.row - 1, too_long)
    worked(start(study, connection, limit=4))
    reader = Reader(study, "disputed")
    assert "On 0 of 4 items" in reader.look().text(".lead")
    run = worked(start(study, connection))
    assert reader.look().download()["items"]["failed"] == [last.key]
    assert reader.table("#coverage")[run.name] == ["4", "0", "0", "1"]


def test_an_item_pasted_into_the_template_does_not_count(standin):
    study = StudyFactory(rows=[{"id": "shot", "text": "What a dreary little essay."}, *texts(3)])
    give(study, "A", [1, 0, 1, 0])
    text = TEMPLATES["instructions"].default + "\n\nToxic: what a dreary\nlittle essay."
    run = worked(start(study, connect(standin), templates={"instructions": text}))
    data = Reader(study, "ranking").look().download()
    assert (data["n_items"], data["coverage"][run.name]["examples"]) == (3, 1)
    agreement = Reader(study).look().download()
    assert [each["n_items"] for each in agreement["between"]] == [3]
    assert agreement["counted"][1]["set_aside"] == {"example": 1}
