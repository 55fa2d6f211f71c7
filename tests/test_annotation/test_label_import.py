"""Files of labels, through `rubricate labels`."""

import json
from collections import Counter

import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from annotation import exclusion, rubrics
from annotation.export import export_table
from annotation.labelimport import storing
from annotation.labelimport.importing import import_file
from annotation.labelimport.reading import read_labels
from annotation.labelimport.spec import LabelsSpec
from annotation.models import Dataset, Label, LabelSet, Rater
from jobs.models import Interrupted
from rubricate.cli import main
from tabular.errors import InputError
from tabular.table import Table
from tabular.write import save_table
from tests import real_studies
from tests.factories import StudyFactory, UserFactory, texts
from tests.people import Person

pytestmark = pytest.mark.django_db

RUBRIC = """\
name: reviews
questions:
  - {name: stars, type: scale, labels: {1: Poor, 5: Great}}
  - name: signs
    type: checklist
    rows: [{name: advert, points: 2}, {name: vague, points: 1}]
  - {name: evidence, type: spans, when: {signs: advert}}
  - {name: remark, type: text}
derived:
  - {name: suspicion, points: signs}
  - {name: fake, all: {suspicion: {at_least: 2}}}
"""
LONG = "item,rater,label\nt0,ann,yes\nt0,bo,no\nt1,ann,no\n"


@pytest.fixture
def study():
    return StudyFactory(opened=False)


@pytest.fixture
def reviews():
    return StudyFactory(rubrics={"full": RUBRIC}, opened=False)


@pytest.fixture
def run(tmp_path):
    def run(study, content, *options, name="ratings.csv"):
        if content is not None:
            (tmp_path / name).write_text(content)
        return command("import", study.slug, str(tmp_path / name), "--json", *options)

    return run


def command(*words):
    return CliRunner().invoke(main, ["labels", *words], catch_exceptions=False)


def stored(study, *columns):
    labels = Label.objects.filter(label_set__study=study, label_set__kind="import")
    labels = labels.order_by("label_set", "rater", "sequence")
    return list(labels.values_list(*(columns or ("item__key", "rater__name", "values"))))


def assert_nothing_is_left():
    assert not LabelSet.objects.filter(kind="import").exists()
    assert not Dataset.objects.filter(studies=None).exists()
    assert not Label.objects.exists()


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (LONG, []),
        ("item,ann,bo\nt0,yes,no\nt1,no,\nt2,,\n", ["--raters", "ann,bo"]),
        ("id,Worker ID,x\nt0,ann, 1 \nt0,bo,0.0\n t1 ,ann,0\nt2,bo,NA\n", ["--label", "x"]),
        (
            "item,rater,label\nt0,ann,2.0\nt0,bo,1\nt1,ann,1\nt1,bo,9\nt2,bo,-\n",
            ["--map", "2=yes", "--map", "1=no", "--map", "9=", "--missing", "-"],
        ),
    ],
)
def test_one_outcome_in_any_form(study, run, content, options):
    before = study.stamp()
    assert json.loads(run(study, content, *options).stdout) == [
        {"set": "ratings", "arm": None, "outcome": "toxic"}
        | {"raters": 2, "items": 2, "labels": 3, "repeats": 0}
    ]
    assert stored(study) == [
        ("t0", "R001", {"toxic": 1}),
        ("t1", "R001", {"toxic": 0}),
        ("t0", "R002", {"toxic": 0}),
    ]
    assert study.stamp() != before


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("stars,signs,evidence", 'Great,"vague; Advert",number', "2.0,,"),
        ("stars,signs,evidence", "5,\"['advert', 'vague']\",\"[[5, 11]]\"", "2,[],[]"),
        ("stars,signs.advert,signs.vague,evidence", '5,1,TRUE,"[""number""]"', "2,0,,NA"),
        (
            "stars_1,stars_2,stars_3,stars_4,stars_5,advert,vague,evidence",
            "0,0,0,0,1,x,1.0,number",
            "0,1,0,0,0,,0,",
        ),
    ],
)
def test_answers_are_cleaned_and_scored_like_a_persons(reviews, run, header, first, second):
    run(reviews, f"item,rater,seconds,{header}\nt0,ann,2.5,{first}\nt1,ann,,{second}\n")
    arm, evidence = reviews.arms.get(), [{"start": 5, "end": 11, "text": "number"}]
    assert stored(reviews, "answers", "values", "seconds") == [
        (
            {"stars": 5, "signs": ["advert", "vague"], "evidence": evidence},
            {"stars": 5, "suspicion": 3, "fake": 1},
            2.5,
        ),
        ({"stars": 2, "signs": []}, {"stars": 2, "suspicion": 0, "fake": 0}, None),
    ]
    origins = stored(reviews, "label_set__arm", "label_set__outcome", "rubric")
    assert set(origins) == {(arm.pk, "", arm.rubric_id)}


def test_text_stays_text_and_answers_that_were_not_asked_for_are_counted(reviews, run):
    result = run(reviews, "item,rater,stars,signs,evidence,remark\nt0,ann,1,,Text,NA\n")
    assert stored(reviews, "answers") == [({"stars": 1, "signs": [], "remark": "NA"},)]
    assert "“evidence” left out, on rows where the rubric does not ask it: 1." in result.stderr


@pytest.mark.parametrize(
    ("last", "options", "message"),
    [
        ("t1,bo,maybe", [], "row 5, “label”: “maybe” is not a value of toxic"),
        ("t9,bo,no", [], "row 5: the study has no item “t9”"),
        ("t9,bo,no", ["--only-sampled"], "row 5: the study has no item “t9”"),
        (",bo,no", [], "row 5: the item’s id is empty"),
        ("t1,,no", [], "row 5: a label has no rater"),
        ("t2,Ann,no", [], "row 5, the rater “Ann” may be “ann”"),
        ("t2,ann.,no", [], "row 5: the rater “ann.” may be “ann”"),
        ("", ["--map", "yes=no"], "row 3, “label”: “no” is not in the map"),
        ("", ["--map", "yes"], "--map needs an ="),
        ("", ["--outcome", "toxik"], "Did you mean “toxic”?"),
        ("", ["--arm", "plain"], "no column for the question “toxic”"),
        ("", ["--arm", "plain", "--label", "label"], "either one outcome or"),
        ("", ["--seconds", "label"], "row 2: “yes” is not a number of seconds"),
        ("", ["--raters", "label,label"], "each rater’s column once"),
        ("", ["--name", "plain"], "named “plain” already"),
        ("", ["--name", "a\tb"], "--name:"),
        ("", ["--key", "/no/such/folder/key.csv"], "can't be written"),
    ],
)
def test_a_fault_is_named_and_nothing_is_stored(study, run, last, options, message):
    result = run(study, LONG + last, *options)
    assert result.exit_code and message in result.stderr  # noqa: PT018
    assert_nothing_is_left()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("stars\nt0,ann,3", "no column for the question “signs”"),
        ("stars,advert\nt0,ann,3,1", "none for its row “vague”"),
        ("stars,signs\nt0,ann,3,spam", "row 2, signs: There is no row “spam”"),
        ("stars,signs\nt0,ann,,vague", "row 2, stars: Choose a whole number"),
        ("stars,advert,vague\nt0,ann,3,2,0", "row 2, “signs”: “2” under “advert” is neither"),
        ('stars,signs,evidence\nt0,ann,3,advert,"[[5,99]]"', "row 2, evidence: A mark is empty"),
        ("stars,signs\nt0,ann,,", "holds no labels"),
    ],
)
def test_answers_outside_the_rubric_are_refused(reviews, run, content, message):
    assert message in run(reviews, f"item,rater,{content}\n", "--arm", "full").stderr
    assert_nothing_is_left()


def test_ids_are_matched_exactly_before_loosely(run):
    study = StudyFactory(rows=[{"id": key, "text": "Hi."} for key in ("007", "7", "8", "8.0")])
    run(study, "item,rater,label\n007,a,1\n7.0,a,1\n8.0,a,1\n8,a,1\n")
    assert stored(study, "item__key") == [("007",), ("7",), ("8.0",), ("8",)]


def test_a_sample_takes_a_file_of_the_whole_source_only_by_choice(run):
    study = StudyFactory(rows=texts(10), items={"sample": 4})
    content = "item,a,b\n" + "".join(f"t{n},1,0\n" for n in range(10))
    assert "only sampled items" in run(study, content, "--raters", "a,b").stderr
    too_many = run(study, content + "x,1,1\n", "--raters", "a,b", "--only-sampled")
    assert "7 ids, but the study’s sample left out only 6" in too_many.stderr
    assert "sample: 6." in run(study, content, "--raters", "a,b", "--only-sampled").stderr
    assert len(stored(study)) == 8


def test_a_name_is_one_rater_however_its_accent_is_saved(study, run):
    run(study, "item,rater,label\nt0,Zo\u00eb,1\nt1,Zoe\u0308,1\n", "--keep-names")
    assert stored(study, "rater__name") == [("Zoë",), ("Zoë",)]


def test_a_second_row_is_a_repeat(study, run):
    run(study, LONG + "t0,ann,no\nt0,ann,yes\n")
    assert stored(study, "item__key", "status", "values")[:4] == [
        ("t0", "counted", {"toxic": 1}),
        ("t1", "counted", {"toxic": 0}),
        ("t0", "repeat", {"toxic": 0}),
        ("t0", "repeat", {"toxic": 1}),
    ]


def test_the_same_labels_twice_make_no_duplicates(study, run):
    run(study, LONG)
    for again in (
        run(study, LONG),
        run(study, "item,bo,ann\nt1,,0\nt0,0,1\n", "--raters", "bo,ann", name="other.csv"),
    ):
        assert again.exit_code == 0
        assert "has these labels already, as “ratings”" in again.stderr
    assert "named “ratings” already" in run(study, LONG + "t2,bo,no\n").stderr
    assert len(stored(study)) == 3


def test_groups_become_sets_under_their_own_arms(run):
    study = StudyFactory(rubrics={"full": RUBRIC, "plain": "toxicity-plain"})
    content = "item,rater,condition,stars,signs,toxic\nt0,a,A,4,vague,\nt0,b,B,,,no\nt1,a,B,,,yes\n"
    assert "Name the arm" in run(study, content).stderr
    twins = run(study, content + "t2,a,b,,,no\n", "--group", "condition")
    assert "the group “b” may be “B”" in twins.stderr
    sets = json.loads(run(study, content, "--group", "condition", "--arm", "A=full").stdout)
    assert [(each["set"], each["arm"], each["labels"]) for each in sets] == [
        ("ratings: A", "full", 1),
        ("ratings: B", "plain", 2),
    ]
    assert stored(study, "rater__name") == [("R001",), ("R002",), ("R001",)]


def test_names_reach_only_the_key_unless_they_are_kept(study, run, tmp_path):
    run(study, LONG, "--key", str(tmp_path / "key.csv"))
    assert pl.read_csv(tmp_path / "key.csv").rows() == [("ann", "R001"), ("bo", "R002")]
    run(study, "item,rater,label\nt3,ann,no\n", "--name", "second")
    run(study, "item,rater,label\nt4,cy,no\n", "--name", "third", "--keep-names")
    exported = {row[1] for row in export_table(study, "labels").rows}
    assert exported == {"R001", "R002", "R003", "cy"}


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl", "parquet"])
def test_an_export_reads_back_in(run, tmp_path, ending):
    rows = [{"id": key, "text": "Buy it here.", "old": 1} for key in ("-a", "007", "=b")]
    old = {"name": "old", "column": "old", "outcome": "fake"}
    options = {"rows": rows, "rubrics": {"full": RUBRIC, "plain": "toxicity-plain"}}
    source = StudyFactory(**options, imported_labels=[old], repeats=1)
    full = {"stars": "4", "signs": ["advert"], "evidence-words": "here", "remark": "=1+1"}
    people = [Person(source).start() for _ in range(4)]
    for person in people:
        answers = full if person.participant.arm.name == "full" else {"toxic": "yes"}
        person.press("skip").work(lambda text, answers=answers: answers)
    exclusion.exclude(people[0].participant)
    Rater.objects.filter(pk=people[1].participant.rater_id).update(simulated=True)
    export = export_table(source, "labels", everything=True)
    save_table(tmp_path / f"labels.{ending}", export.columns, export.rows)

    copy = StudyFactory(**options)
    result = run(copy, None, "--keep-names", name=f"labels.{ending}")
    assert result.exit_code == 0, result.stderr

    def content(study):
        columns = ["item__key", "rater__name", "label_set__arm__name", "label_set__outcome"]
        columns += ["status", "rater__excluded", "rater__simulated", "answers", "values"]
        labels = Label.objects.filter(label_set__in=study.label_sets()).values_list(*columns)
        return sorted(json.dumps(label, sort_keys=True) for label in labels)

    assert content(copy) == content(source)
    assert set(stored(copy, "status")) == {("counted",), ("repeat",), ("skipped",)}


def test_nothing_shows_until_all_is_in_and_an_interruption_leaves_nothing(
    study, tmp_path, monkeypatch
):
    monkeypatch.setattr(storing, "BATCH", 1)
    (path := tmp_path / "ratings.csv").write_text(LONG)
    seen = []

    def progress(done, total):
        seen.append((Label.objects.count(), study.label_sets().filter(kind="import").count()))
        if done == total:
            raise Interrupted

    with pytest.raises(Interrupted):
        import_file(study, path, LabelsSpec(), progress=progress)
    assert seen == [(1, 0), (2, 0), (3, 0)]
    assert_nothing_is_left()


def test_a_rubric_cannot_change_under_its_labels(study, tmp_path, monkeypatch):
    monkeypatch.setattr(storing, "BATCH", 1)
    (path := tmp_path / "ratings.csv").write_text(LONG)

    def edit(done=1, total=None):
        version = study.arms.get().rubric
        return done == 1 and rubrics.revise(version, version.source + "# edit\n", study.owner)

    with pytest.raises(InputError, match="changed during the import"):
        import_file(study, path, LabelsSpec(), progress=edit)
    assert_nothing_is_left()
    import_file(study, path, LabelsSpec())
    assert edit().number == 2


def test_a_set_is_listed_and_removed(study, run):
    run(study, LONG)
    assert "ratings" in command("list", study.slug).stdout
    assert "Did you mean “ratings”?" in command("remove", study.slug, "rating").stderr
    before = study.stamp()
    assert command("remove", study.slug, "ratings").exit_code == 0
    assert_nothing_is_left()
    assert study.stamp() != before
    assert study.items().count() == 5


class TestAnyRows(TestCase):
    @given(
        st.lists(st.tuples(st.integers(0, 4), st.sampled_from("abc"), st.booleans()), min_size=1)
    )
    def test_the_first_label_of_a_rater_on_an_item_counts(self, rows):
        cells = [(f"t{item}", rater, str(int(label))) for item, rater, label in rows]
        frame = pl.DataFrame(cells, ["item", "rater", "label"], orient="row")
        table = Table("any.csv", frame, pl.Series(range(len(rows))))
        [read] = read_labels(table, StudyFactory(), LabelsSpec()).sets
        first = {(item, rater): f'{{"toxic": {label}}}' for item, rater, label in reversed(cells)}
        counted = read.labels.filter(status="counted").select("item", "rater", "values")
        assert sorted(counted.rows()) == sorted((*key, value) for key, value in first.items())
        assert len(read.labels) == len(rows)


@pytest.mark.parametrize(
    ("name", "n_repeats", "references"),
    [
        ("convabuse", 357, {"severity": "severity_keep_first", "abusive": "abusive_keep_first"}),
        ("toxic_spans", 1, {"not_toxic": "not_toxic"}),
    ],
)
def test_public_data_gives_the_reference_counts(real_data, name, n_repeats, references):
    study = getattr(real_studies, name)(real_data, UserFactory())
    label_set = study.label_sets().get(kind="import")
    labels = list(study.counted_labels(label_set).values_list("item", "rater", "values"))
    assert label_set.labels.filter(status="repeat").count() == n_repeats
    for outcome, key in references.items():
        expected = json.loads((real_data / "expected.json").read_text())["sets"][f"{name}/{key}"]
        assert len({item for item, _, _ in labels}) == expected["n_items"]
        assert len({rater for _, rater, _ in labels}) == expected["n_raters"]
        assert Counter(str(values[outcome]) for *_, values in labels) == expected["label_counts"]
