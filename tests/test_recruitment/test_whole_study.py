"""From launch to payment, with bots. RUBRICATE_TEST_BOTS=200 runs it at full size."""

import os
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import Count

from annotation.models import Participant
from recruitment.ledger import ledger_of
from recruitment.models import Payout
from tests.factories import texts
from tests.test_recruitment.helpers import (
    TWO_ARMS,
    Launched,
    Visitor,
    careful,
    careless,
    deliver,
    make_study,
)

BOTS = int(os.environ.get("RUBRICATE_TEST_BOTS", 40))
TASKS, LABELS_PER_ITEM, AT_ONCE = 5, 2, 5
MINUTES = {"quick": 10, "slow": 20}


def take_part(launched, manner, link, remote):
    prolific = launched.prolific
    try:
        bot = Visitor(launched.study, link).start()
        if manner in ("RETURNED", "TIMED-OUT") and bot.main.form:
            for _ in range(2):
                bot.press(answers=bot.answers(careful))
            prolific.set_status(remote, manner)
        else:
            bot.work(careless if manner == "careless" else careful)
            prolific.complete(remote, bot.code, MINUTES[bot.participant.arm.name])
    finally:
        connection.close()


@pytest.mark.django_db(transaction=True)
@pytest.mark.usefixtures("token")
def test_bots_fill_a_study_and_each_payment_is_made_once(prolific):
    rng, tenth = random.Random(5), BOTS // 10
    manners = tenth * ["careless", "RETURNED", "TIMED-OUT"] + (7 * tenth - 4) * ["careful"]
    rng.shuffle(manners)
    n_items = (7 * tenth - 4) // 2 * TASKS // LABELS_PER_ITEM
    study = make_study(
        rubrics=TWO_ARMS,
        rows=texts(n_items),
        labels_per_item=LABELS_PER_ITEM,
        tasks_per_participant=TASKS,
        attention_checks=2,
        quality={"exclude_when": {"failed_checks": 2}},
    )
    launched = Launched(prolific, study, places=8 * tenth + AT_ONCE, signed="on")
    prolific.throttle_every = 7

    waves = [manners[start : start + AT_ONCE] for start in range(0, len(manners), AT_ONCE)]
    for wave in waves + 4 * [["careful"]]:  # the last four take what the last to leave gave back
        if rng.random() < 0.3:
            prolific.fail("/submissions/", "hang up")
        remotes = [prolific.begin(launched.remote["id"]) for _ in wave]
        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(
                pool.map(
                    take_part, [launched] * AT_ONCE, wave, map(prolific.link, remotes), remotes
                )
            )
        # Webhooks come twice and out of order, and some never do.
        calls = 2 * [call for call in prolific.deliveries() if rng.random() < 0.8]
        rng.shuffle(calls)
        assert set(deliver(calls)) <= {200}
        launched.poll()

    prolific.faults.clear()
    assert Participant.objects.count() == BOTS
    retained = Counter()
    for arm in study.arms.all():
        labels = study.counted_labels(arm.label_set)
        per_item = labels.values_list("item").annotate(n=Count("pk")).values_list("n", flat=True)
        assert list(per_item) == n_items * [LABELS_PER_ITEM]
        assert not labels.exclude(rater__participant__submission__status="AWAITING REVIEW")
        retained[arm.name] = labels.values("rater").distinct().count()
    assert abs(retained["quick"] - retained["slow"]) <= 2

    lines = ledger_of(launched.poll().listing).lines
    doubtful = [line.submission.pk for line in lines if line.needs_a_look]
    assert {line.kind.name for line in lines if line.needs_a_look} == {"Failed attention"}
    prolific.fail("/transition/", "hang up", after=True)
    launched.approve_all().get("approve", chosen=doubtful).confirm().poll()
    submitted = [id for id, remote in prolific.submissions.items() if "entered_code" in remote]
    assert prolific.rewards == dict.fromkeys(submitted, 1)

    # The first order to pay is throttled, and the answer to the second is lost.
    prolific.throttle_every = 0
    prolific.fail("/pay/", 429)
    prolific.fail("/pay/", "hang up", after=True)
    for _ in range(2):
        paying = launched.post("prepare").filled(action="pay")
        launched.post_to(*paying).post_to(*paying).poll()
    assert "No bonus is due" in launched.post("prepare").text
    launched.post("payout", Payout.objects.get(state="unknown").pk, action="was-paid")

    for line in ledger_of(launched.listing).lines:
        person, session = line.person, line.submission.remote_id
        fair = 20 * MINUTES[line.rate.arm.name] * person.pages_done / person.pages_wanted
        bonus = max(0, round(fair) - 200 * prolific.rewards[session])
        assert prolific.bonuses.get(session, []) == ([bonus] if bonus else [])
    assert prolific.throttled
    endings = Counter(Participant.objects.values_list("ending", flat=True))
    print(f"{dict(endings)}, retained {dict(retained)}, {n_items} items")
    print(f"{len(submitted)} rewards, {len(prolific.bonuses)} bonuses, {prolific.throttled} 429s")
