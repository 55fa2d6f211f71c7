import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse
from rest_framework.throttling import UserRateThrottle

from accounts import tokens
from annotation.models import Membership
from console.api.routes import ROUTES
from console.api.urls import view_named
from tests.factories import StudyFactory, UserFactory
from tests.test_api.helpers import Script, arguments_for, busy_study
from tests.test_llm_autolabel.helpers import connect

OWN = {"owner"}
CHANGE = OWN | {"researcher"}
READ = CHANGE | {"reader"}
ADJUDICATE = CHANGE | {"adjudicator"}
ENTER = READ | ADJUDICATE
ANYONE = ENTER | {"annotator", "outsider"}
# The roles are held by guests. The outsider is a full researcher, with a study of their own.
HOSTS = {"owner", "outsider"}
SPEND = CHANGE & HOSTS

EXPECTED = {
    "rubrics": {"get": READ | HOSTS, "post": CHANGE | HOSTS},
    "built-in-rubrics": {"get": READ | HOSTS},
    "rubric": {"get": READ, "put": CHANGE | HOSTS},
    "studies": {"get": ANYONE, "post": ANYONE},
    "study": {"get": READ, "patch": CHANGE, "delete": OWN},
    "study-copy": {"post": SPEND},
    "arm": {"patch": CHANGE, "delete": CHANGE},
    "items": {"get": READ, "put": CHANGE},
    "participant": {"get": READ, "delete": OWN},
    "pretrained": {"get": CHANGE},
    **{
        f"{name}-resume": {"post": SPEND} for name in ("run", "training", "classifier", "estimator")
    },
    "estimates": {"post": SPEND},
    **{
        name: {"get": READ, "post": SPEND}
        for name in ("runs", "trained-models", "classifiers", "estimators")
    },
    **{name: {"get": READ, "post": CHANGE} for name in ("labels", "gold-sets")},
    **{
        name: {"get": READ, "delete": CHANGE}
        for name in ("label-set", "run", "trained-model", "classifier", "estimator")
    },
    **{name: {"get": ENTER} for name in ("votes", "vote")},
    **{name: {"get": ADJUDICATE} for name in ("ties", "tie")},
    **{name: {"post": ADJUDICATE} for name in ("tie-label", "tie-decision", "tie-withdraw")},
    **{
        name: {"post": CHANGE}
        for name in (
            *("study-open", "study-pause", "study-close", "arms", "exclude", "restore"),
            *("run-estimate", "run-pause", "run-cancel", "job-cancel"),
        )
    },
    **{
        name: {"get": READ}
        for name in (
            *("study-file", "item", "label-sets", "participants", "connections", "run-calls"),
            *("jobs", "job", "reports", "report", "report-file", "gold-set", "datasheet", "export"),
            *("weights", "estimate"),
        )
    },
}


def test_every_endpoint_as_a_stranger_an_outsider_and_each_role(standin):
    study, ids = busy_study(standin)
    scripts = {"owner": Script(study.owner), "outsider": Script(StudyFactory().owner)}
    for role in ANYONE - HOSTS:
        scripts[role] = Script(user := UserFactory(is_guest=True))
        Membership.objects.create(study=study, user=user, role=role)
    assert {name for _, name, _ in ROUTES} == EXPECTED.keys()
    wrong = []
    for route, name, view in ROUTES:
        arguments = arguments_for(route, re.findall(r":(\w+)>", route), ids)
        address = reverse(f"api:{name}", kwargs=arguments)
        methods = set(view_named(view).cls().allowed_methods) - {"HEAD", "OPTIONS"}
        assert {method.lower() for method in methods} == EXPECTED[name].keys(), name
        for method, allowed in EXPECTED[name].items():
            assert getattr(Client(), method)(address).status_code == 401
            for role, script in scripts.items():
                with transaction.atomic():
                    response = getattr(script.client, method)(address, format="json")
                    response.getvalue()
                    transaction.set_rollback(True)
                if role in allowed:
                    fitting = (
                        {200}
                        if method == "get" and name != "weights"
                        else {200, 201, 202, 204, 400}
                    )
                elif "slug" in arguments:
                    fitting = {403} if role in ENTER else {404}
                else:
                    fitting = {403, 404}
                if response.status_code not in fitting:
                    wrong.append((name, method, role, response.status_code))
    assert wrong == []


def test_ids_of_another_study_lead_nowhere(standin):
    theirs, ids = busy_study(standin)
    own = Script(theirs.owner, mine := StudyFactory(owner=theirs.owner))
    tried = 0
    for route, name, _ in ROUTES:
        names = re.findall(r":(\w+)>", route)
        if "slug" in names and ("<int:" in route or "question" in names):
            arguments = arguments_for(route, names, ids | {"slug": mine.slug})
            address = reverse(f"api:{name}", kwargs=arguments).removeprefix("/api")
            body = {"arm": {"rubric": "toxicity-plain"}, "tie-label": {"answers": {}}}
            body["tie-decision"] = {"value": 1, "shown": ""}
            for method in EXPECTED[name]:
                own.send(method, address, body.get(name) if method != "get" else None, 404)
                tried += 1
    assert tried > 20
    own.get("labels/", 404, label_set=ids["label_set"])
    assert own.all("labels/", item_id=ids["item_id"]) == []


def test_a_guest_makes_no_study_and_starts_no_run(study, standin):
    connect(standin)
    guest = Script(UserFactory(is_guest=True), study)
    Membership.objects.create(study=study, user=guest.user, role="researcher")
    new = {"name": "mine", "arms": [{"rubric": "toxicity-plain"}]}
    assert "may not make studies" in guest.refusal("post", "/studies/", new, 403)
    assert "guest" in guest.refusal("post", "runs/", {"budget": 1}, 403)
    assert not guest.user.rubrics.exists()


def test_a_revoked_token_stops_working(api):
    api.get("")
    tokens.revoke(api.user, api.user.api_tokens.get().name)
    assert api.refusal("get", "", status=401) == "This token is unknown or revoked."


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer a b", "Bearer \xff", "Basic YTpi"])
def test_a_bad_header_is_a_401(header):
    response = Client().get("/api/studies/", headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_session_reads_but_changes_nothing_without_the_csrf_token(study):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(study.owner)
    address = f"/api/studies/{study.slug}/"
    assert "no-store" in browser.get(address)["Cache-Control"]
    assert browser.post(f"{address}pause/").status_code == 403
    assert browser.get(address).json()["state"] == "open"


def test_the_rate_is_counted_for_each_user(api, monkeypatch):
    monkeypatch.setitem(UserRateThrottle.THROTTLE_RATES, "user", "3/minute")
    for _ in range(3):
        api.get("")
    response = api.client.get(api.address(""))
    assert response.status_code == 429
    assert 0 < int(response["Retry-After"]) <= 60
    Script(UserFactory()).get("/studies/")
