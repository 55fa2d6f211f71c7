import pytest
from django.core.cache import cache

from tests.factories import StudyFactory
from tests.test_api.helpers import script_for
from tests.test_llm_autolabel.conftest import standin  # noqa: F401


@pytest.fixture(autouse=True)
def _database_and_fresh_rates(db):
    cache.clear()


@pytest.fixture
def study():
    return StudyFactory()


@pytest.fixture
def api(study):
    return script_for(study)
