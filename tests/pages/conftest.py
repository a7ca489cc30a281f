"""Pages without a browser. Each `Tab` is a session of its own, and all of one test share a desk."""

import pytest
from tab import Tab

from core.workspace.kept.kept_desk import KeptDesk
from pages.parts import session


@pytest.fixture
def desk(monkeypatch):
    own = KeptDesk(None, print)
    monkeypatch.setattr(session.DESKS, "get", lambda visitor: own)
    yield own
    own.close()


@pytest.fixture
def visitor(desk):
    return Tab(desk)
