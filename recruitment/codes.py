"""The completion codes, and which one each participant gets."""

from typing import TYPE_CHECKING, NamedTuple

from django.utils.crypto import get_random_string

from annotation.models import Participant

if TYPE_CHECKING:
    from recruitment.rows import ParticipantRow

Ending = Participant.Ending

COMPLETION_URL = "https://app.prolific.com/submissions/complete?cc="


class Kind(NamedTuple):
    """One with a `return_reason` asks for a return. The others wait for the review, to be paid."""

    name: str
    who: str
    code_type: str
    return_reason: str = ""

    @property
    def pays(self) -> bool:
        return not self.return_reason

    @property
    def action(self) -> str:
        return "Manually review" if self.pays else "Request a return"


KINDS = {
    "completed": Kind("Completed", "Did all their tasks", "COMPLETED"),
    "nothing_left": Kind("Nothing left to do", "Found no more free tasks", "NOTHING_LEFT"),
    "study_closed": Kind(
        "Study closed", "Had begun when you closed or paused the study", "STUDY_CLOSED"
    ),
    "failed_attention": Kind(
        "Failed attention", "Were stopped by your rule on checks", "FAILED_ATTENTION_CHECK"
    ),
    "no_consent": Kind("No consent", "Declined the consent form", "NO_CONSENT", "Did not consent"),
    "failed_comprehension": Kind(
        "Failed comprehension",
        "Failed both attempts",
        "FAILED_COMPREHENSION_CHECK",
        "Failed the comprehension check twice",
    ),
    "withdrew": Kind("Withdrew", "Withdrew before the end", "WITHDREW", "Withdrew consent"),
    "no_place": Kind(
        "No place",
        "Came a second time or while it was shut, answered nothing, or ran out of time",
        "NO_PLACE",
        "Did not finish the study",
    ),
}


def new_codes() -> dict[str, str]:
    """Without the characters that people mistake for each other when they type."""
    return {kind: get_random_string(8, "ACDEFHJKMNPRTWXY34679") for kind in KINDS}


def kind_for(participant: "Participant | ParticipantRow") -> str | None:
    """None while they are at work. That their labels are left out changes nothing here."""
    ending = participant.ending or (participant.rater.excluded and Ending.COMPLETED)
    worked = participant.pages_done > 0
    match ending:
        case Ending.COMPLETED if worked:
            return "completed"
        # Someone who skipped every task has also run out of them.
        case Ending.NOTHING_LEFT if worked or participant.step <= participant.practice_pages:
            return "nothing_left"
        case Ending.STUDY_CLOSED if worked or participant.step > 1:  # practice is work too
            return "study_closed"
        case Ending.FAILED_ATTENTION | Ending.FAILED_COMPREHENSION | Ending.WITHDREW:
            return str(ending)
    return "no_place" if ending else None
