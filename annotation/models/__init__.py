from annotation.models.gold import GoldSet, Tally
from annotation.models.items import Dataset, Item, Upload
from annotation.models.labelfiles import ImportedSet, LabelUpload
from annotation.models.labels import Label, LabelSet, Rater
from annotation.models.participants import Assignment, Participant, Quota
from annotation.models.rubrics import RubricVersion
from annotation.models.studies import Arm, Membership, Study

__all__ = [
    "Arm",
    "Assignment",
    "Dataset",
    "GoldSet",
    "ImportedSet",
    "Item",
    "Label",
    "LabelSet",
    "LabelUpload",
    "Membership",
    "Participant",
    "Quota",
    "Rater",
    "RubricVersion",
    "Study",
    "Tally",
    "Upload",
]
