from annotation.models.gold import GoldSet, Tally
from annotation.models.items import Dataset, Item, Upload
from annotation.models.labels import Label, LabelSet, Rater
from annotation.models.participants import Assignment, Participant, Quota
from annotation.models.rubrics import RubricVersion
from annotation.models.studies import Arm, Membership, Study

__all__ = [
    "Arm",
    "Assignment",
    "Dataset",
    "GoldSet",
    "Item",
    "Label",
    "LabelSet",
    "Membership",
    "Participant",
    "Quota",
    "Rater",
    "RubricVersion",
    "Study",
    "Tally",
    "Upload",
]
