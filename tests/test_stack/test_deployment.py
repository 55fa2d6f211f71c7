import json
import secrets
import socket
import zipfile
from contextlib import ExitStack

import pytest

from tests.test_stack.crowd import TEXT, Researcher, create_study, fields_of
from tests.test_stack.stack import ROOT, eventually

FORGED = {"X-Forwarded-For": "203.0.113.9", "X-Forwarded-Proto": "https"}
PUBLIC = "https://label.example.org"


def address_seen(site, http):
    """A wrong password is noted with the address that it came from."""
    name = secrets.token_hex()
    form = http.get("/sign-in/", headers=FORGED)
    cookie = {"Cookie": f"rubricate_csrf={form.cookies['rubricate_csrf']}"}
    data = fields_of(form.text) | {"username": name, "password": "wrong"}
    http.post("/sign-in/", data=data, headers=FORGED | cookie)
    attempts = f"SELECT ip_address FROM axes_accessattempt WHERE username = '{name}'"
    [(address,)] = site.sql(attempts)
    return str(address)


def test_django_s_checks_for_deployment_pass(stack):
    said = stack.run("python", ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING")
    assert "no issues" in said
    silenced = stack.run("django-admin", "diffsettings")
    assert "security.W" not in silenced


def test_only_https_is_served_and_the_policy_is_strict(stack):
    with stack.client() as http:
        plain = http.get(f"http://localhost:{stack.ports['80']}/sign-in/", follow_redirects=False)
        assert plain.headers["Location"].startswith("https://localhost")
        page = http.get("/sign-in/")
        assert http.get("/static/rubricate.css").status_code == 200
    assert page.status_code == 200
    assert "max-age=" in page.headers["Strict-Transport-Security"]
    assert "Secure" in page.headers["Set-Cookie"]
    policy = dict(part.split() for part in page.headers["Content-Security-Policy"].split("; "))
    assert {"default-src", "form-action", "base-uri", "frame-ancestors"} <= policy.keys()
    assert set(policy.values()) == {"'self'", "'none'"}


def test_the_client_s_address_is_right_behind_the_proxy(stack):
    with stack.client("127.0.0.2") as http:
        assert address_seen(stack, http) == "127.0.0.2"


@pytest.mark.parametrize("laptop", [{"RUBRICATE_URL": PUBLIC}], indirect=True)
def test_a_proxy_that_was_not_named_gets_no_redirect_and_is_not_believed(laptop):
    with laptop.client("127.0.0.2") as http:
        http.headers.update({"Host": "label.example.org", "Origin": PUBLIC})
        http.follow_redirects = False
        assert http.get("/sign-in/").status_code == 200
        assert address_seen(laptop, http) == "127.0.0.2"


def test_forms_that_arrive_slowly_hold_up_nobody(stack):
    head = (
        f"POST /sign-in/ HTTP/1.1\r\nHost: localhost:{stack.ports['443']}\r\n"
        f"Origin: {stack.url}\r\nCookie: rubricate_csrf={'a' * 32}\r\nContent-Length: 100\r\n"
        "Content-Type: application/x-www-form-urlencoded\r\n\r\nusername="
    )
    with ExitStack() as held, stack.client() as http:
        for _ in range(60):  # the web service has 16 threads
            plain = socket.create_connection(("127.0.0.1", stack.ports["443"]))
            line = held.enter_context(stack.verify.wrap_socket(plain, server_hostname="localhost"))
            line.sendall(head.encode())
        assert [http.get("/healthz", timeout=20).status_code for _ in range(5)] == [200] * 5


def test_a_body_beyond_the_proxy_s_buffer_arrives_whole(stack):
    Researcher(stack)
    token = stack.run("rubricate", "token", "create", "large").strip()
    rubric = {"source": "name: a\nquestions: [{name: a, type: choice, options: [b, c]}]"}
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with stack.client() as http:
        body = " " * 12 * 2**20 + json.dumps(rubric)
        assert http.post("/api/rubrics/", content=body, headers=headers).status_code == 201


def test_a_dry_run_works_where_plain_http_is_redirected(stack):
    create_study(stack, "rehearsed", items=2)
    options = ["--bots", "2", "--vanishing", "0", "--json"]
    assert json.loads(stack.run("rubricate", "simulate", "rehearsed", *options))
    simulated = "SELECT id FROM annotation_rater WHERE simulated"
    assert stack.sql(f"SELECT count(*) FROM annotation_label WHERE rater_id IN ({simulated})") == [
        (4,)
    ]


def test_only_the_models_worker_takes_a_model_s_job(stack):
    start = "from jobs import control; control.start('classify', 'none', classifier=0)"
    state = "SELECT state FROM jobs_job WHERE kind = 'classify'"
    with stack.without("models"):
        stack.run("django-admin", "shell", "--command", start)
        assert int(stack.run("redis-cli", "-p", stack.ports["6379"], "llen", "models")) > 0
        assert stack.sql(state) == [("queued",)]
    eventually(lambda: stack.sql(state) == [("done",)])


def test_no_log_holds_a_text_an_id_or_a_key(stack):
    researcher, prolific_id = Researcher(stack), secrets.token_hex(12)
    entry_path = create_study(stack, "hushed", "--open", items=1)["entry_path"]
    token = entry_path.split("/")[2]
    with stack.client() as http, stack.connect() as database:
        database.autocommit = True
        page = http.get(entry_path, params={"PROLIFIC_PID": prolific_id})
        for action in ("agree", "begin"):
            page = http.post(page.url, data=fields_of(page.text) | {"action": action})
        [key] = [cookie.value for cookie in http.cookies.jar if "participant" in cookie.name]
        http.get(f"{entry_path}resume/{key}/")
        http.get(entry_path, headers={"Host": f"{prolific_id}.localhost"})
        http.post(page.url, data={"note": TEXT})  # with no CSRF token

        # The database refuses the label, in words that quote a text.
        text = f"CAST(CAST(answers AS text) || '{TEXT}' AS integer) > 0"
        database.execute(f"ALTER TABLE annotation_label ADD CONSTRAINT no CHECK ({text}) NOT VALID")
        try:
            answers = fields_of(page.text) | {"action": "save", "0-toxic": "yes"}
            assert http.post(page.url, data=answers).status_code == 500
        finally:
            database.execute("ALTER TABLE annotation_label DROP CONSTRAINT no")

    logs = stack.logs()
    assert "POST /s/<slug:token>/work/ answered 500" in logs["web-0"]
    assert 'submitting.py", line' in logs["web-0"]
    assert "InvalidTextRepresentation" in logs["web-0"]
    eventually(lambda: '"status":500' in stack.logs()["proxy-0"])
    secret = [TEXT, prolific_id, token, key, researcher.link.split("/")[-2], stack.password]
    secret += [researcher.http.cookies["rubricate_session"], "127.0.0.2"]
    assert [(name, s) for name, log in stack.logs().items() for s in secret if s in log] == []


def test_a_backup_needs_only_the_web_service_s_settings(stack):
    stack.run("sh", "-c", "rubricate backup - > backup.zip")
    with zipfile.ZipFile(stack.folder / "backup.zip") as backup:
        assert backup.testzip() is None
        assert any(name.endswith("secret_key") for name in backup.namelist())
