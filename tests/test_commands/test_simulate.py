import json

import pytest
from click.testing import CliRunner
from django.db.models import Count

from annotation.models import Label, Participant, Rater, Study
from criteria import builtin_names, parse_rubric, rubric_source
from rubricate.cli import main
from tests.factories import StudyFactory, texts, threads

pytestmark = pytest.mark.django_db


def simulate(study, *options):
    result = CliRunner().invoke(main, ["simulate", study.slug, "--json", *options])
    assert result.exit_code == 0, result.output
    summary = json.loads(result.stdout)
    return Study.objects.get(slug=summary["study"]), summary


def test_bots_fill_a_copy_through_every_safeguard_and_leave_the_study_alone():
    study = StudyFactory(
        rows=texts(16),
        rubrics={"criteria": "toxicity-criteria", "plain": "toxicity-plain"},
        opened=False,
        labels_per_item=2,
        tasks_per_participant=8,
        attention_checks=2,
        repeats=1,
        practice=1,
        quality={
            "comprehension": [{"question": "Ready?", "right": "Yes", "wrong": ["No"]}],
            "known_answers": [{"fields": {"text": "You fool."}, "expect": {"toxic": 1}}],
            "exclude_when": {"failed_checks": 2, "seconds_per_item_under": 1.2},
        },
        care={"break_after_minutes": 1, "blur": True},
    )
    copy, summary = simulate(study, "--careless", "0.4", "--vanishing", "0.2")

    assert summary["full"]
    assert {row["manner"] for row in summary["bots"]} == {"careful", "careless", "vanishing"}
    stopped = [r for r in summary["bots"] if r["excluded_because"] or "failed" in r["ending"]]
    assert {row["manner"] for row in stopped} == {"careless"}
    for arm in copy.arms.all():
        counts = copy.counted_labels(arm.label_set).values("item").annotate(n=Count("pk"))
        assert [row["n"] for row in counts] == [2] * 16
    assert not Rater.objects.filter(simulated=False).exists()
    assert not Participant.objects.filter(arm__study=study).exists()
    assert (Study.objects.get(pk=study.pk).state, copy.is_dry_run) == ("draft", True)
    assert copy in Study.objects.of(study.owner)


@pytest.mark.parametrize("name", builtin_names())
def test_bots_can_answer_every_built_in_rubric(name):
    rubric = parse_rubric(rubric_source(name))
    plain = [{field.name: f"Some words, {n}." for field in rubric.fields} for n in range(3)]
    rows = threads(2) if rubric.shared_fields else plain
    study = StudyFactory(rows=rows, rubrics={"arm": name}, attention_checks=1, practice=1)
    copy, summary = simulate(study, "--vanishing", "0")
    assert summary["full"]
    assert Label.objects.filter(status="counted").count() == 3 * copy.dataset.n_items


def test_shares_over_one_are_refused_before_a_copy_is_made():
    options = ["simulate", StudyFactory().slug, "--careless", "0.7", "--vanishing", "0.7"]
    assert "more than 1" in CliRunner().invoke(main, options).output
    assert Study.objects.count() == 1
