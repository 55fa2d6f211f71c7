"""Every route, as everyone, with a real object behind each id: a 404 here is a refusal."""

import re
from copy import deepcopy
from types import SimpleNamespace
from urllib.parse import urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup, SoupStrainer
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from accounts.passwords import reset_path
from accounts.researchers import sign_in_path
from annotation import teams
from annotation.ballots import find_ballot
from annotation.logbook import OPERATOR
from annotation.models import ImportedSet
from archive import transfers
from jobs.models import Job
from recruitment.models import Listing
from reports.gold import seal_gold
from reports.pages import PAGES
from tests.factories import StudyFactory, UserFactory, texts, threads
from tests.openai_standin import StandIn
from tests.people import Person
from tests.test_api.test_rights import EXPECTED as ENDPOINTS
from tests.test_llm_autolabel.helpers import command, connect, start, worked
from tests.test_recruitment.helpers import Visitor, link_to
from tests.test_teams.helpers import member, signed_in
from tests.test_teams.routes import ANYONE, CHANGERS, OUTSIDER, ROUTES, SPENDERS, STUDY, TEAM

PROLIFIC_ID = "abcdef0123456789abcdef01"
THREADS = {"rubrics": {"arm": "reply-reaction"}, "recruitment": "prolific", "labels_per_item": 2}


def routes_in(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern).removeprefix("^")
        if isinstance(each, URLResolver):
            yield from routes_in(each.url_patterns, route)
        else:
            yield route, each.name


def team_of(study):
    users = {role: member(study, role) for role in ("reader", "adjudicator", "annotator")}
    users |= {"owner": study.owner, "guest researcher": member(study, "researcher")}
    users |= {"researcher": member(study, "researcher", is_guest=False)}
    return {who: signed_in(user) for who, user in users.items()}


@pytest.fixture
def standin():
    with StandIn() as server:
        yield server


@pytest.fixture
def world(db, standin, tmp_path):
    """A study that has one of everything."""
    rows = [row | {"toxicity": n / 10} for n, row in enumerate(threads(3, 2))]
    study, other = (StudyFactory(rows=rows, **THREADS) for _ in range(2))
    arm, item, newcomer = study.arms.get(), study.items().first(), UserFactory()
    visitor = Visitor(study, link_to(study, PROLIFIC_ID))
    for each, n in [(visitor, 0), (Visitor(study), -1)]:
        each.start()
        options = [tag["value"] for tag in each.main.select("[name='0-reaction']")]
        each.work(lambda text, answer=options[n]: {"reaction": answer})
    (tmp_path / "old.csv").write_text(f"item,rater,reaction\n{item.key},ann,{options[0]}\n")
    assert command("labels", "import", study.slug, tmp_path / "old.csv").exit_code == 0
    command("scores", "import", study.slug, "--column", "toxicity")
    ballot = find_ballot(study, "arm")
    [invitation] = teams.invite(study, "reader", OPERATOR)
    clients = team_of(study) | {"stranger": Client(), "participant": visitor.client}
    clients |= dict.fromkeys(OUTSIDER, signed_in(other.owner))
    run = worked(start(study, connect(standin)))
    gold = seal_gold(ballot, keep_ties=True)
    report = clients["owner"].get(f"/studies/{study.slug}/reports/agreement/").text
    *_, uid, reset_token, _ = reset_path(newcomer).split("/")
    model = {"name": "m", "dataset": study.dataset, "outcome": "reaction", "fields": ["reply"]}
    return SimpleNamespace(
        client=Client(),
        clients=clients,
        other=other,
        slug=study.slug,
        token=study.token,
        arm=arm.pk,
        rubric=arm.rubric_id,
        builtin="toxicity-plain",
        item=item.pk,
        participant=visitor.participant.pk,
        key=visitor.participant.key,
        submission=visitor.submission.pk,
        payout=Listing.of(study).payouts.create(by_api=False, people=0, amount=0).pk,
        imported=ImportedSet.objects.get().label_set_id,
        run=run.pk,
        scorer=study.scorers.get().pk,
        trained=study.trained_models.create(**model, base_model="tfidf", plan={}).pk,
        classifier=study.classifiers.create(**model, pretrained="none").pk,
        estimator=study.estimators.create(
            name="e", dataset=study.dataset, method="tfidf", plan={}
        ).pk,
        source=ballot.source.pk,
        outcome=ballot.outcome.name,
        gold=gold.number,
        report="agreement",
        plot=re.search(r"/plots/([\w-]+)\.svg", report)[1],
        table=re.search(r"/([\w-]+)\.tex", report)[1],
        csv="csv",
        labels="labels",
        member=study.memberships.get(role="reader").pk,
        invitation=study.invitations.get().pk,
        invitation_key=invitation.split("/")[-2],
        newcomer=newcomer.pk,
        newcomer_uid=uid,
        reset_token=reset_token,
        sign_in_token=sign_in_path(newcomer).split("/")[-2],
        archive_import=Job.objects.create(
            kind=transfers.IMPORT, subject=f"user:{study.owner.pk}:a", state="failed"
        ).pk,
    )


def ask(world, who, method, route, **instead):
    """The answer to a request that leaves no trace. Its body is read into `seen`."""
    expected, values = ROUTES[route], vars(world) | instead
    ids = iter(expected.ids.split())
    path = "/" + re.sub(r"<[^>]+>", lambda _: str(values[next(ids)]), route)
    data = {name: values.get(value, value) for name, value in (expected.data or {}).items()}
    client = world.client
    client.cookies = deepcopy(world.clients[who].cookies)
    with transaction.atomic():
        response = client.get(path) if method == "get" else client.post(path, data)
        body = b"".join(response.streaming_content) if response.streaming else response.content
        transaction.set_rollback(True)
    response.seen = body.decode(errors="replace")
    return response


def is_refusal(world, response):
    place, path = response.get("Location", ""), response.wsgi_request.path
    to_the_door = place == f"/s/{world.token}/" and "/resume/" not in path
    return response.status_code in (403, 404, 405) or "/sign-in/?next=" in place or to_the_door


def closed_offers(who, address, html):
    """The links and forms on a page that its viewer may not use."""
    page = BeautifulSoup(html, "html.parser", parse_only=SoupStrainer(["a", "form"]))
    for tag in page.find_all(["a", "form"]):
        if tag.get("method") == "dialog" or (tag.name == "form" and not tag.button):
            continue
        target = tag.get("href") or tag.get("action", "")
        path = urlsplit(urljoin(address, target)).path
        if urlsplit(target).netloc:
            continue
        if who not in getattr(ROUTES[resolve(path).route], tag.get("method", "get")):
            yield f"{address} offers {who} {tag.get('method', 'get')} {path}"


def test_every_route_has_an_expectation():
    """The API's endpoints are walked with tokens, by the test that holds their table."""
    found = set(routes_in(get_resolver().url_patterns))
    endpoints = {(r, name) for r, name in found if r.startswith("api/") and name in ENDPOINTS}
    assert {route for route, _ in found - endpoints} == set(ROUTES)


def test_each_route_admits_its_people_and_no_others(world):
    faults, with_the_id = [], set()
    for route, expected in ROUTES.items():
        for method in ("get", "post"):
            for who in ["stranger"] if route == "api/schema/" else sorted(ANYONE):  # it is slow
                response = ask(world, who, method, route)
                if is_refusal(world, response) == (who in getattr(expected, method)):
                    faults.append(f"{who}: {method} {route} gave {response.status_code}")
                if route.startswith(STUDY) and who not in TEAM:
                    assert response.status_code in (302, 404, 405), (who, route)
                if PROLIFIC_ID in response.seen:
                    with_the_id.add(who)
                if world.token in response.seen and who in TEAM - CHANGERS and route[:2] != "s/":
                    faults.append(f"{who}: {route} shows the annotators' link")
                if who not in SPENDERS | OUTSIDER and "<form" in response.seen:
                    faults += closed_offers(who, response.wsgi_request.path, response.seen)
    assert not faults, "\n".join(sorted(set(faults)))
    assert with_the_id == {"owner"}

    # A study of one's own is no way to the objects of another.
    [outsider] = OUTSIDER
    for route, expected in ROUTES.items():
        for method in ("get", "post"):
            if route.startswith(STUDY) and "<int:" in route and getattr(expected, method):
                response = ask(world, outsider, method, route, slug=world.other.slug)
                assert response.status_code in (302, 404), (method, route)


@pytest.mark.parametrize("stage", ["no items", "draft", "labelled"])
def test_no_page_offers_what_the_role_may_not_do(db, stage, standin):
    study = StudyFactory(
        rows=texts(4), rubrics={"a": "toxicity-criteria"}, labels_per_item=2, opened=False
    )
    paths = [r for r in ROUTES if r.startswith(STUDY) and "<" not in r.removeprefix(STUDY)]
    paths = [path.removeprefix(STUDY) for path in paths if ROUTES[path].get]
    if stage == "no items":
        study.dataset = None
        study.save()
    if stage == "labelled":
        command("study", "open", study.slug)
        for answers in (
            {"direction": "external", "aggression": "noun_phrase"},
            {"direction": "internal"},
        ):
            Person(study).start().work(lambda text, answers=answers: answers)
        paths += [f"models/{worked(start(study, connect(standin))).pk}/"]
        paths += [f"reports/{slug}/" for slug, page in PAGES.items() if page.fits(study)]
    clients, faults = team_of(study), []
    for who in ("guest researcher", "reader", "adjudicator"):
        for path in ["/", *(f"/studies/{study.slug}/{path}" for path in paths)]:
            response = clients[who].get(path)
            if response.status_code == 200 and "html" in response["Content-Type"]:
                faults += closed_offers(who, path, response.text)
                assert who in CHANGERS or study.token not in response.text, (who, path)
    assert not faults, "\n".join(sorted(set(faults)))
