from playwright.sync_api import expect

from annotation.models import Label
from tests.browser import PHONE
from tests.factories import StudyFactory
from tests.test_teams.helpers import PASSWORD, member, url


def begin(page):
    page.get_by_role("link", name="Begin").first.click()
    page.get_by_role("button", name="I agree").click()
    page.locator("main form button").first.click()
    expect(page.locator("[data-entry]")).to_be_visible()


def test_an_annotator_is_invited_labels_signs_out_and_goes_on_by_phone(new_page):
    other, study = StudyFactory(recruitment="team"), StudyFactory(recruitment="team")
    owner = new_page(study.owner)
    owner.goto(url("study-team", study))
    owner.locator("#invite").get_by_role("radio", name="Annotator").check()
    owner.get_by_role("button", name="Make the link").click()

    page = new_page()
    page.goto(owner.get_by_label("Invitation link").input_value())
    page.get_by_label("Username").fill("coder")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Join").click()
    begin(page)
    page.get_by_role("radio").first.check()
    page.keyboard.press("Enter")
    expect(page.locator("[name=step]")).to_have_value("2")
    waiting = page.locator("[data-entry] .text").inner_text()
    other.memberships.create(user=Label.objects.get().rater.user, role="annotator")
    page.goto("/")
    begin(page)
    page.goto("/")
    page.get_by_role("button", name="Sign out").click()
    for each in (study, other):
        page.goto(f"{each.entry_path}work/")
        expect(page.get_by_role("heading")).to_have_text("Sign in to Rubricate")

    phone = new_page(**PHONE)
    phone.goto(study.entry_path)
    phone.get_by_label("Username").fill("coder")
    phone.get_by_label("Password").fill(PASSWORD)
    phone.get_by_role("button", name="Sign in").click()
    expect(phone.locator("[data-entry] .text")).to_have_text(waiting)

    member(study, "reader", username="a" * 150)
    owner.set_viewport_size(PHONE["viewport"])
    for path in (url("study-team", study), url("study-log", study), "/account/", "/"):
        owner.goto(path)
        assert owner.evaluate("document.documentElement.scrollWidth") <= 375, path
