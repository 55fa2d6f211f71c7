import krippendorff
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agreement import Ratings, coefficients
from annotation.exclusion import exclude, restore
from annotation.models import Label, LabelSet
from annotation.rubrics import revise
from tests.factories import StudyFactory, texts, threads
from tests.people import Person
from tests.test_reports.helpers import (
    BOTH,
    SCALE,
    Reader,
    crowd,
    give,
    imported_set,
    model_set,
    two_raters,
    values,
)

pytestmark = pytest.mark.django_db


def test_the_reference_values_for_two_people():
    study = StudyFactory(rows=texts(400))
    for name, labels in zip("AB", two_raters(194, 22, 72, 112), strict=True):
        give(study, name, labels)
    reader = Reader(study).look()

    found = values(reader.download()["sets"][0])
    assert [found[key] for key in ("percent", "cohen_kappa", "fleiss_kappa", "gwet_ac1")] == (
        pytest.approx([0.765, 0.517256, 0.509382, 0.548955], abs=1e-6)
    )
    table = reader.table()
    assert table["Percent agreement"][0].startswith("76.5% 72.1% to")
    assert table["Cohen's κ"][0].startswith("0.517 ")
    assert table["Gwet's AC1"][0].startswith("0.549 ")
    assert table["Share of “Yes”"] == ["60.2%"]
    assert "is 0.51 (95% interval 0.42 to 0.59) in “plain”" in reader.text(".lead")
    assert "Krippendorff's α: 0.51 (0.42 to 0.59)" in reader.page.select_one(".plot img")["alt"]
    assert reader.table("[id^=confusion]") == {
        "No": ["112 70%", "94 30%"],
        "Yes": ["94 20%", "194 80%"],
    }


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
    reader = Reader(study).look()

    found = values(reader.download()["between"][0]["with_majority"])
    assert [found[key] for key in ("percent", "cohen_kappa", "gwet_ac1")] == (
        pytest.approx(expected, abs=1e-6)
    )
    assert reader.table("[id^=between-]")["Cohen's κ"][0].startswith(f"{expected[1]:.3f} ")
    assert reader.table()["Raters"] == ["1"]


def test_raters_who_share_no_item():
    study = StudyFactory()
    give(study, "A", [1, 0])
    give(study, "B", [None, None, 1, 0])
    give(study, "model", [None, None, None, None, 1], label_set=model_set(study))
    reader = Reader(study).look()

    assert set(values(reader.download()["sets"][0]).values()) == {None}
    assert reader.table()["Percent agreement"] == ["Undefined"]
    assert "undefined in “plain”. No item has labels from two raters." in reader.text(".lead")
    assert "They have not labelled any item in common" in reader.text("#between")
    assert not reader.page.select("#coefficients")


@pytest.mark.parametrize("raters", ["AB", "ABC"])
def test_everyone_gave_the_same_label(raters):
    study = StudyFactory(rows=texts(12))
    for name in raters:
        give(study, name, [1] * 12)
    give(study, "model", [1] * 12, label_set=model_set(study))
    reader = Reader(study).look()

    for name in ("Cohen's κ", "Fleiss' κ", "Gwet's AC1", "Krippendorff's α"):
        assert reader.table()[name] == ["Undefined"]
        assert reader.table("[id^=between-]")[name] == ["Undefined"] * 3
    assert reader.text("#agreement").count("Everyone gave one and the same label") == 1


def test_excluding_and_restoring_change_the_figures():
    study = StudyFactory(rows=texts(10), labels_per_item=3)
    people = [Person(study).start() for _ in range(3)]
    for person, odd in zip(people, ["yes", "yes", "no"], strict=True):
        person.work(lambda text, odd=odd: {"toxic": odd if int(text[-2]) % 2 else "no"})
    reader = Reader(study).look()
    before = reader.table()
    assert before["Percent agreement"][0].startswith("66.7%")
    assert before["Cohen's κ"] == ["0.333 mean of 3 pairs, range 0.00 to 1.00"]

    exclude(people[2].participant)
    assert reader.look().table()["Cohen's κ"][0].startswith("1.000 ")
    assert list(reader.table("#counted").values()) == [["10 by excluded participants", "20"]]

    restore(people[2].participant)
    assert reader.look().table() == before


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
    reader = Reader(study).look()

    [arm] = reader.download()["counted"]
    assert arm["set_aside"] == dict.fromkeys(others, 1) | ({} if is_demo else {"simulated": 2})
    assert arm["n_labels"] == (10 if is_demo else 8)
    assert reader.text("#counted td").count("1 ") == len(others)
    assert reader.table()["Not asked, or left blank"] == ["1"]
    assert values(reader.download()["sets"][0])["percent"] == pytest.approx(5 / 9 if is_demo else 1)
    assert ("Simulated raters" in reader.text(".lead")) == is_demo
    assert reader.download()["between"] == []


def test_the_level_and_the_categories_come_from_the_rubric():
    study = StudyFactory(rows=texts(6), rubrics={"scale": SCALE})
    first, second = [0, 1, 3, 3, 1, 0], [0, 3, 3, 1, 1, 1]
    give(study, "A", first)
    give(study, "B", second)
    reader = Reader(study).look()

    ratings = Ratings.from_columns(
        [*range(6)] * 2, "AAAAAABBBBBB", first + second, categories=range(5)
    )
    expected = {key: e.value for key, e in coefficients(ratings, "ordinal").items()}
    assert values(reader.download()["sets"][0]) == pytest.approx(expected)
    assert "Gwet's AC2 (quadratic weights)" in reader.table()
    assert reader.table()["Share of “4”"] == ["0.0%"]


def test_an_open_number_has_a_mean_and_no_gwet_coefficient():
    study = StudyFactory(rubrics=BOTH)
    give(study, "A", [0, 0.5, 2], outcome="aggression_score")
    give(study, "B", [0, 1.5, 2.0], outcome="aggression_score")
    table = Reader(study).look(outcome="aggression_score").table()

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
    reader = Reader(study).look()

    assert reader.table()["Percent agreement"] == ["75.0% no interval"]
    assert "An interval needs shared items from two tasks or more" in reader.text("#agreement")


def test_words_that_look_like_json_stay_words():
    words = ["null", "true", "[1]", '"a"']
    options = ", ".join(f"{{name: o{n}, value: '{word}'}}" for n, word in enumerate(words))
    rubric = f"{{name: odd, questions: [{{name: toxic, type: choice, options: [{options}]}}]}}\n"
    study = StudyFactory(rubrics={"odd": rubric})
    give(study, "A", words)
    give(study, "B", words)

    shares = Reader(study).look().download()["sets"][0]["prevalence"]["shares"]
    assert [(share["value"], share["n"]) for share in shares] == [(word, 2) for word in words]


def test_a_word_is_never_taken_for_a_number():
    study = StudyFactory()
    give(study, "A", [1, 0])
    give(study, "model", ["1", "0"], label_set=model_set(study))

    assert "is not one of the categories" in Reader(study).look().text("#between")


def test_a_model_beside_the_majority_and_single_people():
    study = StudyFactory()
    give(study, "A", [1, 1, 0, 0, 1])
    give(study, "B", [1, 0, 0, 1, None])
    give(study, "model", [1, 1, 0, 1, 0], label_set=model_set(study))
    reader = Reader(study).look()

    [found] = reader.download()["between"]
    assert (found["n_items"], found["n_tied"], found["n_shared_items"]) == (5, 2, 4)
    keys = ("with_majority", "with_one_person", "among_people")
    assert [values(found[key])["percent"] for key in keys] == pytest.approx([2 / 3, 6 / 8, 2 / 4])
    assert "2 tied items left out" in reader.text("[id^=between-]")


def test_more_people_who_say_the_same_make_a_model_no_more_certain():
    study = StudyFactory(rows=texts(8))
    give(study, "model", [1, 1, 1, 0, 0, 0, 0, 1], label_set=model_set(study))
    for name in "ABCDE":
        give(study, name, [1, 1, 1, 1, 0, 0, 0, 0])

    [found] = Reader(study).look().download()["between"]
    kappa = found["with_one_person"]["coefficients"]["cohen_kappa"]
    assert kappa == pytest.approx(found["with_majority"]["coefficients"]["cohen_kappa"])


def test_a_rubrics_examples_do_not_count_for_its_model():
    rows = [{"id": "seen", "text": "the new  driver is a clown. "}, *texts(3)]
    study = StudyFactory(rows=rows, rubrics=BOTH)
    criteria, plain = study.arms.all()
    for arm in (criteria, plain):
        give(study, "A", [1, 1, 0, 0], label_set=arm.label_set)
        give(study, "model", [1, 0, 0, 0], label_set=model_set(study, arm, f"{arm} model"))
    reader = Reader(study).look()

    assert [(c["name"], c["against"], c["n_items"]) for c in reader.download()["between"]] == [
        ("criteria model", "criteria", 3),
        ("criteria model", "plain", 3),
        ("plain model", "criteria", 3),
        ("plain model", "plain", 4),
    ]
    assert "1 on items shown as examples" in reader.text("#counted")


def test_an_imported_column_meets_each_arm_on_its_one_outcome():
    rows = [row | {"old": old} for row, old in zip(texts(4), ["yes", "no", "no", ""], strict=True)]
    imported = [{"name": "<b>2017</b>", "column": "old", "outcome": "toxic"}]
    study = StudyFactory(rows=rows, rubrics=BOTH, imported_labels=imported)
    for arm, labels in zip(study.arms.all(), ([1, 0, 0, 1], [1, 1, 1, 1]), strict=True):
        give(study, "A", labels, label_set=arm.label_set)
    reader = Reader(study).look()

    found = reader.download()["between"]
    assert [values(c["with_majority"])["percent"] for c in found] == pytest.approx([1, 1 / 3])
    assert reader.text("#between tbody").startswith("<b>2017</b>criteria")
    assert reader.look(outcome="direction").download()["between"] == []


def test_outcomes_that_share_only_a_name_are_kept_apart():
    study = StudyFactory(rubrics={"plain": "toxicity-plain", "scale": SCALE})
    for arm in study.arms.all():
        give(study, "A", [0, 1], label_set=arm.label_set)
    give(study, "model", [0, 1], label_set=model_set(study))
    reader = Reader(study).look()

    assert "measure different things" in reader.text("#figures .notice")
    assert "can't be compared" in reader.download()["between"][1]["reason"]


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from([None, 0, 1, 4]), min_size=5, max_size=5), max_size=4))
def test_any_labels_give_a_page_and_the_right_alpha(monkeypatch, table):
    monkeypatch.setattr("reports.reading.CHUNK", 3)
    study = StudyFactory(rubrics={"scale": SCALE})
    for name, labels in enumerate(table):
        give(study, name, labels)
    give(study, "model", [0, 1, None, 4, 4], label_set=model_set(study))
    reader = Reader(study).look()

    assert "Up to date" in reader.text("#freshness")
    assert "nan" not in reader.text("#figures").lower()
    alphas = [values(each)["krippendorff_alpha"] for each in reader.download()["sets"]]
    for page in ("compare", "raters", "paper"):
        assert "nan" not in Reader(study, page).look().text("#figures").lower().split()
    for alpha in (alpha for alpha in alphas if alpha is not None):
        data = np.array(table, dtype=float)
        assert alpha == pytest.approx(krippendorff.alpha(data, level_of_measurement="ordinal"))


@pytest.mark.parametrize(
    ("counts", "said"), [((315, 14, 28, 43), True), ((194, 22, 72, 112), False)]
)
def test_the_page_says_when_one_label_pulls_kappa_and_ac1_apart(counts, said):
    study = StudyFactory(rows=texts(400))
    for name, labels in zip("AB", two_raters(*counts), strict=True):
        give(study, name, labels)

    sentence = "AC1 is 0.86 and Fleiss' κ only 0.61, because one label dominates: 84% are “Yes”"
    notice = Reader(study).look().text("#figures .notice")
    assert sentence in notice if said else not notice


def test_an_imported_group_stands_beside_an_arm_and_never_in_it():
    study = StudyFactory(rows=texts(20))
    crowd(study, study.arms.get().label_set, 1, n_raters=2)
    crowd(study, old := imported_set(study), 0.7, n_raters=3)
    reader = Reader(study).look()

    assert reader.table()["Raters"] == ["2", "3"]
    assert reader.table()["Percent agreement"][0].startswith("100.0%")
    assert list(reader.table("#between")) == ["imported (majority)"]
    assert reader.look(sets=old.pk).table()["Raters"] == ["3"]


def test_a_models_repeats_are_not_people():
    study = StudyFactory()
    give(study, "A", [1, 1, 0, 0])
    run = model_set(study)
    for name, labels in [("first", [1, 1, 0, 0]), ("second", [1, 0, 1, 0])]:
        give(study, name, labels, label_set=run)
    reader = Reader(study).look()

    assert reader.text("#agreement thead") == "Measureplaina model (its repeats)"
    [found] = reader.download()["between"]
    assert (found["name"], values(found["with_majority"])["percent"]) == (
        "a model (first repeat)",
        1,
    )


def test_two_single_raters_meet_each_other():
    study = StudyFactory()
    give(study, "x", [1, 1, 0, 0], label_set=imported_set(study))
    assert "is a single rater" in Reader(study).look().text(".lead")
    give(study, "y", [1, 1, 0, 0], label_set=model_set(study))
    lead = Reader(study).look().text(".lead")
    assert "between “a model” and “imported” (Krippendorff's α) is 1.00" in lead


def test_each_cell_of_a_confusion_matrix_leads_to_its_items(monkeypatch):
    monkeypatch.setattr("reports.confusing.PAGE_SIZE", 2)
    study = StudyFactory(rows=texts(6))
    give(study, "A", [1, 1, 1, 1, 0, 0])
    give(study, "B", [0, 0, 0, 1, 0, 1])
    give(study, "model", [1, 1, 1, 0, 0, 0], label_set=(run := model_set(study)))
    reader = Reader(study)

    def items(*links):
        reader.look()
        for link in links:
            reader.follow(link)
        found = set(reader.table("#items"))
        while reader.page.select("a[href*='page=']:not([href*=shown])"):
            found |= set(reader.follow("a[href*='page=']:not([href*=shown])").table("#items"))
        return found

    cell, people = "a[href$='row=1&column=0']", study.arms.get().label_set.pk
    assert items(f"#confusion-{people} {cell}") == {"t0", "t1", "t2", "t5"}
    assert items(f"#confusion-{run.pk}-{people} {cell}") == {"t0", "t1", "t2"}
    assert items("#pairs tbody a", cell) == {"t0", "t1", "t2"}
    assert reader.text(".lead").startswith("On 3 items, A gave “Yes” and B “No”.")
    assert "Text number" in reader.follow("#items tbody a").text("main")


def test_each_raters_labels_and_time():
    study = StudyFactory()
    give(study, "A", [1, 1, 1, 0])
    give(study, "B", [0, 0])
    for seconds, label in zip([1, 2, 4, 100], Label.objects.filter(rater__name="A"), strict=True):
        Label.objects.filter(pk=label.pk).update(seconds=seconds)
    reader = Reader(study).look()

    assert reader.table("#by-rater") == {
        "A": ["4", "25.0%", "75.0%", "3.0"],
        "B": ["2", "100.0%", "0.0%", "–"],
    }
    assert reader.table()["Median seconds an item"][0].startswith("3.0 ")


def test_a_heat_map_of_many_raters_keeps_to_a_readable_few():
    study = StudyFactory(rows=texts(12))
    crowd(study, study.arms.get().label_set, 0.8, n_raters=25)
    reader = Reader(study).look()

    assert "The 15 of 25 raters" in reader.text("#heat-map")
    assert "The 20 of 25 raters" in reader.text("#distributions")
    assert len(reader.file("pairs.csv").splitlines()) == 1 + 25 * 24 // 2


def test_editing_a_drafts_rubric_renews_the_report(django_capture_on_commit_callbacks):
    rows = [row | {"a": n % 2, "b": n // 2} for n, row in enumerate(texts(4))]
    imported = [{"name": name, "column": name, "outcome": "toxic"} for name in "ab"]
    study = StudyFactory(rows=rows, rubrics={"s": SCALE}, imported_labels=imported, opened=False)
    reader, version = Reader(study), study.arms.get().rubric
    assert "Share of “4”" in reader.look().text("[id^=between-]")

    with django_capture_on_commit_callbacks(execute=True):
        revise(version, SCALE.replace("max: 4", "max: 2"), study.owner)
    assert "Share of “4”" not in reader.look().text("[id^=between-]")
