import json
import os
import re
import subprocess
import sys
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client

from accounts import tokens
from accounts.models import ApiToken
from rubricate.logs import Formatter
from tests.factories import StudyFactory, UserFactory
from tests.test_gold.helpers import command
from tests.test_teams.helpers import PASSWORD, invite, main_of, sign_up, signed_in, words

pytestmark = pytest.mark.django_db

NEW = {"new_password1": "another long phrase", "new_password2": "another long phrase"}


def account(**fields):
    user = UserFactory(**fields)
    user.set_password(PASSWORD)
    user.save()
    return user


def attempt(user, password=PASSWORD, address="192.0.2.1", **headers):
    data = {"username": user.username, "password": password}
    return Client().post("/sign-in/", data, REMOTE_ADDR=address, headers=headers).status_code


@pytest.fixture
def with_mail(settings):
    settings.RESET_BY_MAIL, settings.PUBLIC_URL = True, "https://labels.example.org"


def test_signing_in_leads_only_within_the_site(client):
    data = {"username": account(), "password": PASSWORD, "next": "https://example.org/"}
    assert "don’t match" in words(client.post("/sign-in/", data | {"password": "wrong"}))
    assert client.post("/sign-in/", data).url == "/"
    client.post("/sign-out/")
    assert client.get("/").status_code == 302


def test_guessing_locks_one_name_at_one_address_for_a_while():
    target, classmate = account(), account()
    guesses = [attempt(target, f"guess{n}", x_forwarded_for=f"198.51.100.{n}") for n in range(6)]
    assert guesses == [200] * 4 + [429] * 2
    assert "guess" not in str(list(AccessAttempt.objects.values()))
    assert attempt(target) == 429
    assert attempt(classmate) == attempt(target, address="192.0.2.2") == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert attempt(target) == 302


@pytest.mark.parametrize("way", ["password", "link", "reset", "invitation"])
def test_a_stranger_at_the_same_address_can_t_lock_out_a_known_browser(client, way):
    if way == "invitation":
        sign_up(client, invite(StudyFactory(), "annotator"), "coder")
    elif way == "password":
        client.post("/sign-in/", {"username": account(username="coder"), "password": PASSWORD})
    else:
        page = client.get(command("researcher", way, account(username="coder")).stdout.strip())
        client.post(page.url, dict.fromkeys(NEW, PASSWORD))
    client.post("/sign-out/")

    def statuses(browser, *passwords):
        sent = ({"username": "coder", "password": each} for each in passwords)
        return [browser.post("/sign-in/", data).status_code for data in sent]

    stranger = Client()  # who has an account, and so a known browser, of their own
    stranger.post("/sign-in/", {"username": account(), "password": PASSWORD})
    stranger.post("/sign-out/")
    assert statuses(stranger, *"abcde", PASSWORD)[-2:] == [429, 429]
    assert statuses(client, PASSWORD) == [302]
    client.post("/sign-out/")
    assert statuses(client, *"abcde", PASSWORD)[-3:] == [200, 429, 429]


def test_an_ipv6_network_is_one_address_and_a_link_lifts_the_lock():
    user = account()
    assert [attempt(user, "guess", f"2001:db8::{n}") for n in range(1, 6)][-1] == 429
    assert attempt(user, address="2001:db8::99") == 429
    assert attempt(user, address="2001:db8:0:1::1") == 302
    link = command("researcher", "link", user).stdout.strip()
    assert Client().get(link, REMOTE_ADDR="2001:db8::1").url == "/"
    assert attempt(user, address="2001:db8::1") == 302


def test_addresses_that_cannot_be_read_count_as_one():
    user, addresses = account(), ["unknown", "", *(f"192.0.2.1:{port}" for port in range(3))]
    assert [attempt(user, "guess", address) for address in addresses] == [200] * 4 + [429]
    assert attempt(user) == 302


def test_a_first_password_needs_no_old_one_and_a_change_ends_other_sessions(client):
    client.get(command("researcher", "add", "coder").stdout.strip())
    first = {"new_password1": PASSWORD, "new_password2": PASSWORD, "action": "password"}
    assert client.post("/account/", first).status_code == 302
    other = Client()
    other.post("/sign-in/", {"username": "coder", "password": PASSWORD})
    change = NEW | {"action": "password"}
    assert "incorrectly" in words(client.post("/account/", change | {"old_password": "wrong"}))
    assert other.get("/").status_code == 200
    client.post("/account/", change | {"old_password": PASSWORD})
    assert (client.get("/").status_code, other.get("/").status_code) == (200, 302)


def test_without_mail_a_command_gives_a_link_that_works_once(client, mailoutbox):
    user = account(email="coder@example.org")
    assert "researcher reset" in words(client.post("/password/reset/", {"email": user.email}))
    assert mailoutbox == []
    link = command("researcher", "reset", user).stdout.strip()
    assert "password is set" in words(client.post(client.get(link).url, NEW, follow=True))
    assert "has been used" in words(Client().get(link, follow=True))
    assert (attempt(user), attempt(user, NEW["new_password1"])) == (200, 302)


def test_mail_goes_once_to_the_owner_and_tells_the_asker_nothing(client, with_mail, mailoutbox):
    user = account()
    change = {"action": "address", "email": "coder@example.org"}
    assert "not your password" in words(
        signed_in(user).post("/account/", change | {"password": "x"})
    )
    signed_in(user).post("/account/", change | {"password": PASSWORD})
    addresses = ["Coder@example.org", "coder@example.org", "nobody@example.org"]
    assert len({words(client.post("/password/reset/", {"email": each})) for each in addresses}) == 1
    [mail] = mailoutbox
    assert mail.to == ["coder@example.org"]
    path = re.search(r"https://labels\.example\.org(/\S+)", mail.body)[1]
    client.post(client.get(path).url, NEW)
    assert attempt(user, NEW["new_password1"]) == 302


def test_a_failing_mail_server_is_logged(client, with_mail, monkeypatch, caplog):
    def refuse(*arguments):
        raise ConnectionRefusedError("coder@example.org")

    monkeypatch.setattr("accounts.passwords.send_mail", refuse)
    address = account(email="coder@example.org").email
    assert client.post("/password/reset/", {"email": address}).status_code == 200
    [line] = map(Formatter().format, caplog.records)
    assert line == "A reset mail was not sent (ConnectionRefusedError)."


def test_one_variable_sets_up_mail(tmp_path):
    names = "EMAIL_HOST EMAIL_HOST_PASSWORD EMAIL_USE_TLS DEFAULT_FROM_EMAIL RESET_BY_MAIL"
    code = f"import rubricate.settings as s; print(*(getattr(s, n) for n in {names.split()}))"
    variables = {
        "RUBRICATE_HOME": str(tmp_path),
        "RUBRICATE_URL": "https://labels.example.org",
        "RUBRICATE_MAIL_URL": "smtp+tls://lab:p%40ss@mail.example.org:587",
    }
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | variables)
    assert printed.strip() == b"mail.example.org p@ss True rubricate@labels.example.org True"


def test_a_token_is_shown_once_stored_hashed_and_revoked():
    user = account()
    client, make = signed_in(user), {"action": "token", "name": "notebook"}
    secret = main_of(client.post("/account/", make)).select_one("#secret input")["value"]
    assert tokens.user_of(secret) == user
    assert tokens.user_of(ApiToken.objects.get().digest) is None
    assert secret[-20:] not in client.get("/account/").text + str(list(ApiToken.objects.values()))
    assert "already" in words(client.post("/account/", make))
    assert "has no token" in words(
        signed_in(account()).post("/account/", make | {"action": "revoke"})
    )
    client.post("/account/", make | {"action": "revoke"})
    assert tokens.user_of(secret) is None


def test_tokens_by_command_and_a_disabled_account():
    user = account()
    client, reset = signed_in(user), command("researcher", "reset", user).stdout.strip()
    first, second = (command("token", "create", n, "--user", user).stdout.strip() for n in "ab")
    command("token", "revoke", "a", "--user", user)
    assert (tokens.user_of(first), tokens.user_of(second)) == (None, user)
    [listed] = json.loads(command("token", "list", "--json").stdout)
    assert (listed["name"], bool(listed["last_used"])) == ("b", True)
    command("researcher", "disable", user)
    assert "is disabled" in command("researcher", "link", user).stderr
    fresh = command("researcher", "enable", user).stdout.strip()
    assert (tokens.user_of(second), attempt(user), client.get("/").status_code) == (None, 200, 302)
    assert [Client().get(link).status_code for link in (reset, fresh)] == [200, 302]
