from dataclasses import replace
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from core.workspace.file.opening import open_workspace
from core.workspace.file.saving import save_workspace
from pages.parts import state
from pages.parts.saving import restore
from tests.reporting.awkward import FEATURES, full_workspace

PAGE = str(Path(__file__).parents[2] / "pages" / "report.py")


@pytest.fixture
def space(monkeypatch):
    restore(reopened := state.Workspace(), open_workspace(save_workspace(full_workspace())))
    monkeypatch.setattr(state.WORKSPACES, "get", lambda visitor: reopened)
    return reopened


def shown(**session):
    app = AppTest.from_file(PAGE, default_timeout=60)
    for key, value in session.items():
        app.session_state[key] = value
    assert not app.run().exception
    return app


def test_results_of_other_data_are_left_out(space):
    assert any("interval" in heading.value for heading in shown().subheader)
    space.spec = replace(space.spec, features=FEATURES[:2])
    app = shown()
    assert "Compare, Search and Models" in app.warning[0].value
    assert not any("interval" in heading.value for heading in app.subheader)
    assert "Run the default comparison" in [button.label for button in app.button]


@pytest.mark.parametrize("tab", ["Methods paragraph", "Model card", "Tables", "Code", "Model and new rows"])
def test_a_search_alone_is_reported_at_its_honest_estimate(space, tab):
    space.jobs.clear()
    app = shown(**{"report.tab": tab})
    assert app.main.subheader[0].value.startswith(f"Accuracy {space.searches[0].recommended.score:.1%} (90%")
    assert any("(tuned)" in text.value for text in app.markdown)
