"""The product's settings, in a throwaway home."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="rubricate-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ["RUBRICATE_HOME"] = _home
os.environ["PROLIFIC_TOKEN"] = ""  # a developer's own must never spend in a test

from rubricate.settings import *  # noqa: E402, F403
from rubricate.settings import DATABASES, HOME  # noqa: E402

DATABASES["default"]["CONN_MAX_AGE"] = 0  # the live server's threads must let go of the database
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, since threads on an in-memory database don't lock as the real one does.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
else:
    DATABASES["default"]["TEST"] = {"NAME": f"test_rubricate_{os.getpid()}"}
