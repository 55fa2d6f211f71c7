"""Who may spend the server's money, and who may see Prolific's ids."""

from django.contrib.auth.models import Permission

from accounts.models import User
from annotation.models import Study
from annotation.roles import Right
from recruitment.models import Listing
from tabular.errors import InputError


def may_spend(user: User) -> bool:
    """Being in a study is not enough, since any researcher can make one."""
    return user.has_perm("recruitment.spend")


def let_spend(user: User, allowed: bool) -> None:
    if user.is_superuser and not allowed:
        raise InputError(f"{user} is an operator of this server, and has every right.")
    permission = Permission.objects.get(content_type__app_label="recruitment", codename="spend")
    (user.user_permissions.add if allowed else user.user_permissions.remove)(permission)


def owns(user: User, study: Study) -> bool:
    return study.allows(user, Right.OWN)


def may_pay(user: User, listing: Listing) -> bool:
    """Without the API, paying means handling the ids."""
    return may_spend(user) if listing.connected else owns(user, listing.study)


def check_may_spend(user: User) -> None:
    if not may_spend(user):
        raise InputError(
            "You may not spend with this server's Prolific token. Its operator can allow it: "
            f"rubricate prolific allow {user}"
        )


def check_owns(user: User, study: Study) -> None:
    if not owns(user, study):
        raise InputError("Only the study's owner handles Prolific ids and pay.")


def check_may_pay(user: User, listing: Listing) -> None:
    if listing.connected:
        check_may_spend(user)
    else:
        check_owns(user, listing.study)
