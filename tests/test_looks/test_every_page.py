"""Every page in Chromium: axe's rules in light, its contrast in dark, and a phone's width."""

import re

from axe_playwright_python.base import AXE_SCRIPT

from tests.browser import DESKTOP, PHONE
from tests.test_looks.gallery import Page, gather
from tests.test_recruitment.conftest import prolific, token
from tests.test_teams.test_every_route import standin, world

__all__ = ["prolific", "standin", "token", "world"]

VIOLATIONS = """async options => {
  const { violations } = await axe.run({ ...options, resultTypes: ["violations"], preload: false });
  return violations.map(({ id, nodes }) => `${id} (${nodes.length}): ${nodes[0].html}`);
}"""
# The rules whose answers the scheme or the width can change.
IN_DARK_ON_A_PHONE = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]


def faults_of(page):
    """Of a page that is loaded in light, at a desktop's width."""
    page.evaluate(AXE_SCRIPT)
    yield from page.evaluate(VIOLATIONS, {})
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE["viewport"])
    for fault in page.evaluate(VIOLATIONS, {"runOnly": IN_DARK_ON_A_PHONE}):
        yield f"in dark on a phone, {fault}"
    width = page.evaluate("document.documentElement.scrollWidth")
    if width > PHONE["viewport"]["width"]:
        yield f"on a phone it is {width} pixels wide"


def show(page, served):
    def answer(route):
        """Polls get nothing, or they would change the page under axe. A plot's tag has its size."""
        if route.request.is_navigation_request():
            headers = {"Content-Type": "text/html", "Content-Security-Policy": served.policy}
            route.fulfill(body=served.html, headers=headers)
        else:
            route.fulfill(status=204)

    page.unroute_all(behavior="ignoreErrors")
    page.route(re.compile(r"^(?!.*/(static|api/schema)/)"), answer)
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(DESKTOP["viewport"])
    page.goto(served.address)
    if served.address == "/api/":
        page.locator(".opblock-post .opblock-summary-control").first.click()
        page.locator(".responses-table").wait_for()
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


def test_no_page_has_a_violation(page, monkeypatch, world, standin, prolific, token):
    pages, faults = gather(monkeypatch, world, standin, prolific), []
    assert len(pages) > 100
    for served in pages:
        show(page, served)
        faults += [f"{served.address}: {fault}" for fault in faults_of(page)]
    assert not faults, "\n".join(faults)


def test_the_checks_find_a_bad_page(page):
    bad = '<img src="a.png"><p style="color: #222; width: 900px">Too dark</p>'
    html = f'<html lang="en"><meta name="color-scheme" content="light dark"><title>Bad</title>{bad}'
    show(page, Page("/bad", f"<!doctype html>{html}<style>html {{ background: Canvas }}</style>"))
    found = "\n".join(faults_of(page))
    assert "image-alt" in found
    assert "in dark on a phone, color-contrast" in found
    assert "pixels wide" in found
