"""`rubricate threads`"""

from datetime import datetime
from pathlib import Path

import click

from rubricate.printing import progress_line

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
DAY = click.DateTime(["%Y-%m-%d"])
COUNT = click.IntRange(min=1)


@click.command()
@click.argument("dump", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--posts", type=FILE, help="A dump or table of posts, whose titles become the topics."
)
@click.option(
    "--min-replies", type=COUNT, default=4, show_default=True, help="Direct replies needed."
)
@click.option("--top", type=COUNT, default=7, show_default=True, help="Replies kept, by score.")
@click.option("--sample", type=COUNT, help="Draw this many comments at random.")
@click.option("--seed", type=int, default=0, show_default=True, help="The seed of that draw.")
@click.option("--community", metavar="NAME", multiple=True, help="Only this one. Can be repeated.")
@click.option("--since", type=DAY, metavar="YYYY-MM-DD", help="The comments' first day, in UTC.")
@click.option("--until", type=DAY, metavar="YYYY-MM-DD", help="Their last day.")
@click.option("--pseudonyms", is_flag=True, help="Keep the authors, as user_1, user_2 and so on.")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .jsonl, .csv, .xlsx or .parquet file to write, in place of standard output.",
)
@click.option("--encoding", help="The files' encoding, if not UTF-8, UTF-16 or Windows-1252.")
@click.option("--sheet", help="The comments' sheet, in a workbook with several.")
@click.option("--posts-sheet", help="The posts' sheet, in a workbook with several.")
@click.option("--id-column", metavar="NAME", help="The comment's id.")
@click.option("--parent-column", metavar="NAME", help="The id of what it replies to.")
@click.option("--text-column", metavar="NAME", help="Its text.")
@click.option("--score-column", metavar="NAME", help="Its score.")
@click.option("--time-column", metavar="NAME", help="When it was written.")
@click.option("--post-column", metavar="NAME", help="The id of its post.")
@click.option("--community-column", metavar="NAME", help="Where it was written.")
@click.option("--author-column", metavar="NAME", help="Who wrote it, for --pseudonyms.")
@click.option("--post-id-column", metavar="NAME", help="The id in the table of posts.")
@click.option("--title-column", metavar="NAME", help="The title in the table of posts.")
def threads(
    dump: Path,
    posts: Path | None,
    min_replies: int,
    top: int,
    sample: int | None,
    seed: int,
    community: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    pseudonyms: bool,
    output: Path | None,
    encoding: str | None,
    sheet: str | None,
    posts_sheet: str | None,
    **columns: str | None,
) -> None:
    """Sample comments with their replies, as a study's items.

    DUMP is a Pushshift or Arctic Shift dump of comments (plain, zst, bz2, gz or xz), a ConvoKit
    folder, or a table with an id, a parent and a text. Prints one JSON line a comment.

    \b
    Example:
      rubricate threads RC_2022-01.zst --posts RS_2022-01.zst --sample 56 --output threads.jsonl
    """
    from reception.sampling import Sampling
    from reception.sources import Source
    from reception.threads import sample_threads
    from tabular.write import format_of, json_lines

    if output:
        format_of(output)  # what would fail after the long read is refused before it
        if not output.parent.is_dir():
            raise click.ClickException(f"{output} can't be written: there is no such folder.")
        inputs = [*(dump.iterdir() if dump.is_dir() else [dump]), *([posts] if posts else [])]
        if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
            raise click.ClickException(f"{output} is an input. Choose another --output.")
    named = {
        option.removesuffix("_column").replace("_", "-"): name
        for option, name in columns.items()
        if name is not None
    }
    first, last = (day.date() if day else None for day in (since, until))
    with sample_threads(
        Source(dump, named, encoding, sheet),
        Source(posts, named, encoding, posts_sheet) if posts else None,
        Sampling(min_replies, top, sample, seed, community, first, last, pseudonyms),
        progress_line("Read {share:4.0%}"),
    ) as result:
        if output:
            result.save(output)
        else:
            for piece in json_lines(result.frames()):
                click.echo(piece, nl=False)
    click.echo(result.summary(), err=True)
    if posts and result.n_untitled:
        click.echo(
            f"Comments whose post has no title in {posts.name}: {result.n_untitled:,}.", err=True
        )
