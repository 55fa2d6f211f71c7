import click

from rubricate.bootstrap import start_django
from rubricate.printing import as_json_option, print_rows


@click.group()
def researcher() -> None:
    """Add and disable accounts, and print links that sign in or reset a password.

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
    from accounts.researchers import find_active, sign_in_path
    from rubricate.address import site_url

    click.echo(site_url() + sign_in_path(find_active(name)))


@researcher.command()
@click.argument("name", required=False)
def reset(name: str | None) -> None:
    """Print a link at which someone chooses a new password, once, within a day.

    Example: rubricate researcher reset second-coder
    """
    start_django()
    from accounts.passwords import reset_path
    from accounts.researchers import find_active
    from rubricate.address import site_url

    click.echo(site_url() + reset_path(find_active(name)))


@researcher.command("list")
@as_json_option
def list_accounts(as_json: bool) -> None:
    """List all accounts, annotators' too.

    Example: rubricate researcher list
    """
    start_django()
    from accounts.models import User

    rows = [
        {"name": str(u), "guest": u.is_guest, "active": u.is_active, "last_sign_in": u.last_login}
        for u in User.objects.exclude(username__contains=":").order_by(
            "pk"
        )  # an import's hidden rows
    ]
    print_rows(rows, as_json, "There are no accounts yet.")


@researcher.command()
@click.argument("name")
@click.option("--revoke", is_flag=True, help="Make them a guest again.")
def admit(name: str, revoke: bool) -> None:
    """Let a guest make studies, and use this server's LLM connections and models.

    Example: rubricate researcher admit second-coder
    """
    start_django()
    from accounts.guests import set_guest
    from accounts.researchers import find_researcher

    set_guest(find_researcher(name), revoke)
    click.echo(f"{name} is {'now' if revoke else 'no longer'} a guest.", err=True)


@researcher.command()
@click.argument("name")
def disable(name: str) -> None:
    """Shut an account out, and end its password, sessions, tokens and invitations.

    Example: rubricate researcher disable second-coder
    """
    start_django()
    from accounts.researchers import find_researcher
    from annotation import teams

    teams.disable(find_researcher(name))
    click.echo(f"{name} is disabled. Their roles and labels stay.", err=True)


@researcher.command()
@click.argument("name")
def enable(name: str) -> None:
    """Let a disabled account in again, and print a link at which it gets a password.

    Example: rubricate researcher enable second-coder
    """
    start_django()
    from accounts.passwords import reset_path
    from accounts.researchers import find_researcher
    from rubricate.address import site_url

    user = find_researcher(name)
    user.is_active = True
    user.save(update_fields=["is_active"])
    click.echo(site_url() + reset_path(user))
