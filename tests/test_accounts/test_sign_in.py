import pytest
from click.testing import CliRunner
from django.test import Client

from accounts.models import User
from rubricate.cli import main

pytestmark = pytest.mark.django_db


def run(*arguments):
    return CliRunner().invoke(main, ["researcher", *arguments])


def test_pages_need_a_sign_in(client):
    assert "rubricate researcher link" in client.get("/", follow=True).text


def test_a_link_signs_in_once_and_there_is_no_password(client):
    link = run("link").stdout.strip()
    assert client.get(link, follow=True).request["PATH_INFO"] == "/"
    assert Client().get(link).status_code == 403
    assert not User.objects.get().has_usable_password()


def test_a_link_is_for_one_researcher():
    first, second = run("add", "first").stdout.split("/"), run("add", "second").stdout.split("/")
    assert Client().get(f"/sign-in/{first[-3]}/{second[-2]}/").status_code == 403


def test_a_link_runs_out(client, settings):
    link = run("link").stdout.strip()
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert client.get(link).status_code == 403


def test_mistakes_get_one_line():
    run("add", "second-coder")
    assert "already exists" in run("add", "second-coder").stderr
    assert "Did you mean “second-coder”?" in run("link", "second-codr").stderr
