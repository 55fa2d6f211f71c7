import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from annotation.loading import dump_study
from annotation.studies import open_study
from annotation.studyfile import StudyFile
from criteria import yamlfile
from tests.factories import StudyFactory, UserFactory

pytestmark = pytest.mark.django_db

BOTH = {"criteria": "toxicity-criteria", "plain": "toxicity-plain"}
TYPED = {
    "question-0-question": "Which counts?",
    "question-0-right": "An insult",
    "question-0-wrong": "A greeting\r\n\r\nA question",
    "question-0-arm": "criteria",
    "known-0-fields-text": "You fool.",
    "known-0-expect-toxic": "1",
    "wrong_known_answers": "1",
    "blur": "on",
}


def address(study):
    return reverse("study-safeguards", args=[study.slug])


def drawn(client, study):
    """What the page's form would send as it stands."""
    client.force_login(study.owner)
    form = BeautifulSoup(client.get(address(study)).content, "html.parser").main.form
    data = {tag["name"]: tag.text.lstrip("\n") for tag in form.select("textarea")}
    data |= {tag.parent["name"]: tag["value"] for tag in form.select("option[selected]")}
    inputs = form.select("input:not([type=checkbox]), input[checked]")
    return data | {tag["name"]: tag.get("value", "on" * tag.has_attr("checked")) for tag in inputs}


def save(client, study, data):
    response = client.post(address(study), data, follow=True)
    study.refresh_from_db()
    return response.content.decode()


def test_what_is_typed_is_stored_survives_a_second_save_and_reaches_the_study_file(client):
    study = StudyFactory(rubrics=BOTH, opened=False)
    assert "are saved" in save(client, study, drawn(client, study) | TYPED)
    quality = study.quality_plan
    assert quality.comprehension[0].wrong == ["A greeting", "A question"]
    assert quality.known_answers[0].expect == {"toxic": "1"}
    assert (quality.exclude_when.wrong_known_answers, study.care_plan.blur) == (1, True)

    save(client, study, drawn(client, study))
    written = yamlfile.load(dump_study(study), StudyFile)
    assert (written.quality, written.care) == (quality, study.care_plan)

    emptied = {name: "" for name in TYPED if name.startswith("question") and "arm" not in name}
    save(client, study, drawn(client, study) | emptied)
    assert study.quality_plan.comprehension == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"question-0-right": ""}, "Field required"),
        ({"question-0-wrong": "An insult"}, "one answer twice"),
        ({"known-0-expect-toxic": ""}, "Choose the answer"),
        ({"known-0-fields-text": ""}, "needs the field"),
        ({"break_minutes": "0"}, "greater than or equal to 1"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(client, change, message):
    study = StudyFactory(rubrics=BOTH, opened=False)
    html = save(client, study, drawn(client, study) | TYPED | change)
    assert message in html
    assert "Which counts?" in html
    assert (study.quality, study.care) == ({}, {})


def test_after_launch_only_the_care_can_change(client):
    study = StudyFactory(rubrics=BOTH, opened=False)
    earlier = drawn(client, study) | TYPED
    open_study(study)
    assert "has opened" in save(client, study, earlier)
    save(client, study, drawn(client, study) | {"blur": "on"})
    assert (study.quality, study.care) == ({}, {"blur": True})


def test_others_are_kept_out(client):
    study = StudyFactory()
    assert client.get(address(study)).status_code == 302
    client.force_login(UserFactory())
    assert client.post(address(study), TYPED).status_code == 404
