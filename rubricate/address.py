"""The server's address, for commands that print links."""

from django.conf import settings

DEFAULT_PORT = 8000


def site_url() -> str:
    noted = settings.HOME / "port"
    port = noted.read_text() if noted.exists() else DEFAULT_PORT
    return settings.PUBLIC_URL or f"http://127.0.0.1:{port}"


def note_port(port: int) -> None:
    (settings.HOME / "port").write_text(str(port))
