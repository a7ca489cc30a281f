"""Visitors of one real server, as WebSocket clients. `benchmarks.load` runs the same scenarios at full size."""

import sys
from contextlib import ExitStack

import pytest

from benchmarks.serving.analyst import Analyst
from benchmarks.serving.neighbours import compare_alongside, nothing_left_about
from benchmarks.serving.server import ON_LOOPBACK, serving
from benchmarks.serving.visitor import Visitor
from core.lessons.catalogue import LESSONS
from core.site.files import Site
from pages.server.downloads import GONE


@pytest.fixture(scope="module")
def shared_server():
    with serving() as server:
        yield server


def failed(findings):
    return [f"{check}: {found}" for check, found, holds in findings if not holds]


def test_visitors_get_their_own_numbers_and_see_only_their_own_data(shared_server):
    assert not failed(compare_alongside(shared_server, visitors=2)), shared_server.log


def test_uploads_reach_neither_the_disk_nor_the_log(shared_server):
    assert not failed(nothing_left_about(shared_server))


def test_a_download_is_only_for_its_owner_and_only_while_its_button_shows(shared_server):
    with Analyst(shared_server, 5, 50) as owner, Visitor(shared_server) as other:
        other.open()
        owner.arrive()
        owner.go("report")
        (link,) = owner.download_links()
        url = f"http://{owner.host}{link}"
        assert GONE in other.http.get(url).text
        owner.rerun()
        assert "table-workspace.zip" in owner.http.get(url).headers["content-disposition"]
        owner.go("")
        assert GONE in owner.http.get(url).text


def test_the_server_holds_the_lessons_as_a_site(shared_server):
    with Visitor(shared_server) as student:
        site = f"http://{student.host}/lessons"
        assert all(f"{lesson.path}.html" in student.http.get(site).text for lesson in LESSONS.values())
        scene = student.http.get(f"{site}/scenes/intervals-1.js")
        assert scene.content == Site().file("scenes/intervals-1.js")
        assert student.http.get(scene.url, headers={"If-None-Match": scene.headers["ETag"]}).status_code == 304
        assert student.http.get(f"{site}/scenes/nowhere.js").status_code == 404


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on open files")
def test_a_low_limit_on_open_files_does_not_limit_the_tabs():
    start = "import resource as r, runpy; r.setrlimit(r.RLIMIT_NOFILE, (64, r.getrlimit(r.RLIMIT_NOFILE)[1]));"
    command = [sys.executable, "-c", f"{start} runpy.run_module('streamlit', run_name='__main__')", *ON_LOOPBACK[3:]]
    with serving(command, {"FOLDWISE_WORKERS": "0"}) as server, ExitStack() as stack:
        for _ in range(16):
            tab = stack.enter_context(Visitor(server))
            tab.open("report")
            assert not tab.errors
        assert server.process.num_fds() > 64
