import pytest

from reception.scoring import moderation
from tests.test_llm_autolabel.conftest import standin

__all__ = ["standin"]


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(moderation, "FIRST_DELAY", 0)
