import shutil

import pytest

from tests.test_commands.test_serve import site  # noqa: F401
from tests.test_llm_autolabel.conftest import standin  # noqa: F401
from tests.test_recruitment.conftest import prolific, token  # noqa: F401


@pytest.fixture(autouse=True)
def _committed(transactional_db, settings):
    """An export reads through a connection of its own, which sees only what is committed."""
    yield
    shutil.rmtree(settings.HOME / "archives", ignore_errors=True)
