"""What the tests of researchers' pages share."""

from bs4 import BeautifulSoup
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.factories import UserFactory


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def main_of(response):
    assert response.status_code == 200, response.status_code
    return BeautifulSoup(response.content.decode(), "html.parser").main


def words(tag):
    return " ".join(tag.get_text(" ").split())


def rows_of(table):
    """Each row of a table's body, by its columns' headings."""
    headings = [words(cell) for cell in table.select("thead tr > *")]
    rows = (map(words, row.select("th, td")) for row in table.select("tbody tr"))
    return [dict(zip(headings, cells, strict=True)) for cells in rows]


def assert_private(path, method="get"):
    """Another researcher finds nothing there, and a stranger is asked to sign in."""
    assert getattr(signed_in(UserFactory()), method)(path).status_code == 404
    assert "sign-in" in getattr(Client(), method)(path)["Location"]


def queries(client, path):
    with CaptureQueriesContext(connection) as captured:
        assert client.get(path).status_code == 200
    return len(captured)
