"""The pages' logic, without a browser."""

import numpy as np
import pandas as pd
import plotly.io
import pytest
from streamlit.testing.v1 import AppTest

from core.data.samples import sample_csv

SHELL = """
import runpy
import streamlit as st
from app import FOLDER
from pages.parts.session import workspace

runpy.run_path(str(FOLDER / st.session_state.get("script", "data.py")))
st.session_state["space"] = workspace()
"""


class Visitor:
    def __init__(self):
        self.app = AppTest.from_string(SHELL, default_timeout=120)
        self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception
        for chart in self.app.get("plotly_chart"):
            plotly.io.from_json(chart.proto.spec)  # raises on a property that Plotly does not know
        jobs = list(self.space.jobs.values())
        if any(job.running for job in jobs) or any(button.label == "Cancel" for button in self.app.button):
            assert all(job.wait(120) for job in jobs)
            self.run()

    @property
    def space(self):
        return self.app.session_state["space"]

    @property
    def text(self):
        kinds = ("subheader", "markdown", "caption", "warning", "error", "info", "success")
        return "\n".join(element.value for kind in kinds for element in getattr(self.app, kind))

    def visit(self, page, tab=None):
        self.app.session_state["script"] = f"{page}.py"
        if tab:
            self.app.session_state[f"{page}.tab"] = tab
        self.run()

    def widget(self, kind, label):
        return next(element for element in getattr(self.app, kind) if element.label.startswith(label))

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        self.run()

    def press(self, label, tab=None):
        self.widget("button", label).click()
        if tab:
            self.app.session_state[self.app.session_state["script"].replace(".py", ".tab")] = tab
        self.run()

    def upload(self, data, name="mine.csv"):
        self.app.file_uploader[0].upload(name, data if isinstance(data, bytes) else data.to_csv(index=False).encode())
        self.run()


@pytest.fixture
def visitor():
    return Visitor()


def visits(rows=90):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"patient": np.arange(rows) // 3, "day": pd.date_range("2024-01-01", periods=rows)})
    return frame.assign(
        x=rng.normal(size=rows), ward=rng.choice(["a", "b"], rows), y=lambda f: f.x + rng.normal(size=rows)
    )


@pytest.mark.parametrize(("data", "message"), [(b" ", "is empty"), (b"%PDF-1.7", "a PDF"), (b"a,b\n", "no rows")])
def test_a_bad_upload_keeps_the_data(visitor, data, message):
    visitor.upload(data)
    assert message in visitor.app.error[0].value
    assert visitor.space.table.name == "penguins.csv"


def test_a_file_that_cannot_be_read_can_be_tried_with_another_encoding(visitor):
    visitor.upload("город,y\n".encode("cp1251") + "Москва,1\nКазань,2\n".encode("cp1251") * 5)
    visitor.set("selectbox", "Encoding", "cp1251")
    assert list(visitor.space.table.frame) == ["город", "y"]


def test_the_features_of_a_wide_table_are_changed_without_listing_them(visitor):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 600))).add_prefix("x")
    visitor.upload(frame.assign(y=[0, 1] * 6))
    visitor.set("multiselect", "Leave out", ["x0"])
    assert visitor.space.spec.features == tuple(frame.columns[1:])
    assert visitor.widget("multiselect", "Leave out").value == []
    visitor.set("multiselect", "Also learn from", ["x0"])
    assert "Learning from 600 of 600 columns" in visitor.text
    visitor.set("multiselect", "Learn only from", ["x7"])
    assert visitor.widget("multiselect", "Learn from").value == ["x7"]


def test_remedies_take_one_click(visitor):
    frame = visits().assign(reading=lambda f: np.where(f.index % 9, f.x.abs().round(2), -200), copy=lambda f: 2 * f.y)
    visitor.upload(frame)
    visitor.press("Read -200 as missing")
    assert visitor.space.table.frame.reading.isna().sum() == 10
    visitor.press("Leave it out")
    visitor.press("Keep each group together")
    assert (visitor.space.spec.group, visitor.space.spec.features) == ("patient", ("x", "ward", "reading"))
    assert "90 rows in 30 groups" in visitor.text


def test_an_impossible_task_is_explained_and_can_be_undone(visitor):
    visitor.set("button_group", "Task", "regression")
    assert "not amounts" in visitor.app.error[0].value
    visitor.set("selectbox", "Target", "body_mass_g")
    assert "an amount" in visitor.text


def test_results_go_stale_with_the_data_or_the_settings_but_not_with_the_view(visitor):
    visitor.visit("compare")
    visitor.press("Run comparison")
    visitor.set("selectbox", "Metric", "log-loss")
    assert visitor.app.subheader[0].value.startswith("Log loss")
    assert "Stale" not in visitor.text
    visitor.set("number_input", "Folds", 5)
    assert "the settings changed" in visitor.text
    visitor.visit("data")
    visitor.upload(sample_csv("iris"))
    visitor.visit("compare")
    assert "the data changed" in visitor.text
    assert visitor.widget("number_input", "Folds").value == 5


def test_a_bad_range_is_refused_before_any_work(visitor):
    visitor.visit("search")
    visitor.set("text_input", "From", "many")
    assert "lower number to a higher" in visitor.app.error[0].value
    assert visitor.widget("button", "Run search").disabled


@pytest.mark.parametrize("role", [None, ("Group column", "patient"), ("Time column", "day")])
def test_every_tab_works_for_amounts_with_groups_and_in_time_order(visitor, role):
    visitor.upload(visits())
    if role:
        visitor.set("selectbox", *role)
    visitor.visit("search")
    visitor.set("number_input", "Trials", 10)
    visitor.press("Run search")
    visitor.press("Repeat the search")
    assert "Search inside each split" in visitor.app.metric[0].label
    for tab in [tab.label for tab in visitor.app.tabs]:
        visitor.visit("search", tab)
    visitor.visit("search", "Simplest and overfitting")
    visitor.press("Draw the curve", "Simplest and overfitting")
    assert visitor.space.jobs["validation"].state == "done"
    visitor.press("Open the test set")
    assert "Test set:" in visitor.text

    visitor.visit("models")
    visitor.set("multiselect", "Models", ["ridge", f"search 1, trial {visitor.space.searches[0].best.number}"])
    visitor.press("Compare models")
    assert "tuned on these rows. Free of selection bias" in visitor.text
    for tab in [tab.label for tab in visitor.app.tabs]:
        visitor.visit("models", tab)
    visitor.press("Open the test set again", "Test set")
    visitor.visit("models", "More data? Bias and variance")
    visitor.press("Draw the learning curve", "More data? Bias and variance")
    assert "training rows moved" in visitor.text
    visitor.visit("search")
    assert "opened 2 times" in visitor.text


def test_a_tuned_model_is_not_offered_with_a_seed_whose_test_set_it_has_seen(visitor):
    visitor.visit("search")
    visitor.set("number_input", "Trials", 3)
    visitor.press("Run search")
    visitor.visit("models")
    assert "Decision tree, tuned (winner of search 1)" in visitor.widget("multiselect", "Models").options
    assert visitor.widget("multiselect", "Models").value[-1].startswith("search 1")
    visitor.set("number_input", "Seed", 1)
    assert not any("tuned" in option for option in visitor.widget("multiselect", "Models").options)
