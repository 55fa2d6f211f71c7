import pytest

from annotation.models import Label, Rater
from criteria import parse_rubric, rubric_source, score
from llm_autolabel.verdicts import persons
from tests.factories import StudyFactory, texts
from tests.test_console.pages import assert_private, queries
from tests.test_reports.helpers import (
    BOTH,
    Reader,
    give,
    imported_set,
    model_set,
    two_raters,
    values,
)
from tests.test_verdicts.helpers import PAGES, labelled_study, model, noisy, seal

pytestmark = pytest.mark.django_db


def test_hou_s_annotator_and_gpt_4_with_and_without_criteria():
    study = StudyFactory(rubrics=BOTH, rows=texts(400))
    cells = {"criteria": (315, 14, 28, 43), "plain": (215, 1, 148, 36)}
    for arm in study.arms.all():
        person, machine = two_raters(*cells[arm.name])
        give(study, "annotator", person, label_set=arm.label_set)
        model(study, f"GPT-4 {arm.name}", machine, arm=arm)
    reader = Reader(study, "models").look()
    found = {(p["model"], p["against"]): values(p) for p in reader.download()["persons"]}
    assert found["GPT-4 criteria", "criteria"] == pytest.approx(
        {"percent": 0.895, "cohen_kappa": 0.610263, "gwet_ac1": 0.856400}, abs=1e-6
    )
    assert found["GPT-4 plain", "plain"] == pytest.approx(
        {"percent": 0.6275, "cohen_kappa": 0.203038, "gwet_ac1": 0.379299}, abs=1e-6
    )
    assert len(found) == 4
    for figure in ("89.5%", "0.610", "0.856", "0.203", "0.379"):
        assert figure in reader.text("[id^=persons-]")
    assert "“GPT-4 criteria” and “criteria”" in reader.text(".lead")
    assert "“GPT-4 plain” and “plain”" in reader.text(".lead")


def test_the_people_s_figure_is_on_the_model_s_items():
    study = StudyFactory(rows=texts(8))
    give(study, "A", [1, 0, 1, 0, 1, 1, 1, 1])
    give(study, "B", [1, 0, 1, 1, 0, 0, 0, 0])
    model(study, "m", [1, 0, 0, 0])
    [pair] = Reader(study, "models").look(coefficient="percent").download()["pairs"]
    assert pair["n_items"] == 4
    assert (pair["with_one"]["value"], pair["among_people"]["value"]) == pytest.approx(
        (5 / 8, 3 / 4)
    )


def test_repeats_show_steadiness_and_change_no_other_figure():
    study, truths, _ = labelled_study()
    first = noisy(truths, 0.9, "m")
    model(study, "once", first)
    model(study, "thrice", first, first, [1 - each for each in first])
    data = Reader(study, "models").look().download()
    once, thrice = data["pairs"]
    assert once["with_one"] == thrice["with_one"]
    assert list(data["repeats"]) == ["thrice"]
    assert values(data["repeats"]["thrice"])["percent"] == pytest.approx(1 / 3)
    once, thrice = Reader(study, "alt-test").look().download()["tests"]
    assert once["raters"] == thrice["raters"]


def test_gold_and_an_imported_column():
    study, truths, _ = labelled_study(n_people=3, accuracy=1)
    give(study, "old", truths, label_set=imported_set(study, "old"))
    seal(study, "plain")
    reader = Reader(study, "models").look()
    pairs = {each["against"]: each for each in reader.download()["pairs"]}
    assert (pairs["gold-1"]["with_one"]["value"], pairs["gold-1"]["among_people"]) == (1, None)
    assert "easier to agree with" in reader.text("#models")


def test_a_column_is_not_judged_by_its_own_gold_set():
    study = StudyFactory()
    give(study, "old", [1, 0, 1, 0, 0], label_set=imported_set(study, "old"))
    seal(study, "old")
    assert "No model" in Reader(study, "ranking").look().text(".empty")


def test_refusals_are_counted_and_warned_of():
    study, truths, _ = labelled_study(n_people=3, accuracy=1)
    model(study, "m", truths, refused=[0, 3, 6])
    for page in ("models", "ranking", "alt-test"):
        reader = Reader(study, page).look()
        assert reader.table("#coverage")["m"] == ["57", "3", "0", "0"]
        assert "failed on 3 of the 60 items" in reader.text(".notice.warn")
        assert "is 100% of the labels on them, and 30% on the others" in reader.text(".notice.warn")
    assert "On 3 of 60 items" in reader.follow("#coverage td a").text(".lead")


def test_the_rubric_s_examples_never_count():
    examples = parse_rubric(rubric_source("toxicity-criteria")).examples
    rows = [{"id": "shot", "text": examples[0].fields["text"].upper()}, *texts(39)]
    study = StudyFactory(rubrics={"criteria": "toxicity-criteria"}, rows=rows)
    for name in "ABC":
        give(study, name, [1, 0] * 20)
    model(study, "m", [0, 0] + [1, 0] * 19)
    data = Reader(study, "models").look().download()
    assert (data["pairs"][0]["n_items"], data["pairs"][0]["with_one"]["value"]) == (39, 1)
    assert data["coverage"]["m"]["examples"] == 1
    assert Reader(study, "ranking").look().download()["ranking"][0]["f1"]["value"] == 1
    assert Reader(study, "alt-test").look().download()["tests"][0]["n_items"] == 39
    assert Reader(study, "prevalence").look().download()["n_both"] == 39


def test_by_criterion():
    study = StudyFactory(rubrics={"criteria": "toxicity-criteria"}, rows=texts(4))
    arm = study.arms.get()

    def answer(label_set, name, ticks):
        rater = Rater.objects.create(label_set=label_set, name=name)
        for item, rows in zip(study.items().order_by("row"), ticks, strict=True):
            answers = {"direction": "external", "aggression": rows}
            given = {"answers": answers, "values": score(arm.rubric.parsed, answers)}
            Label.objects.create(label_set=label_set, rater=rater, item=item, **given)

    for name in "AB":
        answer(arm.label_set, name, [["irony"], ["noun_phrase"], [], []])
    answer(model_set(study), "m", [["irony"], ["noun_phrase", "irony"], ["irony"], []])
    data = Reader(study, "models").look(coefficient="percent").download()
    found = {each["criterion"]: each for each in data["criteria"]}
    irony = found["aggression.irony"]
    assert (irony["with_one"]["value"], irony["among_people"]["value"]) == (0.5, 1)
    assert irony["ticked"] == [0.75, 0.25]
    assert found["aggression.noun_phrase"]["with_one"]["value"] == 1


def test_a_crowd_is_cut_to_those_who_share_most(monkeypatch):
    monkeypatch.setattr(persons, "MOST_PEOPLE", 2)
    study, truths, _ = labelled_study(n_people=2)
    give(study, "brief", truths[:5])
    model(study, "m", truths)
    reader = Reader(study, "models").look()
    assert list(reader.table("[id^=persons-]")) == ["P0", "P1"]
    assert "2 of 3 people" in reader.text("[id^=persons-]")
    assert "P0" in reader.follow("[id^=persons-] td a").text("table")


@pytest.mark.parametrize("page", PAGES)
def test_pages_with_little_to_go_on(page):
    study = StudyFactory()
    reader = Reader(study, page)
    assert_private(reader.path)
    assert reader.look().text(".empty")
    give(study, "A", [1, 1])
    model(study, "silent", [1] * 5, refused=range(5))
    assert reader.look().text(".lead")
    model(study, "elsewhere", [None, None, None, 0, 0])
    assert reader.look().text(".lead")
    same = model(study, "same", [1, 1])
    assert reader.look(sets=same.pk, model=same.pk).text(".lead")
    assert "nan" not in reader.text(".report").lower().split()
    assert reader.look(sets="x", people="0", show="\0", **{"class": "9"}).text(".lead")


@pytest.mark.parametrize("page", PAGES)
def test_queries_do_not_grow_with_the_labels(page):
    def n_queries(n_items, n_people):
        study, truths, _ = labelled_study(n_items, n_people)
        for name in "ab":
            model(study, name, noisy(truths, 0.6, name), refused=[1])
        reader = Reader(study, page)
        return queries(reader.client, reader.path)

    assert n_queries(40, 3) == n_queries(120, 9)


def test_of_many_models_the_lead_names_the_highest_and_the_lowest():
    study, truths, _ = labelled_study()
    model(study, "fair", noisy(truths, 0.7, "m"))
    model(study, "wrong", [1 - each for each in truths])
    model(study, "right", truths)
    highest, lowest = Reader(study, "models").look().text(".lead").split("The lowest is")
    assert highest.startswith("Of 3 models, the highest")
    assert ("“right”" in highest, "“wrong”" in lowest) == (True, True)
