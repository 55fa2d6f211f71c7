import pytest
from django.core.cache import cache

from tests.factories import StudyFactory
from tests.test_api.helpers import script_for
from tests.test_llm_autolabel.conftest import standin  # noqa: F401


@pytest.fixture(autouse=True)
def _database_and_fresh_rates(db, settings):
    """No pretrained model is allowed, so that no request can make the server fetch one."""
    settings.ALLOWED_MODELS = {role: [] for role in settings.ALLOWED_MODELS}
    cache.clear()


@pytest.fixture
def study():
    return StudyFactory()


@pytest.fixture
def api(study):
    return script_for(study)
