import pytest
from django.core.cache import cache

from tests.prolific_standin import TOKEN, StandIn


@pytest.fixture(autouse=True)
def prolific(settings):
    """Even a test with no token has the stand-in for its address."""
    standin = StandIn()
    settings.PROLIFIC_URL = standin.url
    cache.clear()
    yield standin
    standin.close()


@pytest.fixture
def token(settings):
    settings.PROLIFIC_TOKEN = TOKEN
    settings.PUBLIC_URL = "https://rubricate.example"
