import pytest


@pytest.fixture
def no_rest(monkeypatch):
    monkeypatch.setattr("reports.refreshing.REST_FACTOR", 0)
