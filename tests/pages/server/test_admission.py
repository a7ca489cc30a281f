"""Uploads and the limit on memory, with workspaces that only claim a size."""

import asyncio
from dataclasses import dataclass

import pytest
from loops import run_to_end

from core import limits
from core.limits import MB
from core.notices import InputError
from pages.server import admission, news
from pages.server.admission import BUSY, FULL, SPARE_SECONDS, Admission, reading_bytes
from pages.server.visitors import EVICTED, Registry

CSV = b"a,b\n"


@dataclass
class Space:
    nbytes: int = 0
    busy: bool = False
    closed: bool = False
    holds_work = True

    def drop_derived(self):
        pass

    def keep(self, urgent=False):
        return False

    def set_down(self):
        self.closed = True


class Server:
    def __init__(self):
        self.now = 0.0
        self.process_bytes = 0
        self.registry = Registry(lambda _: Space(), clock=lambda: self.now)
        self.admission = Admission(self.registry, lambda: self.process_bytes)

    def holding(self, visitor, megabytes, busy=False):
        space = self.registry.get(visitor)
        space.nbytes = megabytes * MB
        space.busy = busy
        return space

    def reserve(self, visitor, megabytes, start=CSV):
        run_to_end(self.admission.reserve(visitor, visitor, int(megabytes * MB), start))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(limits, "WORKSPACES_BYTES", 1000 * MB)
    monkeypatch.setattr(admission, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(admission, "RETRY_SECONDS", 0)
    return Server()


def test_an_upload_waits_for_those_being_read(server, monkeypatch):
    monkeypatch.setattr(admission, "PATIENCE_SECONDS", 600)
    server.reserve("first", 100)

    async def second():
        waiting = asyncio.create_task(server.admission.reserve("second", "second", 100 * MB, CSV))
        await asyncio.wait([waiting], timeout=0.1)
        assert not waiting.done()
        server.admission.release("first")
        await waiting

    run_to_end(second())


def test_waiting_ends_in_a_message_and_holds_up_no_small_file(server):
    server.reserve("first", 100)
    with pytest.raises(InputError, match=BUSY):
        server.reserve("second", 100)
    server.reserve("small", 1)


def test_an_upload_clears_only_long_idle_work_and_its_owner_is_told(server):
    running = server.holding("running", 100, busy=True)
    uploading = server.holding("uploading", 50)
    idle = server.holding("idle", 400)
    with pytest.raises(InputError, match=FULL):
        server.reserve("newcomer", 100)
    server.now += SPARE_SECONDS
    server.reserve("uploading", 100)
    assert (running.closed, uploading.closed, idle.closed) == (False, False, True)
    assert news.take("idle") == EVICTED


def test_no_work_is_cleared_for_an_upload_that_would_still_not_fit(server):
    idle = server.holding("idle", 100)
    server.now += SPARE_SECONDS
    server.holding("active", 800)
    with pytest.raises(InputError, match=FULL):
        server.reserve("newcomer", 100)
    assert not idle.closed


def test_memory_that_no_workspace_counts_keeps_out_large_files_only(server):
    server.holding("other", 200)
    server.process_bytes = 1000 * MB
    with pytest.raises(InputError, match=FULL):
        server.reserve("large", 100)
    server.reserve("small", 1)


def test_a_small_upload_has_the_workspaces_measured_only_once_the_process_fills_the_limit(server, monkeypatch):
    server.process_bytes = 900 * MB
    with monkeypatch.context() as patch:
        patch.setattr(server.registry, "sizes", lambda: pytest.fail("Every workspace was measured."))
        server.reserve("early", 1)
    server.admission.release("early")
    server.holding("other", 995)
    server.process_bytes = 995 * MB
    with pytest.raises(InputError, match=FULL):
        server.reserve("late", 1)


def test_a_lone_visitor_may_open_any_file_that_fits_at_all(server):
    server.holding("lone", 100)
    with pytest.raises(InputError, match="room for 900 MB"):
        server.reserve("lone", 950, b"PK\3\4")
    server.reserve("lone", 750, b"PK\3\4")


def test_a_packed_file_is_expected_to_grow_more():
    assert reading_bytes(MB, b"PAR1") > reading_bytes(MB, CSV) > MB
