import pytest

from annotation.models import LogEntry, Membership, RubricVersion, Study
from tests.factories import StudyFactory, UserFactory, texts
from tests.people import Person
from tests.test_api.helpers import Script, script_for
from tests.test_gold.helpers import MOODS

PLAIN = [{"rubric": "toxicity-plain"}]


def test_a_study_goes_from_its_rubric_to_its_deletion():
    api = Script(UserFactory())
    rubric = api.post("/rubrics/", 201, source=MOODS)
    assert rubric["outcomes"][0]["categories"] == ["sad", "calm", "glad"]
    arms = [{"rubric": rubric["id"]}, {"name": "b", "rubric": "toxicity-plain"}]
    made = api.post("/studies/", 201, name="Été 1", arms=arms, care={"blur": True})
    api.slug = made["slug"]
    assert [arm["name"] for arm in made["arms"]] == ["moods", "b"]
    assert (made["role"], made["n_items"], made["care"]["blur"]) == ("owner", 0, True)
    assert "items" in api.refusal("post", "open/")

    api.finish("put", "items/", {"rows": texts(2)})
    api.delete(f"arms/{made['arms'][1]['id']}/")
    opened = api.post("open/")
    study = Study.objects.get()
    assert opened["link"].endswith(study.entry_path)
    Person(study).start().work(lambda text: {"mood": "glad"})
    assert [(arm["answers"], arm["wanted"]) for arm in api.get("")["arms"]] == [(2, 6)]
    assert [api.post(f"{verb}/")["state"] for verb in ("pause", "close")] == ["paused", "closed"]
    assert "closed can't be paused" in api.refusal("post", "pause/")
    assert b"rubric: moods-v1.yaml" in api.get("study.yaml")

    copy = api.post("copy/", 201)
    assert [each["slug"] for each in api.all("/studies/", state="draft")] == [copy["slug"]]
    api.delete("")
    api.get("", 404)
    assert LogEntry.objects.filter(via="api", action="delete", what="the study").count() == 1


def test_a_change_keeps_what_it_does_not_name():
    api = script_for(StudyFactory(closing="Bye.", care={"break_minutes": 7}))
    changed = api.send("patch", "", {"labels_per_item": 5, "care": {"blur": True}})
    assert (changed["labels_per_item"], changed["closing"]) == (5, "Bye.")
    assert (changed["care"]["blur"], changed["care"]["break_minutes"]) == (True, 7)


def test_a_change_is_made_whole_or_not_at_all(api):
    change = {"closing": "Bye.", "quality": {"exclude_when": {"failed_checks": 1}}}
    assert "quality checks" in api.refusal("patch", "", change)
    assert api.get("")["closing"] != "Bye."


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"arms": PLAIN}, "name: Field required."),
        ({"name": "a", "arms": PLAIN, "repeat": 1}, "repeat: Unknown key. Did you mean “repeats”?"),
        ({"name": "a", "arms": PLAIN, "repeats": 10**30}, "repeats: Input should be less than"),
        ({"name": "a", "arms": [{"rubric": "toxicity-plane"}]}, "Did you mean “toxicity-plain”?"),
        ({"name": "a", "arms": [{"rubric": "../README.md"}]}, "neither the id of a rubric"),
        ({"name": "a", "arms": PLAIN * 2}, "toxicity-plain"),
        ({"name": "a", "arms": [{"rubric": "a\0"}]}, "arms[0].rubric: Remove the character U+0000"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(body, cause):
    assert cause in Script(UserFactory()).refusal("post", "/studies/", body)
    assert not Study.objects.exists()
    assert not RubricVersion.objects.exists()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"name": "\\ud800"}', "U+D800"),
        (b'{"\\ud800": 1}', "U+D800"),
        (b'{"name": "\xff"}', "not valid JSON"),
        (b'{"repeats": NaN}', "send null in place of NaN"),
        (b'{"repeats": 1' + b"0" * 5000 + b"}", "not valid JSON"),
        (b"[" * 200 + b"]" * 200, "nested"),
        (b"[" * 100_000, "nested"),
        (b"[]", "Send a JSON object"),
    ],
    ids=range(8),
)
def test_a_body_that_cannot_be_read(api, body, cause):
    assert cause in api.refusal("patch", "", body, content_type="application/json")


def test_json_past_the_limit_is_refused(api, settings):
    settings.API_JSON_BYTES = 2**20
    assert "1 MiB" in api.refusal("patch", "", {"consent": "a" * 2**20}, 413)


def test_a_wrong_address_is_a_refusal_in_json(api):
    assert "slash" in api.refusal("post", "pause", status=404)
    assert "U+0000" in api.refusal("get", "/studies/a%00/")
    assert "no item" in api.refusal("get", f"items/{10**30}/", status=404)


def test_a_rubric_in_use_is_kept_when_it_is_edited():
    study = StudyFactory(rubrics={"a": MOODS}, opened=False)
    api, first = script_for(study), study.arms.get().rubric_id
    edit = {"source": MOODS.replace("calm", "flat")}
    assert api.send("put", f"/rubrics/{first}/", edit)["id"] == first
    api.post("open/")
    second = api.send("put", f"/rubrics/{first}/", {"source": MOODS})
    assert (second["number"], api.get(f"/rubrics/{first}/")["source"]) == (2, edit["source"])
    assert [each["number"] for each in api.all("/rubrics/", name="moods")] == [1, 2]
    arm = study.arms.get().pk
    changed = api.send("patch", f"arms/{arm}/", {"rubric": second["id"]})
    assert changed["arms"][0]["rubric_name"] == "moods v2"


def test_the_mistakes_of_a_rubric_have_their_places(api):
    refusal = api.post("/rubrics/", 400, source=MOODS.replace("choice", "choise"))
    [(place, message)] = refusal["errors"].items()
    assert place.startswith("line 4")
    assert "Did you mean “choice”?" in message


def test_the_rubric_of_someone_else_is_not_for_an_arm(api):
    theirs = Script(UserFactory()).post("/rubrics/", 201, source=MOODS)
    assert "neither" in api.refusal("post", "arms/", {"rubric": theirs["id"]})


def test_a_reader_gets_no_link_to_label_with(study):
    reader = Script(UserFactory(), study)
    Membership.objects.create(study=study, user=reader.user, role="reader")
    assert reader.get("")["link"] is None


def test_a_participant_is_excluded_restored_and_erased(study, api):
    Person(study).start().work()
    [person] = api.all("participants/", standing="finished", failed_a_check=False)
    assert (person["name"], person["tasks_done"]) == ("P001", 5)
    path = f"participants/{person['id']}/"
    assert api.post(f"{path}exclude/", reason="Too fast")["exclusion_reason"] == "Too fast"
    assert api.all("labels/") == []
    assert [label["excluded"] for label in api.all("labels/", all=True)] == [True] * 5
    assert api.post(f"{path}restore/")["standing"] == "finished"
    assert len(api.all("labels/")) == 5
    api.delete(path)
    assert api.all("labels/", all=True) == api.all("participants/") == []
    logged = LogEntry.objects.exclude(action="export").order_by("pk").values_list("action", "via")
    assert list(logged) == [("exclude", "api"), ("restore", "api"), ("delete", "api")]
