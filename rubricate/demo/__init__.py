"""Two small studies, one for each protocol, part filled by simulated annotators."""

import random
from pathlib import Path

import click
from django.conf import settings
from django.db import transaction

from accounts.models import User
from annotation import exclusion, studies
from annotation.ballots import find_ballot
from annotation.loading import load_study
from annotation.models import Study
from annotation.simulation.bot import Bot
from reception.scoring import importing, scorers
from reports.gold import seal_gold
from rubricate.demo.simulation import simulate_model, written_answers

FOLDER = Path(__file__).parent


def install_demo_once(owner: User) -> None:
    """A demo that was deleted stays deleted."""
    marker = settings.HOME / "demo-installed"
    if not marker.exists() and not Study.objects.filter(is_demo=True, is_dry_run=False).exists():
        click.echo("Adding the demo.", err=True)
        install_demo(owner)
    marker.touch()


@transaction.atomic
def install_demo(owner: User) -> None:
    rng = random.Random(1)
    reactions = _open("reactions.yaml", owner)
    for _ in range(7):
        Bot(reactions, "careful", rng, written_answers).take_part()
    [scorer] = importing.from_items(reactions, ["simulated_toxicity"], "Toxicity")
    scorers.run(scorer, here=True)

    toxicity = _open("toxicity.yaml", owner)
    exclusion.exclude(Bot(toxicity, "careless", rng).take_part(), "Answered at random")
    for _ in range(18):
        Bot(toxicity, "careful", rng, written_answers).take_part()
    # Arms are kept level, so with one fewer there the newcomer gets the arm with criteria.
    last = toxicity.arms.get(name="with-criteria").participants.latest("pk")
    exclusion.exclude(last, "An example: restore them to see their labels count again")
    for arm in (*reactions.arms.all(), *toxicity.arms.all()):
        simulate_model(arm, rng)
    # The ties stay open, for the newcomer to break.
    seal_gold(find_ballot(reactions), owner, keep_ties=True)
    seal_gold(find_ballot(toxicity, "with-criteria"), owner, keep_ties=True)


def _open(name: str, owner: User) -> Study:
    study = load_study(FOLDER / name, owner, is_demo=True)
    studies.open_study(study)
    return study
