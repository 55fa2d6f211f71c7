"""Links that set a new password, by mail or by command."""

import logging
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from accounts.models import User

log = logging.getLogger(__name__)

BETWEEN_MAILS = timedelta(minutes=5)


def reset_path(user: User) -> str:
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password-choose", args=[uid, default_token_generator.make_token(user)])


def mail_reset_links(address: str) -> None:
    """To each account with that address. The asker learns nothing, and can't flood a mailbox."""
    now = timezone.now()
    due = User.objects.filter(email__iexact=address, is_active=True).exclude(
        reset_mailed_at__gt=now - BETWEEN_MAILS
    )
    for user in due:
        if not due.filter(pk=user.pk).update(reset_mailed_at=now):  # two requests race
            continue
        context = {"name": user.username, "link": settings.PUBLIC_URL + reset_path(user)}
        text = render_to_string("accounts/reset_mail.txt", context)
        try:
            send_mail("Choose a new password for Rubricate", text, None, [user.email])
        except OSError as error:
            log.error("A reset mail was not sent (%s).", error)


def network_of(request: HttpRequest) -> str | None:
    """What failed sign-ins are counted by. With IPv6, one subscriber has a whole /64."""
    try:
        address = ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:  # some proxies add a port, or write "unknown"
        return None
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False)[0])
    return str(address)
