"""`rubricate classify`"""

import click

from rubricate.bootstrap import start_on
from rubricate.commands.train import PROGRESS, field_option
from rubricate.printing import as_json_option, print_row
from tabular.errors import InputError


@click.command()
@click.argument("slug", metavar="STUDY")
@click.option("--model", required=True, help="A classifier on Hugging Face, or a folder.")
@click.option("--outcome", metavar="NAME", help="The outcome that its labels stand for.")
@click.option(
    "--map",
    "pairs",
    metavar="LABEL=VALUE",
    multiple=True,
    help="What a label means; “*” is all others. Default: the value of the same name.",
)
@field_option
@click.option("--name", default="", help="What reports call it.")
@click.option("--from", "home", metavar="STUDY", help="MODEL was trained in this study.")
@as_json_option
def classify(
    slug: str,
    model: str,
    outcome: str | None,
    pairs: list[str],
    fields: list[str],
    name: str,
    home: str | None,
    as_json: bool,
) -> None:
    """Label a study's items with a text classifier. Run again, it does only what is missing.

    Example: rubricate classify tweets --model unitary/toxic-bert --outcome toxic
    """
    if home and (outcome or pairs or fields or name):
        raise InputError("A trained model brings its outcome, fields and name. Leave those out.")
    if not (home or outcome):
        raise InputError("Name the outcome with --outcome, or a trained model's study with --from.")
    if bad := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"Write --map as LABEL=VALUE, not “{bad[0]}”.")
    study = start_on(slug)
    from annotation.studies import find_study
    from rubricate.job_progress import watching
    from training import allowed, classifiers
    from training.distilling import starting

    if home:
        classifier = classifiers.add_trained(study, starting.find(find_study(home), model))
    else:
        written = dict(pair.split("=", 1) for pair in pairs)
        classifier = classifiers.add_pretrained(
            study, allowed.for_operator(model), outcome or "", written, name=name, fields=fields
        )
    with watching(study.subject, PROGRESS):
        classifiers.run_here(classifier)
    print_row(classifiers.summarise(classifier), as_json)
