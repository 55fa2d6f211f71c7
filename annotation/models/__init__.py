from annotation.models.gold import GoldSet, Tally
from annotation.models.items import Dataset, Item, Upload
from annotation.models.labelfiles import ImportedSet, LabelUpload
from annotation.models.labels import Label, LabelSet, Rater
from annotation.models.participants import Assignment, Participant, Quota
from annotation.models.rubrics import RubricVersion
from annotation.models.studies import Arm, Membership, Study
from annotation.models.teams import Invitation, Logbook, LogEntry

__all__ = [
    "Arm",
    "Assignment",
    "Dataset",
    "GoldSet",
    "ImportedSet",
    "Invitation",
    "Item",
    "Label",
    "LabelSet",
    "LabelUpload",
    "LogEntry",
    "Logbook",
    "Membership",
    "Participant",
    "Quota",
    "Rater",
    "RubricVersion",
    "Study",
    "Tally",
    "Upload",
]
