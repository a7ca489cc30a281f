"""Visitors of one real server, as WebSocket clients. `benchmarks.load` runs the same scenarios at full size."""

import pytest

from benchmarks.serving.neighbours import compare_alongside, nothing_on_disk
from benchmarks.serving.server import serving


@pytest.fixture(scope="module")
def shared_server():
    with serving() as server:
        yield server


def failed(findings):
    return [f"{check}: {found}" for check, found, holds in findings if not holds]


def test_visitors_get_their_own_numbers_and_see_only_their_own_data(shared_server):
    assert not failed(compare_alongside(shared_server, visitors=2)), shared_server.log


def test_uploads_reach_neither_the_disk_nor_the_log(shared_server):
    assert not failed(nothing_on_disk(shared_server))
