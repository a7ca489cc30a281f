import json
import threading

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from core import limits
from core.notices import InputError
from core.running.jobs import UNEXPECTED, Job
from pages.parts.session import WORKSPACES, Workspace
from pages.server import news
from pages.server.cookie import COOKIE
from pages.server.visitors import EVICTED, EXPIRED, Registry


def until_cancelled(runner):
    runner.expect(4, 4.0)
    runner.count(1, 1.0)
    yield "first part"
    runner.cancelled.wait(30)
    runner.check()


@pytest.mark.parametrize(
    "error, shown", [(InputError("Too few rows."), "Too few rows."), (KeyError("Ada"), UNEXPECTED)]
)
def test_a_failed_job_keeps_its_result_and_logs_no_data(error, shown, caplog):
    def work(_):
        yield 1
        raise error

    job = Job("Work", work)
    assert job.wait(30)
    assert (job.state, job.result, job.error) == ("failed", 1, shown)
    assert "Ada" not in caplog.text
    assert ("KeyError" in caplog.text) == (shown == UNEXPECTED)


def test_a_loaded_result_is_a_finished_job():
    job = Job.finished("Loaded", 7, inputs="spec")
    assert (job.state, job.result, job.inputs, job.fraction, job.place) == ("done", 7, "spec", 1.0, None)


def test_an_idle_workspace_expires_with_its_job_and_its_owner_is_told_once():
    now = [0.0]
    store = Registry(Workspace, holds_work=lambda space: space.holds_work, clock=lambda: now[0])
    job = store.get("idle").jobs["search"] = Job("Work", until_cancelled)
    active = store.get("active")
    store.get("reader")
    now[0] = limits.IDLE_HOURS * 3600 + 1
    store.get("active")
    store.sweep()
    assert job.wait(30)
    assert (job.state, job.result, job.fraction) == ("cancelled", "first part", 0.25)
    assert [news.take(visitor) for visitor in ("idle", "idle", "reader")] == [EXPIRED, None, None]
    assert store.get("active") is active
    assert not store.get("idle").jobs


def test_over_the_cap_caches_go_before_the_longest_idle_workspace(monkeypatch):
    store = Registry(Workspace, shrink=Workspace.drop_derived)
    old, new = store.get("old"), store.get("new")
    old.source, new.source = bytes(limits.MB), bytes(limits.MB)
    old.cache["batch"] = np.zeros(limits.MB)
    monkeypatch.setattr(limits, "WORKSPACES_BYTES", 3 * limits.MB)
    store.sweep()
    assert not old.cache
    assert news.take("old") is None
    new.jobs["compare"] = Job.finished("Result", (np.zeros(limits.MB * 3 // 2, dtype=np.int8),) * 2)
    store.sweep()
    assert news.take("old") == EVICTED
    assert store.get("new") is new


def widgets():
    import streamlit as st

    from pages.parts.session import remembered

    if not st.session_state.get("elsewhere"):
        st.session_state["values"] = [
            remembered(st.selectbox, "Model", st.session_state.get("models", "abc"), key="model", default="b"),
            remembered(st.slider, "Folds", 2, st.session_state.get("rows", 20), key="folds", default=5),
            remembered(st.slider, "Range", 0.0, 1.0, key="range", default=(0.25, 0.5)),
            remembered(st.multiselect, "Layers", [(8,), (8, 8)], key="layers", default=[(8,)]),
            remembered(st.segmented_control, "Level", [0.9, 0.95], key="level", default=0.95),
            remembered(st.selectbox, "Group", [None, "ward"], key="group", default=None),
            remembered(st.toggle, "Shuffle", key="shuffle", default=True),
        ]


DEFAULTS = ["b", 5, (0.25, 0.5), [(8,)], 0.95, None, True]


def drawn(script):
    app = AppTest.from_function(script, default_timeout=30).run()
    return app, WORKSPACES.get(app.session_state[COOKIE])


def test_settings_survive_a_page_switch_until_they_are_no_longer_offered():
    app, kept = drawn(widgets)
    assert app.session_state["values"] == DEFAULTS
    app.selectbox(key="model").select("c")
    app.slider(key="folds").set_value(15).run()
    for elsewhere in (True, False):
        app.session_state["elsewhere"] = elsewhere
        app.run()
    app.session_state["rows"] = 16
    assert app.run().session_state["values"][:2] == ["c", 15]
    assert json.loads(json.dumps(kept.settings)) == kept.settings
    assert drawn(widgets)[0].session_state["values"] == DEFAULTS
    app.session_state["models"], app.session_state["rows"] = "ab", 10
    assert app.run().session_state["values"] == DEFAULTS


def test_code_can_change_a_setting():
    app, kept = drawn(widgets)
    kept.settings.update(model="a", folds=7.0, range=[0, 1], layers=[[8, 8]], level=0.9, group="ward", shuffle=False)
    assert app.run().session_state["values"] == ["a", 7, (0.0, 1.0), [(8, 8)], 0.9, "ward", False]


@pytest.mark.parametrize("junk", ["junk", None, [3, 2, 1], {"a": 1}, float("nan"), float("inf"), -7.5])
def test_a_setting_of_the_wrong_kind_falls_back(junk):
    app, kept = drawn(widgets)
    kept.settings.update(dict.fromkeys(kept.settings, junk))
    assert not app.run().exception
    assert app.session_state["values"] == DEFAULTS


def followed():
    import streamlit as st
    from pages.parts.jobs import follow

    follow("search", live=st.text)


def test_a_page_shows_progress_then_the_cancellation():
    app, kept = drawn(followed)
    reached = threading.Event()

    def work(runner):
        for result in until_cancelled(runner):
            yield result
            reached.set()

    job = kept.jobs["search"] = Job("Searching", work)
    assert reached.wait(30)
    assert app.run().text[0].value == "first part"
    assert "1 of 4 fits" in app.get("progress")[0].proto.text
    app.button[0].click().run()
    assert job.wait(30)
    assert "finished work is kept" in app.run().info[0].value
