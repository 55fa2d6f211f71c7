import krippendorff
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agreement import Ratings, coefficients
from annotation.exclusion import exclude, restore
from annotation.models import Label, LabelSet
from tests.factories import StudyFactory, texts, threads
from tests.people import Person
from tests.test_reports.helpers import Reader, give, model_set, two_raters, values

pytestmark = pytest.mark.django_db

BOTH = {"criteria": "toxicity-criteria", "plain": "toxicity-plain"}
SCALE = "{name: scale, questions: [{name: toxic, type: scale, prompt: How much, min: 0, max: 4}]}\n"


def test_the_reference_values_for_two_people():
    study = StudyFactory(rows=texts(400))
    for name, labels in zip("AB", two_raters(194, 22, 72, 112), strict=True):
        give(study, name, labels)
    reader = Reader(study).recompute()

    found = values(reader.outcome()["arms"][0])
    assert [found[key] for key in ("percent", "cohen_kappa", "fleiss_kappa", "gwet_ac1")] == (
        pytest.approx([0.765, 0.517256, 0.509382, 0.548955], abs=1e-6)
    )
    table = reader.table()
    assert table["Percent agreement"][0].startswith("76.5% 72.1% to")
    assert table["Cohen's κ"][0].startswith("0.517 ")
    assert table["Gwet's AC1"][0].startswith("0.549 ")
    assert table["Share of “Yes”"] == ["60.2%"]
    assert "is 0.51 (95% interval 0.42 to 0.59) in “plain”" in reader.text(".lead")
    assert reader.page.select(".plot circle")[0]["cx"] == "51.00%"


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((315, 14, 28, 43), [0.895, 0.610263, 0.856400]),
        ((215, 1, 148, 36), [0.6275, 0.203038, 0.379299]),
    ],
)
def test_the_reference_values_for_a_person_and_a_model(counts, expected):
    study = StudyFactory(rows=texts(400))
    person, model = two_raters(*counts)
    give(study, "A", person)
    give(study, "model", model, label_set=model_set(study))
    reader = Reader(study).recompute()

    found = values(reader.outcome()["comparisons"][0]["with_majority"])
    assert [found[key] for key in ("percent", "cohen_kappa", "gwet_ac1")] == (
        pytest.approx(expected, abs=1e-6)
    )
    assert reader.table("#comparisons")["Cohen's κ"][0].startswith(f"{expected[1]:.3f} ")
    assert reader.table()["Raters"] == ["1"]


def test_raters_who_share_no_item():
    study = StudyFactory()
    give(study, "A", [1, 0])
    give(study, "B", [None, None, 1, 0])
    give(study, "model", [None, None, None, None, 1], label_set=model_set(study))
    reader = Reader(study).recompute()

    assert set(values(reader.outcome()["arms"][0]).values()) == {None}
    assert reader.table()["Percent agreement"] == ["Undefined"]
    assert "undefined in “plain”. No item has labels from two raters." in reader.text(".lead")
    assert "Undefined. They have not labelled any item in common" in reader.text("#comparisons")
    assert not reader.page.select(".plot")


@pytest.mark.parametrize("raters", ["AB", "ABC"])
def test_everyone_gave_the_same_label(raters):
    study = StudyFactory(rows=texts(12))
    for name in raters:
        give(study, name, [1] * 12)
    give(study, "model", [1] * 12, label_set=model_set(study))
    reader = Reader(study).recompute()

    for name in ("Cohen's κ", "Fleiss' κ", "Gwet's AC1", "Krippendorff's α"):
        assert reader.table()[name] == ["Undefined"]
        assert reader.table("#comparisons")[name] == ["Undefined"] * 3
    assert reader.text("#arms").count("Everyone gave one and the same label") == 1


def test_excluding_and_restoring_change_the_figures():
    study = StudyFactory(rows=texts(10), labels_per_item=3)
    people = [Person(study).start() for _ in range(3)]
    for person, odd in zip(people, ["yes", "yes", "no"], strict=True):
        person.work(lambda text, odd=odd: {"toxic": odd if int(text[-2]) % 2 else "no"})
    reader = Reader(study).recompute()
    before = reader.table()
    assert before["Percent agreement"][0].startswith("66.7%")
    assert before["Cohen's κ"] == ["0.333 mean of 3 pairs, range 0.000 to 1.000"]

    exclude(people[2].participant)
    assert "Labels have changed since" in reader.look().text("#freshness")
    assert reader.recompute().table()["Cohen's κ"][0].startswith("1.000 ")
    assert list(reader.table("#counted").values()) == [["20", "10 by excluded participants"]]

    restore(people[2].participant)
    assert reader.recompute().table() == before


@pytest.mark.parametrize("is_demo", [False, True])
def test_what_stays_out(is_demo):
    study = StudyFactory(is_demo=is_demo)
    give(study, "A", [1, 0, 1, 0])
    give(study, "B", [1, 0, 1, {}])
    others = set(Label.Status.values) - {"counted"}
    for status in others:
        give(study, "B", [0], status=status)
    give(study, "robot", [0, 1], simulated=True)
    ties = LabelSet.objects.create(kind="tie_break", name="ties", study=study)
    give(study, "researcher", [0, 1], label_set=ties)
    reader = Reader(study).recompute()

    [arm] = reader.download()["arms"]
    assert arm["set_aside"] == dict.fromkeys(others, 1) | ({} if is_demo else {"simulated": 2})
    assert arm["n_labels"] == (10 if is_demo else 8)
    assert reader.text("#counted td").count("1 ") == len(others)
    assert reader.table()["Not asked, or left blank"] == ["1"]
    assert values(reader.outcome()["arms"][0])["percent"] == pytest.approx(5 / 9 if is_demo else 1)
    assert ("1 of 3 raters simulated" in reader.text(".lead")) == is_demo
    assert reader.outcome()["comparisons"] == []


def test_the_level_and_the_categories_come_from_the_rubric():
    study = StudyFactory(rows=texts(6), rubrics={"scale": SCALE})
    first, second = [0, 1, 3, 3, 1, 0], [0, 3, 3, 1, 1, 1]
    give(study, "A", first)
    give(study, "B", second)
    reader = Reader(study).recompute()

    ratings = Ratings.from_columns(
        [*range(6)] * 2, "AAAAAABBBBBB", first + second, categories=range(5)
    )
    expected = {key: e.value for key, e in coefficients(ratings, "ordinal").items()}
    assert values(reader.outcome()["arms"][0]) == pytest.approx(expected)
    assert "Gwet's AC2 (quadratic weights)" in reader.table()
    assert reader.table()["Share of “4”"] == ["0.0%"]


def test_an_open_number_has_a_mean_and_no_gwet_coefficient():
    study = StudyFactory(rubrics=BOTH)
    give(study, "A", [0, 0.5, 2], outcome="aggression_score")
    give(study, "B", [0, 1.5, 2.0], outcome="aggression_score")
    table = Reader(study).recompute(outcome="aggression_score").table()

    alpha = krippendorff.alpha([[0, 0.5, 2], [0, 1.5, 2]], level_of_measurement="interval")
    assert table["Krippendorff's α (interval)"][0].startswith(f"{alpha:.3f} ")
    assert table["Gwet's AC2 (quadratic weights)"] == ["Undefined"]
    assert table["Mean"] == ["1.000"]


def test_the_items_of_a_task_are_one_cluster():
    study = StudyFactory(rows=threads(1), rubrics={"replies": "reply-reaction"})
    name = study.arms.get().rubric.parsed.main_outcome
    a, b, *_ = study.outcomes()[name].categories
    give(study, "A", [a, b, a, b], outcome=name)
    give(study, "B", [a, b, a, a], outcome=name)
    reader = Reader(study).recompute()

    assert reader.table()["Percent agreement"] == ["75.0% no interval"]
    assert "An interval needs shared items from two tasks or more" in reader.text("#arms")


def test_words_that_look_like_json_stay_words():
    words = ["null", "true", "[1]", '"a"']
    options = ", ".join(f"{{name: o{n}, value: '{word}'}}" for n, word in enumerate(words))
    rubric = f"{{name: odd, questions: [{{name: toxic, type: choice, options: [{options}]}}]}}\n"
    study = StudyFactory(rubrics={"odd": rubric})
    give(study, "A", words)
    give(study, "B", words)

    shares = Reader(study).recompute().outcome()["arms"][0]["prevalence"]["shares"]
    assert [(share["value"], share["n"]) for share in shares] == [(word, 2) for word in words]


def test_a_word_is_never_taken_for_a_number():
    study = StudyFactory()
    give(study, "A", [1, 0])
    give(study, "model", ["1", "0"], label_set=model_set(study))

    assert "is not one of the categories" in Reader(study).recompute().text("#comparisons")


def test_a_model_beside_the_majority_and_single_people():
    study = StudyFactory()
    give(study, "A", [1, 1, 0, 0, 1])
    give(study, "B", [1, 0, 0, 1, None])
    give(study, "model", [1, 1, 0, 1, 0], label_set=model_set(study))
    reader = Reader(study).recompute()

    [found] = reader.outcome()["comparisons"]
    assert (found["n_items"], found["n_tied"], found["n_shared_items"]) == (5, 2, 4)
    keys = ("with_majority", "with_one_person", "among_people")
    assert [values(found[key])["percent"] for key in keys] == pytest.approx([2 / 3, 6 / 8, 2 / 4])
    assert "3 items; 2 tied left out" in reader.text("#comparisons")


def test_more_people_who_say_the_same_make_a_model_no_more_certain():
    study = StudyFactory(rows=texts(8))
    give(study, "model", [1, 1, 1, 0, 0, 0, 0, 1], label_set=model_set(study))
    for name in "ABCDE":
        give(study, name, [1, 1, 1, 1, 0, 0, 0, 0])

    [found] = Reader(study).recompute().outcome()["comparisons"]
    kappa = found["with_one_person"]["coefficients"]["cohen_kappa"]
    assert kappa == pytest.approx(found["with_majority"]["coefficients"]["cohen_kappa"])


def test_a_rubrics_examples_do_not_count_for_its_model():
    rows = [{"id": "seen", "text": "the new  driver is a clown. "}, *texts(3)]
    study = StudyFactory(rows=rows, rubrics=BOTH)
    criteria, plain = study.arms.all()
    for arm in (criteria, plain):
        give(study, "A", [1, 1, 0, 0], label_set=arm.label_set)
        give(study, "model", [1, 0, 0, 0], label_set=model_set(study, arm, f"{arm} model"))
    reader = Reader(study).recompute()

    assert [(c["name"], c["arm"], c["n_items"]) for c in reader.outcome()["comparisons"]] == [
        ("criteria model", "criteria", 3),
        ("criteria model", "plain", 3),
        ("plain model", "criteria", 4),
        ("plain model", "plain", 4),
    ]
    assert "1 on the rubric's own examples" in reader.text("#counted")


def test_an_imported_column_meets_each_arm_on_its_one_outcome():
    rows = [row | {"old": old} for row, old in zip(texts(4), ["yes", "no", "no", ""], strict=True)]
    imported = [{"name": "<b>2017</b>", "column": "old", "outcome": "toxic"}]
    study = StudyFactory(rows=rows, rubrics=BOTH, imported_labels=imported)
    for arm, labels in zip(study.arms.all(), ([1, 0, 0, 1], [1, 1, 1, 1]), strict=True):
        give(study, "A", labels, label_set=arm.label_set)
    reader = Reader(study).recompute()

    found = reader.outcome()["comparisons"]
    assert [values(c["with_majority"])["percent"] for c in found] == pytest.approx([1, 1 / 3])
    assert reader.outcome("direction")["comparisons"] == []
    assert reader.text("#comparisons h3").startswith("<b>2017</b> against “criteria”")


def test_outcomes_that_share_only_a_name_are_kept_apart():
    study = StudyFactory(rubrics={"plain": "toxicity-plain", "scale": SCALE})
    give(study, "A", [0, 1], label_set=study.arms.last().label_set)
    give(study, "model", [0, 1], label_set=model_set(study))
    reader = Reader(study).recompute()

    assert "measure different things" in reader.text("#figures .notice")
    assert "can't be compared" in reader.outcome()["comparisons"][1]["reason"]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from([None, 0, 1, 4]), min_size=5, max_size=5), max_size=4))
def test_any_labels_give_a_page_and_the_right_alpha(monkeypatch, table):
    monkeypatch.setattr("reports.reading.CHUNK", 3)
    study = StudyFactory(rubrics={"scale": SCALE})
    for name, labels in enumerate(table):
        give(study, name, labels)
    give(study, "model", [0, 1, None, 4, 4], label_set=model_set(study))
    reader = Reader(study).recompute()

    assert "Up to date" in reader.text("#freshness")
    assert "nan" not in reader.text("#figures").lower()
    if (alpha := values(reader.outcome()["arms"][0])["krippendorff_alpha"]) is not None:
        data = np.array(table, dtype=float)
        assert alpha == pytest.approx(krippendorff.alpha(data, level_of_measurement="ordinal"))
