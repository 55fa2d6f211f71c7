import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import Membership, RubricVersion
from criteria import builtin_names, rubric_source
from tests.browser import PHONE
from tests.factories import StudyFactory, UserFactory
from tests.people import Person
from tests.test_console.pages import assert_private, main_of, queries, signed_in, words

pytestmark = pytest.mark.django_db

SPAM = """\
name: spam
questions:
  - name: spam
    type: choice
    prompt: Is it spam?
    options: [no, yes]
"""
EDITED = SPAM.replace("Is it spam?", "Is it junk?")


def rubric_of(study):
    version = study.arms.get().rubric
    return version, reverse("rubric", args=[version.pk])


def save(client, path, source, opened=None):
    opened = opened or main_of(client.get(path)).select_one("[name=opened]")["value"]
    data = {"source": source.replace("\n", "\r\n"), "opened": opened, "action": "save"}
    return main_of(client.post(path, data, follow=True))


def sources():
    return list(RubricVersion.objects.order_by("pk").values_list("number", "source"))


def test_a_draft_studys_rubric_changes_in_place():
    study = StudyFactory(rubrics={"a": SPAM}, opened=False)
    assert "in place" in words(save(signed_in(study.owner), rubric_of(study)[1], EDITED))
    assert sources() == [(1, EDITED)]


def test_a_change_after_labelling_has_begun_makes_a_new_version():
    study = StudyFactory(rubrics={"a": SPAM})
    client, (_, path) = signed_in(study.owner), rubric_of(study)
    assert "Nothing new" in words(save(client, path, SPAM))
    assert "new version, spam v2" in words(save(client, path, EDITED))
    assert "Nothing new" in words(save(client, path, EDITED))
    assert sources() == [(1, SPAM), (2, EDITED)]
    assert "Is it spam?" in Person(study).start().html


def test_two_tabs_lose_neither_edit():
    study = StudyFactory(rubrics={"a": SPAM}, opened=False)
    client, (version, path) = signed_in(study.owner), rubric_of(study)
    for text in (EDITED, SPAM + "# other tab\n"):
        page = save(client, path, text, version.saved_at.isoformat())
    assert "saved elsewhere" in words(page)
    assert sources() == [(1, EDITED), (2, SPAM + "# other tab\n")]


def test_a_teammates_edit_becomes_their_own_rubric():
    study, mate = StudyFactory(rubrics={"a": SPAM}, opened=False), UserFactory()
    Membership.objects.create(study=study, user=mate)
    save(signed_in(mate), rubric_of(study)[1], EDITED)
    assert (rubric_of(study)[0].source, mate.rubrics.get().source) == (SPAM, EDITED)


@pytest.mark.parametrize(
    "source",
    ["", SPAM.replace("options", "option"), "</textarea><b>: [", SPAM.replace("it", "i\0t")],
)
def test_a_text_with_mistakes_is_kept_on_the_page_and_not_saved(source):
    page = save(signed_in(UserFactory()), reverse("rubric-new"), source, "-")
    assert "Line " in words(page.select_one(".problems"))
    assert page.textarea.text.removeprefix("\n") == source
    assert sources() == []


@pytest.mark.parametrize("name", builtin_names())
def test_a_built_in_can_be_read_and_copied(name):
    client = signed_in(UserFactory())
    assert main_of(client.get(reverse("rubric-builtin", args=[name]))).select("#preview .question")
    copy = main_of(client.get(reverse("rubric-new"), {"from": name}))
    assert copy.textarea.text.removeprefix("\n") == rubric_source(name)


def test_a_file_goes_in_and_comes_out():
    client = signed_in(user := UserFactory())

    def upload(content):
        file = SimpleUploadedFile("spam.yaml", content)
        return main_of(client.post(reverse("rubric-upload"), {"file": file}, follow=True))

    assert "too large" in words(upload(b"#" * 2_000_000))
    assert upload(b"name: [").select(".problems")
    upload(SPAM.replace("\n", "\r\n").encode("utf-16"))
    response = client.get(reverse("rubric-download", args=[user.rubrics.get().pk]))
    assert response.content.decode() == SPAM
    assert "spam-v1.yaml" in response["Content-Disposition"]


def test_only_members_reach_a_rubric():
    version, path = rubric_of(StudyFactory(rubrics={"a": SPAM}))
    assert_private(path)
    assert_private(path, "post")
    assert_private(reverse("rubric-download", args=[version.pk]))
    assert "spam" not in words(main_of(signed_in(UserFactory()).get(reverse("rubrics"))))
    for name in ("rubrics", "rubric-new", "rubric-upload", "rubric-live"):
        assert "sign-in" in Client().post(reverse(name))["Location"]


def test_queries_do_not_grow_with_rubrics_or_studies():
    study = StudyFactory(rubrics={"a": SPAM})
    client, paths = signed_in(study.owner), [reverse("rubrics"), rubric_of(study)[1]]
    before = [queries(client, path) for path in paths]
    for n in range(3):
        StudyFactory(owner=study.owner, rubrics={"a": SPAM, "b": f"{SPAM}# {n}\n"})
    assert [queries(client, path) for path in paths] == before


def test_the_preview_follows_the_text_and_a_mistake_leads_to_its_place(new_page):
    page = new_page(user := UserFactory())
    page.goto(reverse("rubric-new"))
    evidence = page.locator("#preview").get_by_text("Mark the rude words.")
    expect(evidence).to_be_hidden()
    page.get_by_role("radio", name="Rude").check()
    expect(evidence).to_be_visible()

    text = page.input_value("#source").replace("What is the tone", "How is the tone")
    page.fill("#source", text)
    expect(page.locator("#preview")).to_contain_text("How is the tone")
    expect(page.get_by_role("radio", name="Rude")).to_be_checked()

    broken = f"# {'long line ' * 400}\n" + text.replace("options:", "option:")
    page.fill("#source", broken)
    page.locator("#source").evaluate("box => box.scrollTop = 0")
    page.locator(".problems button").click()
    caret, scrolled = page.locator("#source").evaluate("b => [b.selectionStart, b.scrollTop]")
    assert (caret, scrolled > 500) == (broken.index("option:"), True)
    expect(page.locator("#preview")).to_contain_text("How is the tone")

    page.fill("#source", text)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("h1")).to_have_text("my-rubric v1")
    assert user.rubrics.get().source == text


def test_unsaved_text_survives_a_reload_on_a_phone(new_page):
    page = new_page(UserFactory(), **PHONE)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(reverse("rubric-new"))
    page.fill("#source", SPAM)
    page.reload()
    expect(page.locator("#source")).to_have_value(SPAM)
    expect(page.locator("#preview")).to_contain_text("Is it spam?")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("button", name="Discard it").click()
    expect(page.locator("#preview")).to_contain_text("What is the tone")
