import click

from rubricate.bootstrap import start_django
from rubricate.printing import as_json_option, print_rows

user_option = click.option("--user", metavar="NAME", help="Default: the first researcher.")


@click.group()
def token() -> None:
    """Make, list and revoke tokens for the REST API.

    Example: rubricate token create notebook
    """


@token.command()
@click.argument("name")
@user_option
def create(name: str, user: str | None) -> None:
    """Print a new token, which has its user's rights. It can't be shown again.

    Example: rubricate token create notebook --user second-coder
    """
    start_django()
    from accounts.researchers import find_active
    from accounts.tokens import issue

    click.echo(issue(find_active(user), name))


@token.command("list")
@as_json_option
def list_tokens(as_json: bool) -> None:
    """List everyone's tokens.

    Example: rubricate token list
    """
    start_django()
    from accounts.models import ApiToken

    rows = [
        {"user": str(t.user), "name": t.name, "made": t.created_at, "last_used": t.used_at}
        for t in ApiToken.objects.select_related("user")
    ]
    print_rows(rows, as_json, "There are no tokens.")


@token.command()
@click.argument("name")
@user_option
def revoke(name: str, user: str | None) -> None:
    """Make a token stop working, at once.

    Example: rubricate token revoke notebook
    """
    start_django()
    from accounts import tokens
    from accounts.researchers import find_researcher

    tokens.revoke(find_researcher(user), name)
    click.echo("The token is revoked.", err=True)
