"""Every number stands under the name of its own experiment."""

import re
from dataclasses import replace

import pytest
from tab import Tab

from core import limits
from core.experiments import headlines
from core.experiments.compare.comparison import Comparison
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.follow_ups.final_test import FinalTest
from core.experiments.result import Status
from core.experiments.tune.honest import honest_estimates
from core.experiments.tune.search import Search
from core.notices import InputError
from core.running.runner import Runner
from core.workspace import questions
from core.workspace.actions import Choose, begin, record
from core.workspace.table_actions import UseSample

pytestmark = pytest.mark.once


@pytest.fixture
def visitor(desk):
    desk.act(UseSample("moons"))
    desk.act(Choose(("search", "trials"), 6))
    desk.act(Choose(("methods",), ("kfold",)))
    return Tab(desk)


def cancelled_after(desk, ask, steps):
    """As if Cancel had come just then."""
    workspace, result = begin(desk.workspace, ask(desk.workspace))
    for _, step in zip(range(steps), result.steps(Runner(workers=False), None)):
        result = step
    desk.replace_with(record(workspace, replace(result, status=Status.CANCELLED)))


def honest(search):
    return headlines.headline(honest_estimates(search)[0], search.scorer, 0.95)


def searched(visitor, **settings):
    visitor.visit("search")
    for label, value in settings.items():
        visitor.set("number_input" if isinstance(value, int) else "selectbox", label, value)
    visitor.press("Run search")
    return visitor.desk.workspace.shown(Search)


def test_a_cancelled_or_failed_run_leaves_the_last_result_standing(visitor, desk):
    visitor.press("Compare methods")
    first = visitor.headline
    cancelled_after(desk, questions.evaluation, 0)
    visitor.run()
    assert visitor.headline == first and "cancelled before anything had finished. Comparison 1 is shown" in visitor.text
    visitor.set("selectbox", "Model", "knn")
    visitor.set("text_input", "Neighbours", "299")
    visitor.press("Run comparison")
    assert visitor.headline == first and "Comparison 3 failed. Every fit failed" in visitor.text


def test_a_result_names_its_own_file_and_earlier_ones_can_be_shown(visitor, desk):
    visitor.press("Compare methods")
    first = visitor.headline
    desk.act(UseSample("diabetes"))
    visitor.run()
    assert visitor.headline == first and "Comparison 1 · `moons.csv` · predicting `moon` · 300 rows" in visitor.text
    assert "`diabetes.csv` · predicting" not in visitor.text
    visitor.press("Run comparison")
    assert visitor.headline.startswith("RMSE")
    visitor.set("selectbox", "Show comparison", 1)
    assert visitor.headline == first


def test_a_winner_keeps_its_own_estimate_name_caveat_and_test_set(visitor, desk):
    first = searched(visitor, Strategy="tpe")
    visitor.press("Use the winner in Compare")
    assert visitor.headline == honest(first)
    second = searched(visitor, Metric="f1")
    visitor.visit("compare")
    visitor.set("number_input", "Seed", 7)
    visitor.press("Run comparison")
    assert visitor.headline == honest(first) != honest(second)
    assert desk.workspace.shown(Evaluation).experiment.sealed is first.experiment.sealed

    visitor.visit("models")
    winners = [f"search {search.number}, trial {search.best.number}" for search in (first, second)]
    visitor.set("multiselect", "Models", winners)
    visitor.press("Compare models")
    names = [entry.name for entry in leaderboard_of(desk.workspace.shown(Comparison)).entries]
    assert sorted(names) == ["Baseline", "Decision tree (tuned in search 1)", "Decision tree (tuned in search 2)"]
    assert all(f"{honest(search)}. Still somewhat optimistic" in visitor.text for search in (first, second))

    third = searched(visitor)
    visitor.visit("models")
    visitor.set("multiselect", "Models", [winners[0], f"search 3, trial {third.best.number}"])
    assert "Searches 1 and 3 ran with different seeds" in visitor.app.error[0].value


def test_a_winner_of_other_data_waits_and_says_so(visitor, desk):
    search = searched(visitor)
    visitor.press("Use the winner in Compare")
    desk.act(UseSample("iris"))
    visitor.run()
    assert (
        "tuned in search 1 belongs to other data" in visitor.text
        and visitor.widget("selectbox", "Model").value == "tree"
    )
    desk.act(UseSample("moons"))
    assert questions.evaluated_model(desk.workspace).search is search


def test_a_closer_search_takes_its_settings_from_the_search_on_screen(visitor, desk):
    visitor.visit("search")
    visitor.set("multiselect", "Hyperparameters to search", ["max_depth"])
    visitor.set("text_input", "To", "5")
    first = searched(visitor, Strategy="grid", Trials=3)
    visitor.set("selectbox", "Strategy", "tpe")
    visitor.set("selectbox", "Metric", "f1")
    visitor.press("Widen it")
    second = desk.workspace.shown(Search)
    assert (second.settings, second.experiment.metric, second.experiment.origin) == (first.settings, "accuracy", first)
    assert second.space[0].high > 5 and visitor.widget("selectbox", "Strategy").value == "tpe"


def test_a_cancelled_search_says_so_stays_and_is_repeated_only_as_far_as_it_came(visitor, desk):
    searched(visitor, Trials=3)
    desk.act(Choose(("search", "trials"), 300))
    cancelled_after(desk, questions.search, 5)
    refreshed = Tab(desk)
    refreshed.visit("search")
    assert "Search 2 was cancelled" in refreshed.text and "stopped after 4 of 300 trials" in refreshed.text
    assert "with 4 trials each" in refreshed.text and "**125 fits, about" in refreshed.text
    refreshed.press("Start")
    assert "Search inside each split" in refreshed.app.main.subheader[0].help


def test_a_cancelled_comparison_of_models_has_no_verdict_and_no_place_in_the_report(visitor, desk):
    cancelled_after(desk, questions.comparison, 2)
    visitor.visit("models")
    assert "**No verdict:** the run stopped after 2 of 4 models" in visitor.text and "wins" not in visitor.text
    visitor.visit("report")
    assert "no score to report" in visitor.text


def test_one_look_at_the_test_set_serves_every_metric(visitor, desk):
    visitor.visit("models")
    visitor.press("Compare models")
    visitor.visit("models", "Test set")
    visitor.press("Open the test set", "Test set")
    visitor.set("selectbox", "Metric", "roc-auc", "Test set")
    assert not any("test set" in label for label in visitor.buttons) and "Stale" not in visitor.text
    assert "DeLong" in visitor.app.get("plotly_chart")[-1].proto.spec
    assert len(desk.workspace.history.of(FinalTest)) == 1


def test_code_and_paragraph_are_those_of_the_reported_model_and_its_own_seed(visitor, desk):
    visitor.press("Compare methods")
    searched(visitor, Model="svm")
    visitor.visit("models")
    visitor.set("multiselect", "Models", ["knn"])
    visitor.press("Compare models")
    visitor.set("number_input", "Seed", 9)
    for page, estimator in (("Compare", "LogisticRegression"), ("Search", "SVC"), ("Models", "KNeighborsClassifier")):
        desk.act(Choose(("report_on",), page))
        visitor.visit("report", "Code")
        assert re.search(r"estimator = (\w+)", visitor.text)[1] == estimator and "SEED = 0" in visitor.text
        visitor.visit("report", "Methods paragraph")
        assert f"scikit-learn's {estimator}" in visitor.text
        assert "with random seed 0." in visitor.text and "seed 9" not in visitor.text


def test_a_full_workspace_asks_before_anything_is_dropped(visitor, desk, monkeypatch):
    search = searched(visitor)
    for seed in (1, 2, 3):
        desk.act(Choose(("seed",), seed))
        visitor.visit("compare")
        visitor.press("Run comparison")
    monkeypatch.setattr(limits, "WORKSPACES_BYTES", limits.MB // 2)
    with pytest.raises(InputError, match="Clear earlier work"):
        desk.start(questions.evaluation(desk.workspace))
    visitor.visit("report")
    visitor.press("Clear")
    assert [result.title for result in desk.workspace.history.results] == [search.title, "Comparison 3"]
    assert desk.start(questions.evaluation(desk.workspace)).inputs.number == 4


def test_an_old_tab_does_not_shuffle_a_result_that_it_has_not_shown(visitor, desk):
    visitor.visit("compare")
    visitor.press("Run comparison")
    other = Tab(desk)
    other.visit("compare")
    other.set("selectbox", "Model", "tree")
    other.press("Run comparison")
    visitor.press("Shuffle again")
    assert desk.shuffling is None and visitor.headline == other.headline
    visitor.press("Shuffle again")
    assert "Over 2 shuffles" in visitor.text and visitor.headline == other.headline
