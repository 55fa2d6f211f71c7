"""Fixtures for pages in real Chromium: `page`, and `new_page` for more people or a phone."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from accounts.researchers import sign_in_path

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright's event loop would make Django refuse the tests' own queries.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(live_server, browser, transactional_db):
    contexts, faults = [], []

    def make(user=None, **options):
        context = browser.new_context(base_url=live_server.url, **(DESKTOP | options))
        context.set_default_timeout(15_000)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        if user:
            user.refresh_from_db()
            page.goto(sign_in_path(user))
        return page

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()
