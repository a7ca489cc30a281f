import os
from pathlib import Path

import pytest

from core.running import runner

# A cluster named in the developer's shell is not the tests' to use.
os.environ.pop("FOLDWISE_SCHEDULER", None)


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Servers keep their visitors' work in a folder of the tests, and never in the developer's."""
    os.environ["FOLDWISE_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session", autouse=True)
def workers_from_the_start():
    """Whether a job goes to the workers must not hang on which tests ran before it."""
    runner.WORTH_STARTING_SECONDS = 0


@pytest.fixture(scope="session")
def real_files():
    """The folder of real tables, which are not ours to ship."""
    if not (folder := os.environ.get("FOLDWISE_REAL_FILES")):
        pytest.skip("FOLDWISE_REAL_FILES is not set")
    return Path(folder)
