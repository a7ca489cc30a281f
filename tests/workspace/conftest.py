"""A desk with one uploaded table, set up for quick runs."""

import pytest

from core.resampling.settings import Settings
from core.running import runner
from core.search.settings import SearchSettings
from core.workspace.actions import Choose
from core.workspace.desk import Desk
from tests.support.at_the_desk import WARDS, upload


@pytest.fixture
def desk(monkeypatch):
    monkeypatch.setattr(runner, "shared_pool", lambda: None)
    own = Desk()
    own.act(Choose(("methods",), ("kfold",)))
    own.act(Choose(("splits",), Settings(k=3)))
    own.act(Choose(("search",), SearchSettings(trials=3, k=2)))
    upload(own, WARDS)
    yield own
    own.close()
