import io
import zipfile

import pytest

from annotation.models import Label, RubricVersion
from criteria import rubric_source
from reports.diagnosis.whatif import EXPLORATORY
from tests.factories import StudyFactory, threads
from tests.test_reports.helpers import Reader, values
from tests.test_reports.test_diagnosis.helpers import answer, toxicity_study
from tests.test_reports.test_diagnosis.test_examples import add

pytestmark = pytest.mark.django_db

STRICTER = {"aggression.noun_phrase": "0.5", "aggression_level.1": "0.5"}
GATED = """\
name: gated
questions:
  - {name: signs, type: checklist, rows: [{name: a, points: 1}, b]}
  - {name: sure, type: scale, when: {total: {at_least: 1}}}
derived:
  - {name: total, points: signs}
  - {name: fake, all: {sure: {at_least: 3}}}
examples:
  - {fields: {text: Hi}, answers: {signs: [b]}}
"""


def save(reader):
    form = reader.page.select_one("#figures form.actions")
    data = {field["name"]: field["value"] for field in form.select("input")}
    return reader.client.post(form["action"], data, follow=True)


def test_the_figures_are_those_of_a_study_that_had_the_changed_rubric():
    study = toxicity_study()
    stored = list(Label.objects.order_by("pk").values())
    reader = Reader(study, "what-if").look(**STRICTER)
    assert "changes in 4 labels on 3 items, and the majority on 2 of those" in reader.text(".lead")
    assert reader.table("#changed")["t0"][1:] == ["2 × Yes, 1 × No", "3 × No"]
    assert list(reader.table("#changed"))[-1] == "t4"
    figures = reader.download()
    save(reader)
    assert list(Label.objects.order_by("pk").values()) == stored
    assert study.arms.get().rubric.source == rubric_source("toxicity-criteria")

    other = StudyFactory(rubrics={"a": RubricVersion.objects.get(number=2).source})
    labels = study.arms.get().label_set.labels
    given = {
        name: [
            getattr(labels.filter(rater__name=name, item__row=row).first(), "answers", None)
            for row in range(1, 6)
        ]
        for name in ("ann", "bo", "cy")
    }
    for side, each in {"before": study, "after": answer(other, given)}.items():
        (expected,) = Reader(each).look().download()["sets"]
        assert values(figures[side]) == pytest.approx(values(expected))
        assert figures[side]["prevalence"] == expected["prevalence"]


def test_every_download_is_marked_as_exploratory():
    reader = Reader(toxicity_study(), "what-if").look(**STRICTER)
    assert "Exploratory." in reader.text(".notice")
    assert reader.download()["exploratory"] is True
    files = zipfile.ZipFile(io.BytesIO(reader.file("all.zip")))
    texts = [name for name in files.namelist() if not name.endswith(".pdf")]
    assert len(texts) == 11
    for name in texts:
        assert EXPLORATORY in files.read(name).decode(), name


def test_a_saved_variant_keeps_the_examples_added_since_and_is_saved_once():
    study = toxicity_study()
    add(study, "t0")
    reader = Reader(study, "what-if").look(**STRICTER)
    assert "Saved as toxicity-criteria v3." in save(reader).text
    save(reader)
    save(reader.look(**{"aggression.irony": "2"}))
    versions = [version.parsed for version in RubricVersion.objects.order_by("number")]
    assert [len(rubric.examples) for rubric in versions] == [8, 9, 9, 9]
    points = [[rubric.questions[1].rows[n].points for n in (0, 7)] for rubric in versions[2:]]
    assert points == [[0.5, 0.5], [1, 2]]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"aggression.irony": "much"}, "Irony has to be a number from -1,000,000,000 to"),
        ({"aggression.irony": "nan"}, "Irony has to be a number"),
        ({"aggression_level.1": "2"}, "List the bands from low to high."),
        ({"toxic.aggression_level.at_least": "3"}, "No value of aggression_level can meet"),
    ],
)
def test_a_bad_value_is_named_and_the_form_stays_whole(query, message):
    reader = Reader(toxicity_study(), "what-if").look(**query)
    assert message in reader.text(".bad")
    assert len(reader.page.select(".controls input")) == 13


def test_a_map_can_merge_categories():
    given = {"a": [{"reaction": "neutral"}] * 4, "b": [{"reaction": "approval_subject"}] * 4}
    study = answer(StudyFactory(rubrics={"a": "reply-reaction"}, rows=threads(1)), given)
    reader = Reader(study, "what-if").look(**{"sentiment.neutral": "1"})
    assert "Neutral (Sentiment) from Neutral to Positive" in reader.text("#figures")
    assert reader.table()["Share of “Positive”"] == ["50.0%", "100.0%"]
    save(reader)
    assert RubricVersion.objects.get(number=2).parsed.outcomes["sentiment"].categories == (-1, 1)


def test_answers_are_not_made_up_where_a_change_alters_what_is_asked():
    given = [{"signs": ["a"], "sure": 4}, {"signs": ["b"]}]
    study = answer(StudyFactory(rubrics={"a": GATED}), {"x": given, "y": given})
    reader = Reader(study, "what-if").look(**{"signs.a": "0", "signs.b": "1"})
    assert reader.table()["Labels"] == ["2", "0"]
    assert "2 labels fewer can be scored" in reader.text(".warn")
    assert "Nothing was saved." in save(reader).text
    assert RubricVersion.objects.count() == 1


def test_a_rubric_without_rules_says_so():
    study = answer(StudyFactory(), {"a": [{"toxic": "yes"}]})
    assert "nothing to change" in Reader(study, "what-if").look().text(".lead")
