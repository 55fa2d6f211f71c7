"""Creating, publishing and steering the study on Prolific."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from django.utils import timezone
from django.utils.html import format_html_join

from annotation.models import Study
from recruitment import acts, webhooks
from recruitment.api import Api, ProlificError
from recruitment.codes import KINDS, Kind
from recruitment.filters import filters_from
from recruitment.links import QUERY
from recruitment.models import Listing, Submission
from recruitment.money import CURRENCIES, money
from tabular.errors import InputError

MOVES = {"PUBLISH": "Publish", "PAUSE": "Pause", "START": "Resume", "STOP": "Stop"}


@dataclass(frozen=True)
class Draft:
    project: str
    name: str
    description: str
    reward: int
    minutes: int
    places: int
    warning: str = ""  # "sensitive" or "explicit"
    filters: str = ""
    signed: bool = False


@dataclass(frozen=True)
class Quote:
    """Of publishing, or of more places. `cost` includes Prolific's fees and VAT."""

    places: int
    cost: int
    balance: int
    remote: dict[str, Any]


def projects(listing: Listing) -> list[tuple[str, str]]:
    api = Api(listing)
    return [
        (project["id"], f"{workspace['title']}: {project['title']}")
        for workspace in api.get("workspaces/")["results"]
        for project in api.get(f"workspaces/{workspace['id']}/projects/")["results"]
    ]


def save_draft(listing: Listing, who: object, draft: Draft, entry_url: str) -> None:
    """A draft costs nothing, and nobody sees it."""
    api = Api(listing)
    if listing.remote_id:
        read_study(listing)
    if not listing.is_draft:
        raise InputError("The study is published already.")
    account = _account(api, draft.project)
    if draft.reward * 60 < (least := CURRENCIES[account["currency"]].least) * draft.minutes:
        raise InputError(
            f"That is under Prolific's minimum of {money(least, account['currency'])} an hour."
        )
    body = _body(listing, draft) | {"external_study_url": entry_url + QUERY, "filters": []}
    if draft.filters.strip():
        offered = api.get("filters/", workspace_id=account["workspace"])["results"]
        body["filters"] = filters_from(draft.filters, offered)
    with acts.attempt(listing, who, "Save the draft on Prolific"):
        if listing.remote_id:
            api.send("PATCH", f"studies/{listing.remote_id}/", json=body, repeatable=True)
        else:
            made = api.post("studies/", body)["id"]
            # Two clicks make two drafts, and only the first can be published from here.
            Listing.objects.filter(pk=listing.pk, remote_id="").update(remote_id=made)
            listing.refresh_from_db(fields=["remote_id"])
    listing.update(form=vars(draft), due_at=timezone.now(), **account)
    read_study(listing)


def connect(listing: Listing, who: object, remote_id: str) -> None:
    """Follow a study that was made on Prolific's site."""
    api = Api(listing)
    if listing.submissions.filter(proof=Submission.Proof.VERIFIED).exists():
        raise InputError("People have come from the connected study, so it stays connected.")
    remote = api.get(f"studies/{remote_id}/")
    _check_link(listing, remote)
    listing.update(remote_id=remote_id, due_at=timezone.now(), **_account(api, remote["project"]))
    _take_in(listing, remote)
    acts.note(listing, who, f"Connect to “{remote['name']}”")
    listen(listing, who)


def read_study(listing: Listing) -> dict[str, Any]:
    remote: dict[str, Any] = Api(listing).get(f"studies/{listing.remote_id}/")
    _take_in(listing, remote)
    return remote


def quote(listing: Listing, places: int | None = None) -> Quote:
    """For a draft as it stands on Prolific, or for raising a published study to `places`."""
    api, remote = Api(listing), read_study(listing)
    if listing.is_draft:
        places, more, cost = listing.places, listing.places, remote.get("total_cost")
    elif places is None:
        raise InputError("The study is published already.")
    elif (more := places - listing.places) > 0:
        cost = None
    else:
        raise InputError(f"The study has {listing.places:,} places already.")
    if not cost:
        asked = {"reward": listing.reward, "total_available_places": more}
        cost = api.post("study-cost-calculator/", asked, repeatable=True)["total_cost"]
    balance = api.get(f"workspaces/{listing.workspace}/balance/")["available_balance"]
    return Quote(places, round(cost), balance, remote)


def buy(listing: Listing, who: object, places: int, cost: int) -> None:
    """Publish, or add places, at the cost that they confirmed. A repeat buys nothing more."""
    now = quote(listing, places)
    if (now.places, now.cost) != (places, cost):
        raise InputError("The cost has changed since you saw it, so nothing was bought.")
    if listing.study.state != Study.State.OPEN:
        raise InputError("Open the study here first, or the people that you pay can't begin.")
    _check_link(listing, now.remote)
    terms = f"{places:,} places, for {money(cost, listing.currency)}"
    if listing.is_draft:
        listen(listing, who)
        move(listing, who, "PUBLISH", f" with {terms}")
        return
    with acts.attempt(listing, who, f"Raise the study to {terms} more"):
        body = {"total_available_places": places}
        Api(listing).send("PATCH", f"studies/{listing.remote_id}/", json=body, repeatable=True)
    listing.update(places=places, due_at=timezone.now())


def move(listing: Listing, who: object, action: str, terms: str = "") -> None:
    if action == "START" and listing.study.state != Study.State.OPEN:
        raise InputError("Open the study here first.")
    listing.update(due_at=timezone.now())
    with acts.attempt(listing, who, f"{MOVES[action]} the study on Prolific{terms}"):
        remote = Api(listing).post(f"studies/{listing.remote_id}/transition/", {"action": action})
    listing.update(status=remote["status"])


def check_can_delete(study: Study) -> None:
    listing = Listing.objects.filter(study=study, status="ACTIVE").first()
    if listing and listing.connected:
        raise InputError("Prolific is still sending people to this study. Stop recruiting first.")


def listen(listing: Listing, who: object) -> None:
    """Polling does the same a little later, so a failure here stops nothing."""
    if webhooks.is_possible():
        try:
            webhooks.subscribe(listing)
        except ProlificError as error:
            acts.note(listing, who, "Subscribe to Prolific's webhook", str(error))


def _account(api: Api, project: str) -> dict[str, str]:
    workspace = api.get(f"projects/{project}/")["workspace"]
    currency = api.get(f"workspaces/{workspace}/balance/")["currency_code"]
    if currency not in CURRENCIES:
        raise InputError(f"The workspace pays in {currency}. Only USD and GBP are supported.")
    return {"workspace": workspace, "currency": currency}


def _take_in(listing: Listing, remote: dict[str, Any]) -> None:
    listing.update(
        status=remote["status"],
        link=remote.get("external_study_url") or "",
        reward=round(remote["reward"]),
        minutes=round(remote["estimated_completion_time"]),
        places=round(remote["total_available_places"]),
        signed=bool(remote.get("is_external_study_url_secure")),
    )


def _check_link(listing: Listing, remote: dict[str, Any]) -> None:
    link = urlsplit(remote.get("external_study_url") or "")
    whole = set(QUERY[1:].split("&")) <= set(link.query.split("&"))
    if link.path != listing.study.entry_path or not whole:
        raise InputError("The study on Prolific does not have this study's link. Paste it there.")
    theirs = {each["code"] for each in remote.get("completion_codes") or ()}
    if missing := [KINDS[kind].name for kind in KINDS if listing.codes[kind] not in theirs]:
        raise InputError(f"The study on Prolific lacks these codes: {', '.join(missing)}.")


def _body(listing: Listing, draft: Draft) -> dict[str, Any]:
    paragraphs = ([line] for line in draft.description.splitlines() if line.strip())
    return {
        "project": draft.project,
        "name": draft.name,
        "internal_name": listing.study.name,
        "description": format_html_join("", "<p>{}</p>", paragraphs),
        "prolific_id_option": "url_parameters",
        "reward": draft.reward,
        "estimated_completion_time": draft.minutes,
        "total_available_places": draft.places,
        "content_warnings": [draft.warning] if draft.warning else [],
        "content_warning_details": listing.study.content_warning if draft.warning else "",
        "completion_codes": [_code(listing.codes[name], kind) for name, kind in KINDS.items()],
        # Only some workspaces have it, so the others are not sent it.
        **(
            {"is_external_study_url_secure": draft.signed} if draft.signed or listing.signed else {}
        ),
    }


def _code(code: str, kind: Kind) -> dict[str, Any]:
    review, give_back = {"action": "MANUALLY_REVIEW"}, {"action": "REQUEST_RETURN"}
    action = review if kind.pays else give_back | {"return_reason": kind.return_reason}
    return {"code": code, "code_type": kind.code_type, "actions": [action]}
