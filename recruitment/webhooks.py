"""Hearing from Prolific the moment that a submission changes."""

import base64
import hmac
import json

from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from recruitment import statuses
from recruitment.api import Api, ProlificError
from recruitment.models import Listing, Submission, Webhook

EVENT = "submission.status.change"


def is_possible() -> bool:
    return str(settings.PUBLIC_URL).startswith("https:")


def subscribe(listing: Listing) -> None:
    """One subscription serves a workspace. Safe to repeat, which also revives a disabled one."""
    api, workspace = Api(listing), {"workspace_id": listing.workspace}
    # A new secret would replace the old, and break whatever else listens to the workspace.
    secrets = api.get("hooks/secrets/", **workspace)["results"]
    secret = secrets[0] if secrets else api.post("hooks/secrets/", workspace)
    wanted = {"event_type": EVENT, "target_url": settings.PUBLIC_URL + reverse("prolific:webhook")}
    enabled = api.get("hooks/subscriptions/", is_enabled="true", **workspace)["results"]
    if not any(wanted.items() <= each.items() for each in enabled):
        made = api.send("POST", "hooks/subscriptions/", json=workspace | wanted)
        confirmation = {"secret": made.headers.get("X-Hook-Secret")}
        # The API reference wraps this one answer in a list, which may be a slip.
        [subscription] = made.json().get("results") or [made.json()]
        api.post(f"hooks/subscriptions/{subscription['id']}/", confirmation, repeatable=True)
    Webhook.objects.update_or_create(
        workspace=listing.workspace, defaults={"secret": secret["value"]}
    )


def is_signed(timestamp: str, body: bytes, signature: str) -> bool:
    digests = (
        hmac.digest(secret.encode(), timestamp.encode() + body, "sha256")
        for secret in Webhook.objects.values_list("secret", flat=True)
    )
    return any(constant_time_compare(base64.b64encode(each), signature) for each in digests)


def receive(body: bytes) -> None:
    """An event only prompts a reading, so one that is repeated or out of order does no harm."""
    event = json.loads(body)
    if event.get("event_type") != EVENT:
        return
    named = Submission.objects.filter(remote_id=event["resource_id"]).exclude(
        status=event.get("status", "?")
    )
    named = named.exclude(proof=Submission.Proof.REFUTED)
    for submission in named.select_related("listing__study", "participant"):
        if submission.listing.connected:
            try:
                statuses.read_again(Api(submission.listing, hurry=True), submission)
            except ProlificError:
                submission.listing.update(due_at=timezone.now())
