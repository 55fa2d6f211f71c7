"""Whom the names in an archive stand for here.

A name proves nothing: the same one can be someone else's on this server. So, unless an operator
vouches for the archive, each person but the importer becomes an account that can't sign in.
"""

from itertools import count

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError

from accounts.models import User
from annotation.models import Membership, RubricVersion, Study
from annotation.roles import Role
from archive.format import Row
from archive.tables import RUBRICS, TABLES, TEAM
from criteria import parse_rubric
from tabular.errors import InputError


class People:
    """While the import is hidden, each person is a stand-in whose name starts with its mark."""

    def __init__(self, importer: User, mark: str, *, vouched: bool) -> None:
        self.importer, self.mark, self.vouched = importer, mark, vouched
        self.named: dict[str, tuple[str, bool]] = {}
        self.reused: dict[int, str] = {}

    def admit(self, row: Row) -> None:
        try:
            User._meta.get_field("username").clean(row["username"], None)
        except ValidationError as error:
            raise InputError(f"username: {error.messages[0]}") from error
        stand_in = f"{self.mark}{row['id']}"
        self.named[stand_in] = row["username"], row["is_guest"]
        row.update(username=stand_in, password=make_password(None), is_active=False, is_guest=True)

    def admit_rubric(self, row: Row) -> None:
        """A version that its owner here has already, with the same number, is that one."""
        parse_rubric(row["source"])
        name, _ = self.named[User.objects.get(pk=row["owner"]).username]
        same = {key: row[key] for key in ("name", "number", "source")}
        owner = self._account(name) or self.importer
        if known := RubricVersion.objects.filter(owner=owner, **same).first():
            row["pk"], self.reused[known.pk] = known.pk, known.source

    def publish(self, study: Study) -> list[str]:
        """Inside the transaction that publishes the study. Returns what the user should know."""
        reused = RubricVersion.objects.select_for_update(no_key=True).filter(pk__in=self.reused)
        if dict(reused.values_list("pk", "source")) != self.reused:
            raise InputError("One of its rubrics was edited here during the import. Import again.")
        made, absent = [], []
        for stand_in in User.objects.filter(username__startswith=self.mark).order_by("pk"):
            if stand_in.username == self.mark:
                stand_in.delete()
                continue
            name, is_guest = self.named[stand_in.username]
            if account := self._account(name):
                _hand_over(stand_in, account, study)
            elif self.vouched:
                stand_in.username, stand_in.is_active, stand_in.is_guest = name, True, is_guest
                stand_in.save()
                made.append(name)
                continue
            else:
                absent.append(name)
            _give_rubrics(stand_in, account or self.importer)
            if account and not stand_in.rubrics.exists():
                stand_in.delete()
            else:
                stand_in.username = _free_name(name)
                stand_in.save()
        Membership.objects.update_or_create(
            study=study, user=self.importer, defaults={"role": Role.OWNER}
        )
        notes = {
            "These accounts are new, and need a sign-in link (`rubricate researcher`)": made,
            "These people keep the credit for their work, and need an invitation to go on": absent,
        }
        return [f"{text}: {', '.join(names)}." for text, names in notes.items() if names]

    def _account(self, name: str) -> User | None:
        if self.vouched:
            return User.objects.filter(username=name).first()
        return self.importer if name == self.importer.username else None


def _hand_over(stand_in: User, account: User, study: Study) -> None:
    if study.memberships.filter(user=account).exists():
        TEAM.rows(study).filter(user=stand_in).delete()
    for table in TABLES:
        for column, target in table.references():
            if target is User and table is not RUBRICS:
                table.model._base_manager.filter(**{column: stand_in}).update(**{column: account})


def _give_rubrics(stand_in: User, owner: User) -> None:
    """Labels and datasheets cite a version's number. Where it is taken, the stand-in keeps it."""
    for version in stand_in.rubrics.all():
        if not owner.rubrics.filter(name=version.name, number=version.number).exists():
            version.owner = owner
            version.save(update_fields=["owner"])


def _free_name(name: str) -> str:
    stem = f"{name.partition('@archive')[0][:130]}@archive"
    taken = set(User.objects.filter(username__startswith=stem).values_list("username", flat=True))
    names = (stem + f"-{n}" * (n > 1) for n in count(1))
    return next(each for each in names if each not in taken)
