"""The server's address, for commands that print links."""

from django.conf import settings


def site_url() -> str:
    noted = settings.HOME / "port"
    port = noted.read_text() if noted.exists() else 8000
    return settings.PUBLIC_URL or f"http://127.0.0.1:{port}"


def note_port(port: int) -> None:
    (settings.HOME / "port").write_text(str(port))
