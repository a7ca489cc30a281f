import pytest

from core.running.threads import one_thread


@pytest.fixture(autouse=True, scope="module")
def _as_in_a_worker():
    with one_thread():
        yield
