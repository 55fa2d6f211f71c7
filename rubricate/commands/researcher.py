import click

from rubricate.bootstrap import start_django


@click.group()
def researcher() -> None:
    """Add researchers, and print the links that sign them in.

    Example: rubricate researcher link
    """


@researcher.command()
@click.argument("name")
def add(name: str) -> None:
    """Add a researcher, and print their sign-in link.

    Example: rubricate researcher add second-coder
    """
    start_django()
    from accounts.researchers import add_researcher, sign_in_path
    from rubricate.address import site_url

    click.echo(site_url() + sign_in_path(add_researcher(name)))


@researcher.command()
@click.argument("name", required=False)
def link(name: str | None) -> None:
    """Print a link that signs a researcher in, once, within a day. Default: the first one.

    Example: rubricate researcher link
    """
    start_django()
    from accounts.researchers import find_researcher, sign_in_path
    from rubricate.address import site_url

    click.echo(site_url() + sign_in_path(find_researcher(name)))
