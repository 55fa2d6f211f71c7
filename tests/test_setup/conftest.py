import pytest
from click.testing import CliRunner

from rubricate.cli import main
from tests.factories import UserFactory
from tests.test_setup.researcher import Researcher


@pytest.fixture
def ada(db):
    return Researcher(UserFactory())


@pytest.fixture
def rubricate(db, monkeypatch):
    """Runs a command on the tests' database, which needs no migrating."""
    monkeypatch.setattr("rubricate.commands.study.start_django", lambda: None)
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
