import pytest
from django.test import Client
from django.urls import reverse

from annotation.models import Membership, Rater, RubricVersion
from tests.factories import StudyFactory, UserFactory
from tests.test_reports.helpers import Reader
from tests.test_reports.test_diagnosis.helpers import NOUN, answer, toxicity_study

pytestmark = pytest.mark.django_db


def address(study, key):
    item, arm = study.items().get(key=key), study.arms.first()
    return reverse("study-example", args=[study.slug, arm.label_set_id, item.pk])


def add(study, key, whose="majority", explanation="", user=None):
    client = Client()
    client.force_login(user or study.owner)
    rater = Rater.objects.filter(name=whose, label_set__study=study).first()
    data = {"whose": rater.pk if rater else whose, "explanation": explanation}
    return client.post(address(study, key), data, follow=True)


def added(version):
    return {example.fields["text"]: example for example in version.parsed.examples[8:]}


def test_examples_gather_once_each_in_the_next_version():
    study = toxicity_study()
    first = study.arms.get().rubric
    add(study, "t0", explanation="A name.\r\nSo: toxic #1")
    add(study, "t0")
    response = add(study, "t1", "bo")
    old, new = RubricVersion.objects.order_by("number")
    assert response.redirect_chain == [(reverse("rubric", args=[new.pk]), 302)]
    assert (study.arms.get().rubric, old.source) == (first, first.source)
    assert new.source.startswith(first.source)
    assert len(new.parsed.examples) == 10
    voted, own = added(new).values()
    number = [{"start": 5, "end": 11, "text": "number"}]
    assert voted.answers == {"direction": "external", "aggression": [NOUN], "targets": number}
    assert voted.explanation == "A name.\nSo: toxic #1"
    assert own.answers["direction"] == "internal"

    reader = Reader(study, "contested").look()
    assert reader.text(".contested button").count("Update the example") == 2
    assert reader.text(".contested textarea") == "A name. So: toxic #1"


def test_a_second_click_can_change_whose_answers_they_are():
    study = toxicity_study()
    add(study, "t0", "ann", "Why")
    add(study, "t0", "cy")
    (example,) = added(RubricVersion.objects.get(number=2)).values()
    assert (example.answers["aggression"], example.explanation) == ([], "Why")


def test_a_next_version_that_is_in_use_stays_as_it_is():
    study = toxicity_study()
    add(study, "t0")
    second = RubricVersion.objects.get(number=2)
    assert StudyFactory(owner=study.owner, rubrics={"a": second.source}).arms.get().rubric == second
    add(study, "t1", "ann")
    assert [len(added(v)) for v in RubricVersion.objects.order_by("number")] == [0, 1, 2]


def test_a_teammate_gets_a_version_of_their_own():
    study, mate = toxicity_study(), UserFactory()
    Membership.objects.create(study=study, user=mate)
    add(study, "t0", user=mate)
    add(study, "t1", "ann", user=mate)
    assert len(added(mate.rubrics.get())) == 2
    assert not added(study.owner.rubrics.get())


@pytest.mark.parametrize(
    ("key", "whose", "message"),
    [
        ("t1", "majority", "There is no majority on “Direction”."),
        ("t2", "majority", "There is no majority on “Noun phrase”."),
        ("t4", "majority", "The majority reaches “Yes” on “Toxic”, but by different answers."),
        ("t1", "cy", "Choose a rater whose label on this item counts."),
        ("t1", "", "Choose a rater whose label on this item counts."),
    ],
)
def test_no_tie_is_broken_and_no_answer_made_up(key, whose, message):
    assert message in add(toxicity_study(), key, whose).text
    assert RubricVersion.objects.count() == 1


def test_the_majority_follows_conditions_and_needs_one_on_the_final_label():
    rows = [{"id": f"t{n}", "question": f"Why {n}?", "answer": "So."} for n in range(2)]
    wrong = {"helpfulness": 1, "flaws": ["false_claim"], "correction": "Not so."}
    given = {
        "a": [wrong, {"helpfulness": 2}],
        "b": [wrong, {"helpfulness": 2}],
        "c": [wrong | {"correction": "No."}, {"helpfulness": 3}],
        "d": [{"helpfulness": 5}, {"helpfulness": 4}],
    }
    study = answer(StudyFactory(rubrics={"a": "chatbot-answer"}, rows=rows), given)
    assert "There is no majority on “Acceptable”." in add(study, "t1").text
    add(study, "t0")
    assert RubricVersion.objects.get(number=2).parsed.examples[-1].answers == wrong


def test_an_example_that_the_newest_version_cannot_take_saves_nothing():
    study = toxicity_study()
    source = study.arms.get().rubric.source.replace(NOUN, "insult")
    RubricVersion.objects.create(
        owner=study.owner, name="toxicity-criteria", number=2, source=source
    )
    assert "does not fit toxicity-criteria v2. There is no row" in add(study, "t0").text
    assert RubricVersion.objects.order_by("number").last().source == source


def test_only_members_add_examples_or_variants():
    study, client = toxicity_study(), Client()
    variant = reverse("study-variant", args=[study.slug, study.arms.get().label_set_id])
    for path in (address(study, "t0"), variant):
        client.logout()
        assert "sign-in" in client.post(path).url
        client.force_login(UserFactory())
        assert client.post(path).status_code == 404
    assert RubricVersion.objects.count() == 1
