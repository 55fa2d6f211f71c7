"""The roles on a study, and what each may do."""

from enum import StrEnum

from django.db import models


class Role(models.TextChoices):
    OWNER = "owner", "Owner"
    RESEARCHER = "researcher", "Researcher"
    READER = "reader", "Read-only"
    ADJUDICATOR = "adjudicator", "Adjudicator"
    ANNOTATOR = "annotator", "Annotator"


class Right(StrEnum):
    ENTER = "enter"  # open the study in the console, which shows no more than its name and state
    READ = "read"  # see and download items, labels, reports and settings
    LABEL = "label"  # take part under their own name
    ADJUDICATE = "adjudicate"  # break ties
    CHANGE = "change"  # set up, run, exclude, seal
    OWN = "own"  # the team, Prolific ids, erasing a participant, deleting the study


# An adjudicator can't read, since the extra label that breaks a tie is given blind.
RIGHTS: dict[str, frozenset[Right]] = {
    Role.OWNER: frozenset(Right),
    Role.RESEARCHER: frozenset(Right) - {Right.OWN},
    Role.READER: frozenset({Right.ENTER, Right.READ}),
    Role.ADJUDICATOR: frozenset({Right.ENTER, Right.ADJUDICATE}),
    Role.ANNOTATOR: frozenset({Right.LABEL}),
}
MEANINGS: dict[str, str] = {
    Role.OWNER: "Does everything, and alone manages the team, sees Prolific ids and deletes.",
    Role.RESEARCHER: "Sets the study up and runs it, excludes, breaks ties, seals and exports.",
    Role.READER: "Sees and downloads items, labels and reports, and changes nothing.",
    Role.ADJUDICATOR: "Breaks ties, with no sight of labels, reports or participants.",
    Role.ANNOTATOR: "Labels by name, from any device, and sees nothing else.",
}


def roles_with(right: Right) -> list[str]:
    return [role for role, rights in RIGHTS.items() if right in rights]
