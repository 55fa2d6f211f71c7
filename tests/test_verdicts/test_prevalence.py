import random

import pytest

from agreement.ppi import prevalence
from annotation.models import Assignment
from annotation.simulation.bot import Bot
from tests.factories import StudyFactory, texts
from tests.test_reports.helpers import Reader, give, imported_set
from tests.test_verdicts.helpers import model, noisy, seal

pytestmark = pytest.mark.django_db

N = 300
TRUTHS = [int(n % 3 == 0) for n in range(N)]
SAID = [max(pair) for pair in zip(TRUTHS, noisy([0] * N, 0.85, 0), strict=True)]


@pytest.fixture
def study():
    return StudyFactory(rows=texts(N))


def first_tasks(study, n, values=TRUTHS):
    tasks = study.items().order_by("row").values_list("task", flat=True)
    return [value if task < n else None for task, value in zip(tasks, values, strict=True)]


def test_an_arm_s_first_tasks_are_a_random_sample(study):
    give(study, "A", human := first_tasks(study, 100))
    model(study, "m", SAID)
    reader = Reader(study, "prevalence").look()
    data, expected = reader.download(), prevalence(human, SAID).as_dict()
    for key in ("ppi", "humans_only", "raw"):
        assert data[key] == pytest.approx(expected[key])
    assert data["ppi"]["low"] < 1 / 3 < data["ppi"]["high"] < data["raw"]["value"]
    assert "seeded shuffle" in reader.text("p.help")
    seal(study)
    gold = study.gold_sets.get().label_set_id
    assert reader.look(people=gold).download()["ppi"] == pytest.approx(expected["ppi"])


def test_ties_stay_in_as_half_a_vote_and_widen_a_gold_set_s_interval(study):
    give(study, "A", first_tasks(study, 100))
    give(study, "B", first_tasks(study, 100, [0] * N))
    model(study, "m", SAID)
    reader = Reader(study, "prevalence")
    n_toxic = sum(filter(None, first_tasks(study, 100)))
    assert reader.look().download()["humans_only"]["value"] == pytest.approx(n_toxic / 200)
    data = reader.look(people=seal(study).label_set_id).download()
    assert data["sample"]["n_gaps"] == n_toxic
    assert data["ppi"]["high"] > 1 / 3


def test_refusals_of_toxic_items_do_not_bias_the_estimate(study):
    give(study, "A", first_tasks(study, 100))
    model(study, "m", TRUTHS, refused=[n for n in range(N) if n % 3 == 0 and n % 15])
    reader = Reader(study, "prevalence").look()
    data = reader.download()
    assert data["raw"]["value"] == pytest.approx(20 / 220)
    assert data["ppi"]["low"] < 1 / 3 < data["ppi"]["high"]
    assert "failed on 80 items" in reader.text(".notice.warn")


def test_skipped_items_widen_the_intervals(study):
    human = first_tasks(study, 100)
    give(study, "A", [0 if value == 0 else None for value in human])
    give(study, "A", [{} if value else None for value in human], status="skipped")
    model(study, "m", SAID)
    reader = Reader(study, "prevalence").look()
    for key in ("ppi", "humans_only"):
        assert reader.download()[key]["low"] < 1 / 3 < reader.download()[key]["high"]
    assert "skipped" in reader.text(".notice.warn")


def test_an_abandoned_page_is_a_gap(study):
    participant = Bot(study, "vanishing", random.Random(0)).take_part()
    participant.assignments.filter(state="open").update(state=Assignment.State.LAPSED)
    give(study, "A", [{"toxic": 0} if t is None else None for t in first_tasks(study, N - 20)])
    model(study, "m", SAID)
    assert Reader(study, "prevalence").look().download()["sample"]["n_gaps"] == 1


def test_imported_labels_need_the_researcher_s_word(study):
    imported = imported_set(study)
    for name in "AB":
        give(study, name, TRUTHS[:100], label_set=imported)
    model(study, "m", SAID)
    reader = Reader(study, "prevalence")
    for people in (imported.pk, seal(study).label_set_id):
        data = reader.look(people=people).download()
        assert (data["ppi"]["value"], data["humans_only"]["low"]) == (None, None)
        assert "unknown how their items were chosen" in reader.text(".lead")
        assert reader.look(people=people, chosen="random").download()["ppi"]["value"]
        assert "You have stated" in reader.text("p.help")


def test_an_outcome_that_is_not_always_asked_is_refused(study):
    give(study, "A", first_tasks(study, 100, [truth or {} for truth in TRUTHS]))
    model(study, "m", SAID)
    assert "only on some items" in Reader(study, "prevalence").look().text(".lead")


def test_too_small_a_sample(study):
    give(study, "A", first_tasks(study, 5))
    model(study, "m", SAID)
    assert "10 tasks or more" in Reader(study, "prevalence").look().text(".lead")
