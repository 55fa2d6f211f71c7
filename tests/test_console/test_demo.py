"""The demo, read through every link that its pages offer."""

from collections import Counter
from urllib.parse import urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup
from django.test import Client
from django.urls import resolve

from annotation.models import Rater, Study
from reports.pages import PAGES
from rubricate.demo import install_demo
from tests.factories import UserFactory
from tests.people import Person
from tests.workers import run_jobs

pytestmark = pytest.mark.django_db


def crawl(client):
    """Each page that links lead to, with at most two of a kind for a study."""
    waiting, seen, kinds = ["/"], {"/"}, Counter()
    while waiting:
        address = waiting.pop(0)
        response = client.get(address, follow=True)
        assert response.status_code == 200, address
        if "html" not in response["Content-Type"]:
            yield address, None
            continue
        page = BeautifulSoup(response.content, "html.parser")
        if page.select("main .job"):
            run_jobs()
            page = BeautifulSoup(client.get(address, follow=True).content, "html.parser")
        yield address, page
        for tag in page.select("a[href]"):
            link = urljoin(address, tag["href"]).partition("#")[0]
            if link in seen or not link.startswith("/") or link.startswith("/s/"):
                continue
            match = resolve(urlsplit(link).path)
            kind = (match.url_name, *(match.kwargs.get(key) for key in ("slug", "page")))
            if kinds[kind] < 2:
                kinds[kind] += 1
                seen.add(link)
                waiting.append(link)


def test_every_link_works_shows_something_and_is_closed_to_others(client):
    owner, other = UserFactory(), Client()
    install_demo(owner)
    assert not Rater.objects.filter(simulated=False).exists()
    client.force_login(owner)
    other.force_login(UserFactory())

    pages = dict(crawl(client))
    study = Study.objects.get(arms__name="with-criteria")
    for slug, report in PAGES.items():
        listed = report.listed and report.fits(study)
        assert not listed or f"/studies/{study.slug}/reports/{slug}/" in pages
    assert f"/studies/{study.slug}/reports/ponos/" not in pages
    threads = Study.objects.get(arms__name="five-way")
    two_axes = pages[f"/studies/{threads.slug}/reports/two-axes/"]
    assert "(simulated)" in two_axes.select_one("#plane").text
    assert two_axes.select("#unflagged tbody tr")
    assert two_axes.select("#well-received tbody tr")
    del pages["/api/"], pages["/api/schema/"]  # the reference is public
    for address, page in pages.items():
        assert Client().get(address).status_code == 302, address
        if address.startswith("/studies/demo"):
            assert other.get(address).status_code == 404, address
        if page and study.slug in address and "preview" not in address:
            assert "simulated" in page.main.text, address
            assert not page.select(".notice.bad"), address
            if not any(part in address for part in ("import", "?", "classifiers", "estimat")):
                assert not page.select(".empty"), address

    assert "Noun phrase" in Person(study).start().html
