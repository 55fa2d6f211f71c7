import pytest

from llm_autolabel import batches, pump
from tests.openai_standin import StandIn


@pytest.fixture(autouse=True)
def standin(monkeypatch):
    """Also stands where OpenAI would, so that not even a default can leave this machine."""
    with StandIn() as server:
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setattr(pump, "FIRST_DELAY", 0.0005)
        monkeypatch.setattr(pump, "GATHER", 0.001)
        monkeypatch.setattr(batches, "SOONEST", batches.SOONEST * 0)
        monkeypatch.setattr(batches, "LATEST", batches.LATEST * 0)
        yield server
