"""Any owner can invite anyone. So a guest works in the studies that they were invited to, and
what all studies share (LLM connections, the processors, room for new studies) is the operator's
to give."""

from django.core.exceptions import PermissionDenied

from accounts.models import User
from tabular.errors import InputError


class NotAllowedError(InputError, PermissionDenied):
    """The request is sound, but this user may not make it."""


def check_not_guest(user: User, deed: str) -> None:
    """`deed` goes after "may not", as in "start LLM runs"."""
    if user.is_guest:
        raise NotAllowedError(
            f"A guest of this server may not {deed}. Its operator can allow it: "
            f"rubricate researcher admit {user}"
        )


def set_guest(user: User, is_guest: bool) -> None:
    if user.is_superuser and is_guest:
        raise InputError(f"{user} is an operator of this server, and has every right.")
    User.objects.filter(pk=user.pk).update(is_guest=is_guest)
