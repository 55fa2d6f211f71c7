from typing import Any

from django import template
from django.urls import reverse
from django.utils.encoding import escape_uri_path

from accounts.models import User
from annotation.roles import RIGHTS, Right

register = template.Library()

TABS = {
    "": "Overview",
    "items/": "Items",
    "participants/": "Participants",
    "prolific/": "Prolific",
    "models/": "Models",
    "reports/": "Reports",
    "gold/": "Gold",
    "export/": "Export",
    "team/": "Team",
    "settings/": "Settings",
}


@register.inclusion_tag("console/tabs.html", takes_context=True)
def study_tabs(context: template.RequestContext) -> dict[str, Any]:
    root = reverse("study", args=[context["study"].slug])
    below = escape_uri_path(context.request.path).removeprefix(root)
    current = next((part for part in TABS if part and below.startswith(part)), "")
    tabs = [
        {"url": root + part, "label": label, "current": part == current}
        for part, label in TABS.items()
        if part != "prolific/" or context["study"].recruitment == "prolific"
    ]
    return {"tabs": tabs}


@register.simple_tag
def rights_anywhere(user: User) -> dict[str, bool]:
    """For what is outside any study: whether they have each right on some study, or could."""
    if not user.is_guest:
        return dict.fromkeys(Right, True)
    roles = set(user.memberships.exclude(study__state="deleted").values_list("role", flat=True))
    return {right: any(right in RIGHTS[role] for role in roles) for right in Right}
