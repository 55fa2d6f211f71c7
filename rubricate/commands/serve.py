import os

import click

from rubricate.bootstrap import start_django


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. For any other, set RUBRICATE_URL too.",
)
@click.option(
    "--processes", type=click.IntRange(1, 64), default=1, show_default=True, help="Web processes."
)
@click.option("--demo", is_flag=True, help="Add two demo studies, the first time.")
def serve(port: int, host: str, processes: int, demo: bool) -> None:
    """Run the web server and a worker until Ctrl-C, and print a link that signs you in.

    Example: rubricate serve --demo --port 8080
    """
    from rubricate import processes as servers

    servers.check_port_is_free(host, port)
    start_django()
    from django.conf import settings
    from django.db import connection

    from accounts.researchers import first_researcher, sign_in_path
    from rubricate.address import note_port, site_url

    if demo:
        from rubricate.demo import install_demo_once

        install_demo_once(first_researcher())
    note_port(port)
    link = site_url() + sign_in_path(first_researcher())
    os.environ["RUBRICATE_HOME"] = str(settings.HOME)
    connection.close()
    servers.hand_over(host, port, processes, link)
