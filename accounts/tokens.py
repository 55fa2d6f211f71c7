"""API tokens. A secret is shown once, and only its digest is kept."""

import hashlib
import secrets
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from accounts.models import ApiToken, User
from tabular.errors import InputError, did_you_mean

PREFIX = "rubricate_"  # so that a secret scanner can find a leaked one
MAX_NAME = 100
USE_IS_NOTED_EVERY = timedelta(minutes=5)  # so that reading through the API seldom writes


def digest(secret: str) -> str:
    """A fast hash is enough, since a secret has 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(user: User, name: str) -> str:
    """A new token's secret."""
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise InputError(f"Give the token a name of one line, with at most {MAX_NAME} characters.")
    secret = PREFIX + secrets.token_urlsafe(32)
    try:
        with transaction.atomic():
            user.api_tokens.create(name=name, digest=digest(secret))
    except IntegrityError as error:
        raise InputError(f"There is a token named “{name}” already.") from error
    return secret


def user_of(secret: str) -> User | None:
    """None if the token is unknown or revoked, or its account is disabled."""
    tokens = ApiToken.objects.filter(digest=digest(secret), user__is_active=True)
    if (token := tokens.select_related("user").first()) is None:
        return None
    now = timezone.now()
    if token.used_at is None or now - token.used_at > USE_IS_NOTED_EVERY:
        ApiToken.objects.filter(pk=token.pk).update(used_at=now)
    return token.user


def revoke(user: User, name: str) -> None:
    if not user.api_tokens.filter(name=name).delete()[0]:
        hint = did_you_mean(name, user.api_tokens.values_list("name", flat=True))
        raise InputError(f"{user} has no token “{name}”. {hint}")
