import pytest


@pytest.fixture
def no_rest(monkeypatch):
    monkeypatch.setattr("reports.refreshing.REST_FACTOR", 0)


@pytest.fixture
def large(monkeypatch):
    """Every study is too large to compute within a request."""
    monkeypatch.setattr("reports.ask.Ask.is_small", lambda ask: False)
