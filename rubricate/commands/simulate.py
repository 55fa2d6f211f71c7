import json
import sys
from collections import Counter

import click

from rubricate.bootstrap import start_on
from rubricate.printing import as_json_option, print_table

SHARE = click.FloatRange(0, 1)


@click.command()
@click.argument("name", metavar="STUDY")
@click.option(
    "--bots",
    type=click.IntRange(1, 10_000),
    default=200,
    show_default=True,
    help="At most. They stop coming when the study is full.",
)
@click.option("--careless", type=SHARE, default=0.15, show_default=True, help="Share that guess.")
@click.option("--vanishing", type=SHARE, default=0.15, show_default=True, help="Share that leave.")
@click.option(
    "--seed", default=0, show_default=True, help="Of the bots. Arms and tasks stay random."
)
@as_json_option
def simulate(
    name: str, bots: int, careless: float, vanishing: float, seed: int, as_json: bool
) -> None:
    """A dry run: send simulated annotators through the pages of a copy of a study.

    The study itself is not touched. The bots' answers have nothing to do with the texts.

    Example: rubricate simulate tweets --bots 50
    """
    if careless + vanishing > 1:
        raise click.UsageError("--careless and --vanishing add up to more than 1.")
    study = start_on(name)
    from django.urls import reverse

    from annotation.simulation.dryrun import is_full, send_bots, start_dry_run
    from recruitment.pay import copy_terms
    from rubricate.address import site_url

    copy = start_dry_run(study)
    copy_terms(study, copy)
    sent = send_bots(copy, most=bots, careless=careless, vanishing=vanishing, seed=seed)
    with click.progressbar(
        sent, label="Simulated annotators", show_pos=True, file=sys.stderr
    ) as bar:
        counts = Counter(
            (p.arm.name, manner, p.ending or "unfinished", p.rater.exclusion_reason)
            for manner, p in bar
        )
    columns = ["arm", "manner", "ending", "excluded_because", "bots"]
    rows = [(*key, count) for key, count in sorted(counts.items())]
    full = is_full(copy)
    if as_json:
        groups = [dict(zip(columns, row, strict=True)) for row in rows]
        click.echo(
            json.dumps({"study": copy.slug, "simulated": True, "full": full, "bots": groups})
        )
    else:
        print_table(columns, rows)
    state = "filled" if full else "did not fill"
    link = site_url() + reverse("study", args=[copy.slug])
    click.echo(f"{counts.total()} simulated annotators {state} “{copy}”: {link}", err=True)
