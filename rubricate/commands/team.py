import click

from rubricate.bootstrap import start_on
from rubricate.printing import as_json_option, print_rows

study_argument = click.argument("study")
role_argument = click.argument(
    "role", type=click.Choice(["owner", "researcher", "reader", "adjudicator", "annotator"])
)


@click.group()
def team() -> None:
    """Invite people to a study, and set their roles.

    Example: rubricate team invite tweets annotator --count 3
    """


@team.command()
@study_argument
@role_argument
@click.option("--count", type=click.IntRange(min=1), default=1, help="How many links.")
def invite(study: str, role: str, count: int) -> None:
    """Print links that each give one person a role, within a week.

    Example: rubricate team invite tweets annotator --count 3
    """
    found = start_on(study)
    from annotation import teams
    from annotation.logbook import OPERATOR
    from rubricate.address import site_url

    for path in teams.invite(found, role, OPERATOR, count=count):
        click.echo(site_url() + path)


@team.command("list")
@study_argument
@as_json_option
def list_members(study: str, as_json: bool) -> None:
    """List a study's members.

    Example: rubricate team list tweets
    """
    found = start_on(study)
    members = found.memberships.select_related("user").order_by("pk")
    print_rows([{"name": str(m.user), "role": m.role} for m in members], as_json, "")


@team.command("set")
@study_argument
@click.argument("name")
@role_argument
def set_role(study: str, name: str, role: str) -> None:
    """Give an account a role, whether it is in the team or not.

    Example: rubricate team set tweets second-coder adjudicator
    """
    found = start_on(study)
    from accounts.researchers import find_active
    from annotation import teams
    from annotation.logbook import OPERATOR

    teams.set_role(found, find_active(name), role, OPERATOR)
    click.echo(f"{name} has the role {role}.", err=True)


@team.command()
@study_argument
@click.argument("name")
def remove(study: str, name: str) -> None:
    """Take someone out of the team. Their labels stay.

    Example: rubricate team remove tweets second-coder
    """
    found = start_on(study)
    from accounts.researchers import find_researcher
    from annotation import teams
    from annotation.logbook import OPERATOR

    teams.remove(found, find_researcher(name), OPERATOR)
    click.echo(f"{name} is no longer in the team.", err=True)
