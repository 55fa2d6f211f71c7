"""Adding researchers, and the links that sign them in."""

from itertools import count

from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.urls import reverse

from accounts.models import User
from tabular.errors import InputError, did_you_mean


class SignInTokens(PasswordResetTokenGenerator):
    """Good for one use, since the time of the last sign-in is part of the hash."""

    key_salt = "accounts.researchers.SignInTokens"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        # Django's own value drops the microseconds, so a link could work twice within a second.
        return f"{user.pk}{user.password}{user.last_login}{timestamp}"


def first_researcher() -> User:
    """The oldest account that is neither a guest's nor disabled. Where there is none, it is made,
    with no password."""
    if user := User.objects.filter(is_active=True, is_guest=False).order_by("pk").first():
        return user
    others = User.objects.exclude(is_active=True, is_guest=False)
    names = (f"researcher-{n}" if n > 1 else "researcher" for n in count(1))
    name = next(name for name in names if not others.filter(username=name).exists())
    defaults = {"password": make_password(None), "is_superuser": True}
    return User.objects.get_or_create(username=name, defaults=defaults)[0]


def add_researcher(username: str) -> User:
    user = User(username=username, password=make_password(None))
    try:
        user.full_clean()
    except ValidationError as error:
        raise InputError(error.messages[0]) from error
    user.save()
    return user


def find_researcher(username: str | None) -> User:
    """The researcher of that name or, given none, the first one."""
    if username is None:
        return first_researcher()
    if user := User.objects.filter(username=username).first():
        return user
    known = User.objects.values_list("username", flat=True)
    raise InputError(f"There is no researcher “{username}”. {did_you_mean(username, known)}")


def find_active(username: str | None) -> User:
    if not (user := find_researcher(username)).is_active:
        raise InputError(f"{user} is disabled. To undo that: rubricate researcher enable {user}")
    return user


def sign_in_path(user: User) -> str:
    return reverse("sign-in-by-link", args=[user.pk, SignInTokens().make_token(user)])
