"""Pages without a browser. Each `Tab` is a session of its own, and all of one test share a desk."""

import pytest
from tab import Tab

from core.workspace.desk import Desk
from pages.parts import session


@pytest.fixture
def desk(monkeypatch):
    own = Desk()
    monkeypatch.setattr(session.DESKS, "get", lambda visitor: own)
    yield own
    own.close()


@pytest.fixture
def visitor(desk):
    return Tab(desk)
