import click

from rubricate.bootstrap import start_django
from rubricate.printing import as_json_option, print_rows


@click.command()
@click.argument("study", required=False)
@as_json_option
def log(study: str | None, as_json: bool) -> None:
    """Print who exported, excluded, sealed or deleted what. Default: in all studies, even deleted.

    Example: rubricate log tweets
    """
    start_django()
    from annotation.models import LogEntry
    from annotation.studies import find_study

    entries = LogEntry.objects.select_related("logbook__study").reverse()
    rows = [
        {"at": e.at, "study": e.logbook.title, "who": e.who or None, "via": e.via}
        | {"action": e.action, "what": e.what}
        for e in (entries.filter(logbook__study=find_study(study)) if study else entries)
    ]
    print_rows(rows, as_json, "The log is empty.")
