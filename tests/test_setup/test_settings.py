from typing import Literal

from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from annotation import rubrics, studies
from annotation.loading import dump_study
from annotation.studyfile import Settings, StudyFile
from console.forms.settings import SettingsForm
from criteria import yamlfile
from tests.factories import StudyFactory
from tests.people import Person
from tests.test_setup.researcher import OWN_RUBRIC

SAVE = "Save the settings"


def test_saving_unchanged_changes_nothing(ada):
    study = StudyFactory(owner=ada.user, tasks_per_participant=4)
    before = studies.settings_of(study)
    assert "are saved" in ada.visit(study, "settings/").press(SAVE).text
    study.refresh_from_db()
    assert studies.settings_of(study) == before


def test_targets_and_texts_reach_annotators(ada):
    study = StudyFactory(owner=ada.user, labels_per_item=1)
    Person(study).start().work()
    entries = {"Labels per item": 2, "Tasks per participant": 3, "Consent": "Say\r\n**yes**"}
    ada.visit(study, "settings/").press(SAVE, entries | {"Content warning": ""})
    person = Person(study)
    assert person.main.strong.text == "yes"
    assert "Content warning" not in person.html
    assert len(person.start().work()) == 3


def test_a_refused_change_saves_nothing_and_keeps_what_was_typed(ada):
    StudyFactory(owner=ada.user, name="Taken")
    study = StudyFactory(owner=ada.user, name="Mine")
    before = studies.settings_of(study)
    for entries, cause in [
        ({"Labels per item": 2}, "can only go up"),
        ({"Name": "Taken"}, "already have a study"),
        ({"Name": "a\tb"}, "one line"),
        ({"Repeats": -1}, "greater than or equal to 0"),
        ({"Consent": " "}, "required"),
    ]:
        ada.visit(study, "settings/").press(SAVE, entries | {"Closing": "Bye"})
        assert cause in ada.text
        assert (ada.main.h1.text, ada.value("Closing").strip()) == ("Mine", "Bye")
    study.refresh_from_db()
    assert studies.settings_of(study) == before


def test_a_new_key_gets_its_field():
    class More(Settings):
        blur: bool = True
        pay: float | None = None
        order: Literal["random", "fixed"] = "random"
        tags: list[str] = []

    current = More(name="a", tags=["kept"])
    data = current.model_dump(exclude_none=True, exclude={"blur"}) | {
        "pay": "1.5",
        "order": "fixed",
    }
    form = SettingsForm(current, data)
    assert form.is_valid()
    assert form.settings == More(name="a", blur=False, pay=1.5, order="fixed", tags=["kept"])


def test_arms_change_until_someone_joins_them(ada):
    study = StudyFactory(owner=ada.user)
    own = rubrics.register(ada.user, OWN_RUBRIC)
    ada.visit(study, "settings/").press("Add the arm", {"arm-rubric": "toxicity-criteria"})
    ada.press("Remove plain")
    arm = study.arms.get()
    change, choice = "Change the rubric of toxicity-criteria", f"arm{arm.pk}-rubric"
    assert "items lack" in ada.press(change, {choice: "chatbot-answer"}).text
    assert "now has the rubric My / tone v1" in ada.press(change, {choice: own.pk}).text
    assert "How does it sound?" in Person(study).start().html
    assert "keeps its rubric" in ada.press(change, {choice: "toxicity-plain"}).text
    assert study.arms.get().rubric == own


def test_an_arm_with_participants_is_not_removed(ada):
    study = StudyFactory(owner=ada.user, rubrics={"a": "toxicity-plain", "b": "toxicity-plain"})
    ada.visit(study, "settings/")
    joined = Person(study).start().participant.arm
    assert "so it stays" in ada.press(f"Remove {joined}").text
    assert study.arms.count() == 2


def test_imported_labels_keep_an_arm_with_their_outcome(ada):
    study = StudyFactory(
        owner=ada.user,
        rows=[{"text": "Hi", "gold": "yes"}],
        rubrics={"a": "toxicity-plain", "b": OWN_RUBRIC},
        imported_labels=[{"name": "gold", "column": "gold", "outcome": "toxic"}],
    )
    assert "must have it" in ada.visit(study, "settings/").press("Remove a").text
    assert study.arms.count() == 2


class TestTheStudyFile(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.study = StudyFactory()

    @given(
        st.sampled_from(["no", "007", "1e3", "null", "1.50", "a: b", "*", "2024-01-01", "#é"]),
        st.text(st.sampled_from(" \t\r\n\x0b\x85\u2028\ufeff\x07#:-'\"\\a👩") | st.characters()),
    )
    def test_any_name_and_text_come_back(self, name, text):
        settings = Settings(name=name, content_warning=text)
        studies.change_settings(self.study, settings)
        again = yamlfile.load(dump_study(self.study), StudyFile)
        assert (again.name, again.content_warning) == (name, settings.content_warning)
