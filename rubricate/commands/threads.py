"""`rubricate threads`"""

from pathlib import Path

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
COUNT = click.IntRange(min=1)


@click.command()
@click.argument("dump", type=FILE)
@click.option("--posts", type=FILE, help="A table of posts, whose titles become the topics.")
@click.option(
    "--min-replies", type=COUNT, default=4, show_default=True, help="Direct replies needed."
)
@click.option("--top", type=COUNT, default=7, show_default=True, help="Replies kept, by score.")
@click.option("--sample", type=COUNT, help="Draw this many comments at random.")
@click.option("--seed", type=int, default=0, show_default=True, help="The seed of that draw.")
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
@click.option("--post-id-column", metavar="NAME", help="The id in the table of posts.")
@click.option("--title-column", metavar="NAME", help="The title in the table of posts.")
def threads(
    dump: Path,
    posts: Path | None,
    min_replies: int,
    top: int,
    sample: int | None,
    seed: int,
    output: Path | None,
    encoding: str | None,
    sheet: str | None,
    posts_sheet: str | None,
    **columns: str | None,
) -> None:
    """Sample comments with their replies, as a study's items.

    DUMP is a table of comments with an id, a parent and a text; columns with the usual names are
    found by themselves. Prints one JSON line a comment.

    \b
    Example:
      rubricate threads comments.csv --posts posts.csv --sample 56 --output threads.jsonl
    """
    from reception.threads import COLUMNS, sample_threads
    from tabular.read import read_table
    from tabular.write import format_of, save_table, write_table

    if output:
        format_of(output)  # a wrong ending is refused before the long read
        if output.exists() and any(source and output.samefile(source) for source in (dump, posts)):
            raise click.ClickException(f"{output} is an input. Choose another --output.")
    result = sample_threads(
        read_table(dump, encoding=encoding, sheet=sheet),
        read_table(posts, encoding=encoding, sheet=posts_sheet) if posts else None,
        min_replies=min_replies,
        top=top,
        sample=sample,
        seed=seed,
        columns={
            option.removesuffix("_column").replace("_", "-"): name
            for option, name in columns.items()
            if name is not None
        },
    )
    if output:
        # The file becomes a study's items, so its texts must not gain a spreadsheet's guard.
        save_table(output, COLUMNS, result.threads, exact=True)
    else:
        for piece in write_table(COLUMNS, result.threads, "jsonl"):
            click.echo(piece, nl=False)

    n_replies = sum(len(thread.replies) for thread in result.threads)
    notes = [
        f"Comments with a text: {result.n_comments:,}."
        f" With {min_replies} or more replies: {result.n_eligible:,}."
        f" Written: {len(result.threads):,}, with {n_replies:,} replies."
    ]
    if result.n_orphans:
        notes.append(f"Replies whose parent is deleted or not in the file: {result.n_orphans:,}.")
    if posts and (untitled := sum(not thread.topic for thread in result.threads)):
        notes.append(f"Comments whose post has no title in {posts.name}: {untitled:,}.")
    click.echo("\n".join(notes), err=True)
