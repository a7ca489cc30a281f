"""Visitors of one real server, as WebSocket clients. `benchmarks.load` runs the same scenarios at full size."""

import pytest
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from benchmarks.serving.neighbours import compare_alongside, nothing_on_disk
from benchmarks.serving.server import serving
from pages.shared import visitor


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


def test_large_downloads_that_differ_in_one_row_are_kept_apart():
    storage = MemoryMediaFileStorage("/media")
    files = [b"0,1\n" * 100_000 + row + b"0,1\n" * 400_000 for row in (b"1,1\n", b"1,0\n")]
    names = [storage.load_and_get_id(file, "text/csv", MediaFileKind.DOWNLOADABLE, "rows.csv") for file in files]
    assert [storage.get_file(name).content == file for name, file in zip(names, files)] == [True, True]


def test_a_download_outlasts_the_reruns_of_others_but_is_not_kept_for_ever(monkeypatch):
    manager = MediaFileManager(MemoryMediaFileStorage("/media"))
    name = manager.execute_deferred(manager.add_deferred(lambda: b"rows", "text/csv", "1")).rpartition("/")[2]
    for _ in range(5):
        manager.remove_orphaned_files()
    assert manager.read_file(name).content == b"rows"
    monkeypatch.setattr(visitor, "DOWNLOAD_SECONDS", 0)
    manager.remove_orphaned_files()
    assert manager.read_file(name) is None
