"""A choice stays until the user changes it, or the page says why it went."""

import io

import numpy as np
import pandas as pd
import pytest
from tab import Tab

from core.data.samples import sample_csv
from core.experiments.evaluate.evaluation import Evaluation

pytestmark = pytest.mark.once

RANDOM = np.random.default_rng(0)
PEOPLE = pd.DataFrame(
    {
        "age": RANDOM.normal(40, 9, 80).round(1),
        "reading": np.where(np.arange(80) % 9, RANDOM.normal(5, 1, 80).round(2), -200),
        "dose": np.where(np.arange(80) % 11, RANDOM.integers(1, 9, 80), 999),
        "sex": RANDOM.choice(["f", "m"], 80),
        "port": RANDOM.choice(["C", "Q", "S"], 80),
        "quality": RANDOM.integers(3, 8, 80),
        "churn": RANDOM.choice(["No", "Yes"], 80),
    }
)


@pytest.fixture
def visitor(desk):
    tab = Tab(desk)
    tab.upload(PEOPLE, "people.csv")
    return tab


def leave_out(visitor, name):
    visitor.set("multiselect", "Learn from", [each for each in visitor.table.spec.features if each != name])


def retype(visitor, name, kind):
    visitor.set("selectbox", "Change the type of", name)
    visitor.set("selectbox", "To", kind)


def test_a_column_is_only_lent_to_another_role(visitor):
    leave_out(visitor, "port")
    before = visitor.table.dataset.problem.fingerprint
    visitor.set("selectbox", "Group column", "sex")
    assert "2 groups" in visitor.app.error[0].value and visitor.widget("selectbox", "Group column").value == "(none)"
    for label, there, back in (
        ("Group column", "dose", "(none)"),
        ("Time column", "age", "(none)"),
        ("Target", "sex", "churn"),
    ):
        visitor.set("selectbox", label, there)
        assert there not in visitor.table.spec.features
        visitor.set("selectbox", label, back)
        assert visitor.table.dataset.problem.fingerprint == before


def test_retyping_a_column_keeps_the_task_and_the_positive_class(visitor):
    visitor.set("selectbox", "Positive class", "No")
    retype(visitor, "dose", "categorical")
    assert visitor.widget("selectbox", "Positive class").value == "No"
    visitor.set("selectbox", "Target", "quality")
    visitor.set("button_group", "Task", "classification")
    retype(visitor, "age", "text")
    assert visitor.table.dataset.problem.task == "classification"
    visitor.set("selectbox", "Target", "churn")
    assert visitor.table.dataset.problem.spec.positive == "No"


def test_a_role_that_cannot_apply_says_so_and_comes_back(visitor):
    visitor.set("selectbox", "Group column", "dose")
    visitor.set("selectbox", "Target", "dose")
    assert "Your group column, `dose`, is not in use: it is the target" in visitor.text
    visitor.set("selectbox", "Target", "churn")
    assert visitor.table.spec.group == "dose"


def test_an_upload_and_its_settings_can_be_chosen_again(visitor):
    leave_out(visitor, "port")
    visitor.set("text_input", "Also read as missing", "-200")
    mine = visitor.table
    for elsewhere in (
        lambda: visitor.set("selectbox", "Or pick a sample", "iris"),
        lambda: visitor.upload(b"Dear Ada,hi\nsee,you\nsoon,then\nbye,now\n"),
    ):
        elsewhere()
        assert visitor.table != mine
        visitor.set("selectbox", "Or an earlier upload", mine.key)
        assert visitor.table == mine
    visitor.upload(sample_csv("wine"))
    visitor.upload(PEOPLE, "people.csv")
    assert visitor.table == mine


def test_a_refused_file_does_not_take_over_the_reading_controls(visitor):
    visitor.upload(b"\x89PNG\r\n", "photo.png")
    assert "picture" in visitor.app.error[0].value and "photo.png` another way" not in str(visitor.app.expander)
    visitor.set("text_input", "Also read as missing", "-200")
    assert visitor.table.source.table.frame.reading.isna().sum() == 9


def test_each_sheet_keeps_its_own_choices_and_automatic_keeps_the_sheet(visitor):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        PEOPLE.iloc[:, 3:].to_excel(writer, sheet_name="first", index=False)
        PEOPLE.to_excel(writer, sheet_name="second", index=False)
    visitor.upload(book.getvalue(), "book.xlsx")
    visitor.set("selectbox", "Sheet", "second")
    leave_out(visitor, "port")
    visitor.set("text_input", "Also read as missing", "999")
    second = visitor.table
    visitor.set("selectbox", "Sheet", "first")
    visitor.set("selectbox", "Sheet", "second")
    assert visitor.table == second
    visitor.press("Back to automatic")
    assert visitor.table.source.table.reading.sheet == "second" and visitor.table.roles == second.roles
    assert not visitor.table.source.options.missing and visitor.widget("button", "Back to automatic").disabled


@pytest.mark.parametrize(("typed", "gaps"), [("-200, 999", 17), ("-200;999", 17), ("-200,999", 0), ("-200 999", 0)])
def test_missing_markers_are_all_marked_or_refused(visitor, typed, gaps):
    visitor.set("text_input", "Also read as missing", typed)
    assert visitor.table.source.table.frame.isna().sum().sum() == gaps
    assert ("No cell holds" in visitor.text) == (not gaps) == ("as missing." not in visitor.app.caption[0].value)


def test_the_methods_stay_when_the_metric_changes(visitor):
    chosen = ["holdout", "kfold", "loocv"]
    visitor.visit("compare")
    visitor.set("multiselect", "Methods", chosen)
    visitor.press("Run comparison")
    visitor.set("selectbox", "Metric", "roc-auc")
    assert visitor.widget("multiselect", "Methods").value == chosen and visitor.headline.startswith("ROC AUC")
    assert "Stale" not in visitor.text and visitor.text.count("declined") == 1
    visitor.press("Run comparison")
    visitor.set("selectbox", "Metric", "accuracy")
    assert "Not fitted, since this was run for ROC AUC: Leave-one-out" in visitor.text


def test_a_metric_that_a_model_cannot_give_is_refused_not_swapped(visitor):
    visitor.visit("compare")
    visitor.set("selectbox", "Metric", "log-loss")
    visitor.set("selectbox", "Model", "svm")
    assert (
        "needs probabilities" in visitor.app.error[0].value
        and visitor.widget("selectbox", "Metric").value == "log-loss"
    )


def test_a_default_for_a_small_table_is_not_carried_to_the_next(visitor):
    visitor.upload(PEOPLE.head(8), "eight.csv")
    visitor.press("Compare methods")
    assert visitor.widget("number_input", "Folds").value == 8
    visitor.visit("data")
    visitor.upload(PEOPLE, "people.csv")
    visitor.visit("compare")
    assert visitor.widget("number_input", "Folds").value == 10


def test_undo_takes_back_actions_one_by_one_and_never_a_result(visitor, desk):
    visitor.set("selectbox", "Target", "sex")
    visitor.press("Compare methods")
    visitor.set("number_input", "Seed", 5)
    assert desk.undoable == "the change to Seed"
    visitor.press("Undo")
    assert visitor.widget("number_input", "Seed").value == 0 and "Stale" not in visitor.text
    visitor.press("Undo")
    assert "the target (`sex`, now `churn`)" in visitor.text
    visitor.press("Undo")
    assert visitor.table.source.sample == "pima" and visitor.widget("button", "Undo").disabled
    assert "`people.csv` · predicting `sex`" in visitor.text


def test_an_old_tab_runs_what_it_shows_and_changes_no_other_table(visitor, desk):
    other = Tab(desk)
    for tab in (visitor, other):
        tab.visit("compare")
    other.set("number_input", "Folds", 4)
    visitor.press("Run comparison")
    assert desk.workspace.shown(Evaluation).experiment.design.settings.k == 10
    assert "the number of folds (`10`, now `4`)" in visitor.text

    visitor.visit("data")
    other.visit("data")
    other.upload(sample_csv("iris"), "flowers.csv")
    flowers = other.table
    visitor.press("Read -200 as missing")
    assert "Another tab has switched to `flowers.csv`" in visitor.app.error[0].value
    assert visitor.table is flowers and "`flowers.csv`: 150 rows" in visitor.text


def test_undo_leaves_alone_what_another_tab_changed_unseen(visitor, desk):
    other = Tab(desk)
    visitor.visit("compare")
    visitor.set("number_input", "Seed", 5)
    other.visit("compare")
    other.set("number_input", "Seed", 6)
    visitor.press("Undo")
    assert "Another tab" in visitor.app.error[0].value and desk.workspace.choices.seed == 6
    visitor.press("Undo")
    assert desk.workspace.choices.seed == 5


def test_two_tabs_each_change_one_end_of_a_range(visitor, desk):
    other = Tab(desk)
    for tab in (visitor, other):
        tab.visit("search")
    visitor.set("text_input", "From", "2")
    other.set("text_input", "To", "7")
    assert [other.widget("text_input", end).value for end in ("From", "To")] == ["2", "7"]
