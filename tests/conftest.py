import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.browser"]
collect_ignore = ["test_stack"]  # needs servers of its own: `pytest tests/test_stack` runs it

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

REAL_DATA = os.environ.get("RUBRICATE_TEST_DATA")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets. Tests that ask for it are left out where there is none."""
    return Path(REAL_DATA)


def pytest_collection_modifyitems(config, items):
    if not REAL_DATA:
        config.hook.pytest_deselected(items=[i for i in items if "real_data" in i.fixturenames])
        items[:] = [item for item in items if "real_data" not in item.fixturenames]


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and (reporter.stats.get("skipped") or reporter.stats.get("xfailed")):
        reporter.write_line("A skipped test fails CI.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
