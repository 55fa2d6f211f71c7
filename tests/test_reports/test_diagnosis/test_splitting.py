import krippendorff
import numpy as np
import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotation.models import Rater
from tests import real_studies
from tests.factories import StudyFactory, UserFactory, texts, threads
from tests.test_reports.helpers import Reader, give
from tests.test_reports.test_diagnosis.helpers import NOUN, answer, follow, said, toxicity_study

pytestmark = pytest.mark.django_db


def items_on(reader):
    return [tag.text.split()[1] for tag in reader.page.select(".contested h3")]


def test_each_disagreement_is_traced_to_its_criteria():
    reader = Reader(toxicity_study(), "criteria").look()
    assert "disagree on “Toxic” on 3 of 5 shared items. “Noun phrase” causes" in reader.text(
        ".lead"
    )
    table = {name: cells[1:] for name, cells in reader.table("#causes").items()}
    assert table["Noun phrase"] == ["2", "3", "2"]
    assert table["Direction"] == ["1", "1", "1"]
    assert table["Verb phrase"] == ["1", "1", "0"]
    assert table["Irony"] == ["0", "0", "0"]
    assert table["All"] == ["3", "4", "–"]
    first = reader.download()["disagreements"]["causes"][0]
    assert first["share"]["value"] == pytest.approx((2 / 3 + 1) / (2 / 3 + 2))


def test_a_disagreement_that_no_one_criterion_settles_is_counted_apart():
    study = answer(
        StudyFactory(rubrics={"a": "toxicity-criteria"}),
        {"ann": [said(NOUN, "verb_phrase")], "bo": [said()]},
    )
    reader = Reader(study, "criteria").look(outcome="aggression_level")
    assert reader.table("#causes")["Only several together"][1:3] == ["1", "1"]
    assert "Direction" not in reader.table("#causes")
    assert "No criterion causes any of that by itself." in reader.text(".lead")


def test_a_rows_agreement_is_krippendorffs_and_stands_beside_its_prevalence():
    reader = Reader(toxicity_study(), "criteria").look()
    noun = reader.download()["criteria"][1]
    ticks = [[1, 1, 1, 0, 1], [1, 1, 0, 0, 0], [0, np.nan, np.nan, 0, 0]]
    expected = krippendorff.alpha(ticks, level_of_measurement="nominal")
    assert noun["coefficients"]["krippendorff_alpha"]["value"] == pytest.approx(expected)
    table = reader.table("#criteria")
    assert table["Noun phrase"][0] == "46.2% 6 ticked"
    assert table["Irony"][1] == "0.000 −0.243 to 0.885"  # one tick settles nothing
    assert table["Imperative"][1] == "Undefined"
    # "number" is shared, of 11 and 8 marked characters, and the third rater marked nothing.
    assert reader.download()["spans"][0]["overlap"]["value"] == pytest.approx(12 / (19 * 2))


def test_every_number_leads_to_as_many_items_as_it_counts():
    study = toxicity_study()
    reader = Reader(study, "criteria").look()
    for selector in (
        "#causes td:nth-child(3) a",
        "#criteria td:last-child a",
        "#overlap td:last-child a",
    ):
        links = reader.page.select(selector)
        assert links
        for link in links:
            assert len(items_on(follow(Reader(study), link))) == int(link.text)
    ticked = reader.page.select("#criteria td:nth-child(2) a")[-1]
    assert items_on(follow(Reader(study), ticked)) == ["t3"]


def test_a_card_has_the_answers_side_by_side_and_the_marks():
    reader = Reader(toxicity_study(), "contested").look()
    assert items_on(reader) == ["t1", "t2", "t0"]
    card = ".contested:last-of-type"
    assert reader.text(f"{card} thead") == "annbocyMajority"
    assert reader.table(card) == {
        "Direction": ["External"] * 4,
        "Noun phrase ≠": ["✓", "✓", "", "✓"],
        "Targets ≠": ["“Text number”", "“number 0”", "None", "“number”"],
        "Toxic ≠": ["Yes", "Yes", "No", "Yes"],
    }
    assert reader.text(f"{card} mark:not(.few)") == "number"
    assert reader.text(f"{card} mark.few") == "Text 0"


def test_a_crowd_is_cut_to_a_few_columns_that_keep_the_dissenter():
    study = StudyFactory(rubrics={"a": "toxicity-criteria"})
    crowd = {f"r{n}": [said(NOUN, targets=[[0, n % 12 + 1]])] for n in range(24)}
    reader = Reader(answer(study, crowd | {"odd": [said()]}), "contested").look()
    assert reader.table(".contested")["Toxic ≠"] == ["Yes"] * 7 + ["No", "Yes"]
    assert "10 more raters gave other answers" in reader.text(".contested")


def test_excluded_raters_leave_the_figures_and_the_cards():
    study = toxicity_study()
    Rater.objects.filter(name="bo").update(excluded=True)
    reader = Reader(study, "criteria").look()
    assert items_on(reader) == ["t0"]
    assert reader.text(".contested thead") == "anncy"


def test_long_lists_come_in_pages_whose_queries_do_not_grow():
    counts = []
    for n in (3, 25):
        study = StudyFactory(rubrics={"a": "toxicity-criteria"}, rows=texts(n))
        reader = Reader(answer(study, {"a": [said(NOUN)] * n, "b": [said()] * n}), "contested")
        with CaptureQueriesContext(connection) as queries:
            reader.look()
        counts.append(len(queries))
    assert counts[0] == counts[1]
    first = items_on(reader)
    rest = items_on(follow(reader, reader.page.find("a", string="Next items")))
    assert (len(first), len({*first, *rest})) == (20, 25)


def test_other_rubrics_work_alike():
    rows = [{"question": f"<b>Why {n}?</b>", "answer": "Because."} for n in range(2)]
    given = {
        "a": [{"helpfulness": 4}, {"helpfulness": 4, "flaws": ["false_claim"], "correction": "No"}],
        "b": [{"helpfulness": 2}, {"helpfulness": 5}],
    }
    study = answer(StudyFactory(rubrics={"a": "chatbot-answer"}, rows=rows), given)
    reader = Reader(study, "criteria").look()
    assert "“Helpfulness” and “False claim” each cause 50.0%" in reader.text(".lead")
    assert "<b>Why 0?</b>" in reader.text(".contested .text")

    given = {"a": [{"reaction": "neutral"}] * 4, "b": [{"reaction": "approval_subject"}] * 4}
    study = answer(StudyFactory(rubrics={"a": "reply-reaction"}, rows=threads(1)), given)
    reader = Reader(study, "criteria")
    assert "It follows from “Reaction” alone." in reader.look().text(".lead")
    assert "Nobody disagrees on “Stance”" in reader.look(outcome="stance").text(".lead")


@pytest.mark.parametrize("page", ["criteria", "contested", "what-if"])
def test_a_study_without_answers_teaches(page):
    study = StudyFactory(rubrics={"a": "toxicity-criteria"})
    assert "Once" in Reader(study, page).look().text(".empty")
    give(study, "bot", [1], simulated=True)
    assert not Reader(study, page).look(**{"aggression.irony": 3}).page.select(".contested, .bad")


@pytest.mark.parametrize("page", ["criteria", "contested", "what-if", "power"])
def test_only_members_see_a_page(page):
    path, other = Reader(toxicity_study(), page).path, Client()
    assert other.get(path).status_code == 302
    other.force_login(UserFactory())
    assert other.get(path).status_code == 404


def test_convabuse_splits_on_whether_abuse_is_explicit(real_data):
    study = real_studies.convabuse(real_data, owner := UserFactory())
    study.owner = owner
    reader = Reader(study, "criteria").look()
    assert "Rare answers aside, agreement is lowest on “Direction”" in reader.text(".lead")
    assert "Type: Transphobic" in reader.text(".notice")
    assert reader.table("#criteria")["Type: Transphobic"][1].endswith("−0.003 to 0.718")
