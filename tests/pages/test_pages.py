"""The pages' logic, without a browser."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.data.samples import sample_csv
from core.experiments.tune.honest import honest_estimates
from core.experiments.tune.search import Search
from core.workspace.actions import Choose, Show
from core.workspace.file.opening import open_workspace
from tests.support.awkward_workspace import FEATURES, full_workspace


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
    assert visitor.table.source.table.name == "pima.csv"


def test_a_file_that_cannot_be_read_can_be_tried_with_another_encoding(visitor):
    visitor.upload("город,y\n".encode("cp1251") + "Москва,1\nКазань,2\n".encode("cp1251") * 5)
    visitor.set("selectbox", "Encoding", "cp1251")
    assert list(visitor.table.source.table.frame) == ["город", "y"]


def test_the_features_of_a_wide_table_are_changed_without_listing_them(visitor):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 600))).add_prefix("x")
    visitor.upload(frame.assign(y=[0, 1] * 6))
    visitor.set("multiselect", "Leave out", ["x0"])
    assert visitor.table.spec.features == tuple(frame.columns[1:])
    assert visitor.widget("multiselect", "Leave out").value == []
    visitor.set("multiselect", "Also learn from", ["x0"])
    assert "Learning from 600 of 600 columns" in visitor.text
    visitor.set("multiselect", "Learn only from", ["x7"])
    assert visitor.widget("multiselect", "Learn from").value == ["x7"]


def test_remedies_take_one_click(visitor):
    frame = visits().assign(reading=lambda f: np.where(f.index % 9, f.x.abs().round(2), -200), copy=lambda f: 2 * f.y)
    visitor.upload(frame)
    visitor.press("Read -200 as missing")
    assert visitor.table.source.table.frame.reading.isna().sum() == 10
    for answer in ("leak", "possible-group"):
        visitor.app.button(f"doubt.{answer}.no").click()
        visitor.run()
    assert (visitor.table.spec.group, visitor.table.spec.features) == ("patient", ("x", "ward", "reading"))
    assert "90 rows in 30 groups" in visitor.text


def test_an_impossible_task_is_explained_and_can_be_undone(visitor):
    visitor.set("button_group", "Task", "regression")
    assert "not amounts" in visitor.app.error[0].value
    visitor.set("selectbox", "Target", "bmi")
    assert "an amount" in visitor.text


def test_results_go_stale_with_the_data_or_the_settings_but_not_with_the_view(visitor):
    visitor.visit("compare")
    visitor.press("Run comparison")
    visitor.set("selectbox", "Metric", "log-loss")
    assert visitor.app.subheader[0].value.startswith("Log loss")
    assert "Stale" not in visitor.text
    visitor.set("number_input", "Folds", 5)
    assert "Comparison 2" in visitor.text and "Stale" not in visitor.text  # a quick one follows its columns' controls
    visitor.set("number_input", "K-fold repeats", 2)
    assert "the k-fold repeats (`5`, now `2`)" in visitor.text
    visitor.visit("data")
    visitor.upload(sample_csv("iris"))
    visitor.visit("compare")
    assert "the file (`pima.csv`, now `mine.csv`)" in visitor.text
    assert visitor.widget("number_input", "Folds").value == 5


def test_a_bad_range_is_refused_before_any_work(visitor, desk):
    visitor.visit("search")
    visitor.set("text_input", "From", "many")
    assert "must end at a number" in visitor.app.error[0].value and visitor.widget("text_input", "From").value == "1"
    visitor.set("text_input", "From", "50")
    assert "lower number to a higher" in visitor.app.error[0].value
    visitor.press("Run search")
    assert len(visitor.app.error) == 1 and not desk.workspace.history.started


@pytest.mark.parametrize("role", [None, ("Group column", "patient"), ("Time column", "day")])
def test_every_tab_works_for_amounts_with_groups_and_in_time_order(visitor, role):
    visitor.upload(visits())
    if role:
        visitor.set("selectbox", *role)
    visitor.visit("search")
    visitor.set("number_input", "Trials", 10)
    visitor.press("Run search")
    visitor.press("Start")
    assert "Search inside each split" in visitor.app.main.subheader[0].help
    for tab in [tab.label for tab in visitor.app.tabs]:
        visitor.visit("search", tab)
    visitor.visit("search", "Simplest and overfitting")
    visitor.press("Draw the curve", "Simplest and overfitting")
    assert any("Held-out rows" in chart.proto.spec for chart in visitor.app.get("plotly_chart"))
    visitor.press("Open the test set")
    assert "Test set:" in visitor.text

    visitor.visit("models")
    visitor.set(
        "multiselect", "Models", ["ridge", f"search 1, trial {visitor.desk.workspace.shown(Search).best.number}"]
    )
    visitor.press("Compare models")
    assert "tuned on these rows in search 1. Corrected for that" in visitor.text
    for tab in [tab.label for tab in visitor.app.tabs]:
        visitor.visit("models", tab)
    visitor.press("Open the test set again", "Test set")
    visitor.visit("models", "More data? Bias and variance")
    visitor.press("Draw the learning curve", "More data? Bias and variance")
    assert "training rows moved" in visitor.text
    visitor.visit("search")
    assert "opened 2 times" in visitor.text


@pytest.mark.parametrize("page", ["compare", "search", "models", "report"])
def test_with_no_usable_problem_a_page_keeps_its_title_and_the_way_back(visitor, page):
    visitor.set("multiselect", "Learn from", [])
    visitor.visit(page)
    assert visitor.app.header and "No feature is left" in visitor.app.error[0].value
    visitor.press("Undo")
    assert not visitor.app.error


@pytest.mark.parametrize("tab", ["Methods paragraph", "Model card", "Tables", "Code", "Model and new rows"])
def test_a_tuned_model_is_reported_at_its_honest_estimate(visitor, desk, tab):
    desk.replace_with(full_workspace())
    desk.act(Choose(("report_on",), "Search"))
    visitor.visit("report", tab)
    assert visitor.headline.startswith(f"Accuracy {honest_estimates(desk.workspace.shown(Search))[0].score:.1%} (95%")
    assert "(tuned)" in visitor.text


def test_results_of_other_data_are_left_out_of_the_report(visitor, desk):
    desk.replace_with(full_workspace())
    visitor.run()
    visitor.set("multiselect", "Learn from", list(FEATURES[:2]))
    visitor.visit("report")
    assert "comparison 1, search 2 and model comparison 1" in visitor.app.warning[0].value
    assert "Run the default comparison" in visitor.buttons and not visitor.app.main.subheader


@pytest.mark.once
@pytest.mark.parametrize("name", ["workspace-v1", "workspace-v1-used"])
def test_every_result_of_a_file_of_format_1_can_be_looked_at(visitor, desk, name):
    desk.replace_with(open_workspace((Path(__file__).parents[1] / "fixtures" / f"{name}.zip").read_bytes())[0])
    desk.act(Show("search", 1))
    for page in ("search", "models", "report", "compare", "truth_lab"):
        visitor.visit(page)
        assert not visitor.app.error and (page == "report" or visitor.app.get("plotly_chart"))
        for tab in [tab.label for tab in visitor.app.tabs]:
            visitor.visit(page, tab)
