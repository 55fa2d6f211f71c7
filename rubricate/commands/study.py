from pathlib import Path
from typing import TYPE_CHECKING

import click

from rubricate.bootstrap import start_django
from rubricate.printing import as_json_option, print_row, print_rows, progress_line

if TYPE_CHECKING:
    from annotation.models import Study


@click.group()
def study() -> None:
    """Create, list, open, pause and close studies.

    Example: rubricate study create tweets.yaml --open
    """


@study.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--open", "open_it", is_flag=True, help="Open it to annotators at once.")
@click.option("--owner", metavar="NAME", help="Its researcher. Default: the first one.")
@as_json_option
def create(file: Path, open_it: bool, owner: str | None, as_json: bool) -> None:
    """Create a study from a study file, and import its items.

    Example: rubricate study create tweets.yaml --open --json
    """
    start_django()
    from accounts.researchers import find_active
    from annotation.loading import load_study
    from annotation.studies import open_study

    progress = progress_line("Importing: {done} of {total} items")
    created = load_study(file, find_active(owner), progress=progress)
    if open_it:
        open_study(created)
    print_row(_summary(created), as_json)


@study.command("list")
@as_json_option
def list_studies(as_json: bool) -> None:
    """List all studies.

    Example: rubricate study list
    """
    start_django()
    from annotation.models import Study

    rows = [
        _summary(each) for each in Study.objects.live().select_related("dataset").order_by("pk")
    ]
    print_rows(rows, as_json, "There are no studies yet.")


def _state_command(verb: str, summary: str) -> None:
    @study.command(verb, help=f"{summary}\n\nExample: rubricate study {verb} tweets")
    @click.argument("name", metavar="STUDY")
    @as_json_option
    def command(name: str, as_json: bool) -> None:
        start_django()
        from annotation import studies

        found = studies.find_study(name)
        getattr(studies, f"{verb}_study")(found)
        print_row(_summary(found), as_json)


_state_command("open", "Open a study to annotators.")
_state_command("pause", "Stop handing out tasks for now.")
_state_command("close", "End a study for its annotators.")


def _summary(study: "Study") -> dict[str, object]:
    return {
        "study": study.slug,
        "state": str(study.state),
        "items": study.dataset.n_items if study.dataset else 0,
        "tasks": study.n_tasks,
        "entry_path": study.entry_path,
    }
