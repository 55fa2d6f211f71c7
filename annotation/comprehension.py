"""The questions under the guidelines, which a participant must get right to begin."""

import random
from collections.abc import Mapping
from typing import Any

from annotation import leaving, sql
from annotation.models import Arm, Participant
from annotation.studyfile import Comprehension

ATTEMPTS = 2


def questions_for(arm: Arm) -> list[Comprehension]:
    return [q for q in arm.study.quality_plan.comprehension if q.arm in (None, arm.name)]


def quiz(participant: Participant, data: Mapping[str, Any]) -> dict[str, Any]:
    """For the guidelines page. Nothing in it tells the right answer from the others."""
    questions = []
    for number, question in enumerate(questions_for(participant.arm)):
        options = [question.right, *question.wrong]
        random.Random(f"{participant.key}{participant.arm.study.created_at}{number}").shuffle(
            options
        )
        name = f"quiz-{number}"
        questions.append(
            {"name": name, "prompt": question.question, "options": options, "given": data.get(name)}
        )
    return {"quiz": questions, "failed_attempts": str(participant.failed_attempts)}


def marks(arm: Arm, data: Mapping[str, Any]) -> list[bool | None]:
    """For each question, whether it was answered rightly, or None if it was not answered."""
    return [
        data[name] == question.right if (name := f"quiz-{number}") in data else None
        for number, question in enumerate(questions_for(arm))
    ]


def attempt(participant: Participant, data: Mapping[str, Any]) -> None:
    """Let a seated participant begin, or use up an attempt.

    A form that is incomplete, or that is sent a second time, costs none.
    """
    results = marks(participant.arm, data)
    if participant.briefed or participant.ending or None in results:
        return
    if all(results):
        participant.briefed = True
    elif data.get("failed_attempts") == str(participant.failed_attempts):
        participant.failed_attempts += 1
    sql.update(participant, "briefed", "failed_attempts")
    if participant.failed_attempts >= ATTEMPTS:
        leaving.end(participant, Participant.Ending.FAILED_COMPREHENSION)
