import pytest

from annotation.models import Label, Participant
from tests.prolific_standin import new_id
from tests.test_recruitment.helpers import Launched, link_to, make_study
from tests.workers import run_jobs


def come_from_prolific(page, prolific, url):
    """The stand-in is on 127.0.0.1 and the study on localhost: two sites, to a browser."""
    page.goto(prolific.page_leading_to(url))
    page.get_by_role("link").click()


def begin(page):
    page.get_by_role("button", name="I agree").click()
    page.locator("button[value=begin]").click()


def answer(page, done):
    page.get_by_role("heading", name=f"{done} of 2 done").wait_for()
    page.locator("input[value=no]").check()
    page.get_by_role("button", name="Save and continue").click()


def test_behind_a_redirect_from_another_site_and_on_a_second_device(
    new_page, live_server, prolific
):
    study, person = make_study(), new_id()
    url, page, referrers = live_server.url + link_to(study, person), new_page(), []
    page.on("request", lambda request: referrers.append(request.headers.get("referer", "")))
    come_from_prolific(page, prolific, url)
    begin(page)
    answer(page, 0)
    page.get_by_role("heading", name="1 of 2 done").wait_for()
    for device in (page, phone := new_page()):
        come_from_prolific(device, prolific, url)
        device.get_by_role("heading", name="1 of 2 done").wait_for()
    answer(phone, 1)
    assert phone.locator("[data-code]").inner_text() == study.listing.codes["completed"]
    assert (Participant.objects.count(), Label.objects.count()) == (1, 2)
    assert any(live_server.url in each for each in referrers)
    assert not any(person in each for each in referrers)


def test_a_tab_left_open_does_not_answer_for_the_next_person(page, live_server, prolific):
    study, other_tab = make_study(), page.context.new_page()
    for tab in (page, other_tab):
        come_from_prolific(tab, prolific, live_server.url + link_to(study))
        begin(tab)
        tab.get_by_role("heading", name="0 of 2 done").wait_for()
    answer(page, 0)
    page.get_by_text("did not accept this page").wait_for()
    assert (Participant.objects.count(), Label.objects.count()) == (2, 0)


@pytest.mark.usefixtures("token")
def test_approving_and_paying(new_page, prolific):
    launched = Launched(prolific)
    session = launched.completed(minutes=20).remote["id"]
    page = new_page(launched.poll().study.owner)
    page.goto(launched.url("review"))
    page.get_by_label("Choose P001").check()
    page.get_by_role("button", name="Approve the chosen").click()
    page.get_by_role("button", name="Approve and pay").click()
    page.get_by_text("Being approved").wait_for()
    run_jobs()
    page.get_by_text("and 1 approved").wait_for()
    page.get_by_role("link", name="Fair pay").click()
    page.get_by_role("button", name="See the cost and pay").click()
    page.get_by_role("button", name="Pay $2.67").click()
    page.get_by_text("The bonuses are paid").wait_for()
    assert (prolific.rewards, prolific.bonuses) == ({session: 1}, {session: [200]})
