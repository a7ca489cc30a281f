"""Ranges and parameters mean what their writer meant, and the simplest trial is quoted at its own score."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from core import InputError, evaluate, read_table, tune
from core.experiments.compare.comparison import Comparison
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.tune import honest, insights
from core.experiments.tune.honest import honest_estimates
from core.experiments.tune.tuned import TunedCandidate
from core.inference.scorer import View
from core.learning.hyperparameters import Dimension, choice
from core.learning.own import own_recipe
from core.learning.recipe import Recipe
from core.reporting.scripts.script import script_for, search_script
from core.reporting.subject import subject_of
from core.search.space import check_space, space_from
from core.search.strategies import STRATEGIES
from tests.reporting.scripts.test_scripts import run, to_four_decimals

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(150, 4)).round(3)).add_prefix("x")
FRAME["y"] = np.where(FRAME.x0 + FRAME.x1 + RNG.normal(size=150) > 0, "yes", "no")


def pipeline(last):
    return Pipeline([("scale", StandardScaler()), ("clf", last)])


@pytest.fixture
def file(tmp_path):
    FRAME.to_csv(path := tmp_path / "table.csv", index=False)
    return path


@pytest.mark.parametrize("recipe", [Recipe("forest"), own_recipe(RandomForestRegressor())], ids=["catalogue", "own"])
@pytest.mark.parametrize(
    ("name", "span", "scale"),
    [
        ("max_features", (1, 4), "integer"),
        ("max_features", (1, 30, "log"), "log-integer"),
        ("max_features", (0.2, 1), "linear"),
        ("min_samples_split", (2, 20), "integer"),
        ("min_samples_split", (0.01, 0.2), "linear"),
        ("min_samples_leaf", (1, 20), "log-integer"),
        ("min_samples_leaf", (0.01, 0.2), "linear"),
        ("max_leaf_nodes", (2, 50), "integer"),
        ("ccp_alpha", (0, 2), "linear"),
    ],
)
def test_whole_ends_give_whole_numbers_where_the_parameter_counts(recipe, name, span, scale):
    space = space_from(recipe, "regression", {name: span})
    check_space(space, recipe, "regression")
    assert space == (Dimension(name, scale, *span[:2]),)


def test_a_count_of_features_is_searched_and_widened_as_a_count():
    amounts = FRAME.assign(y=FRAME.x0.round(1))
    search = tune(amounts, "y", "tree", space={"max_features": (1, 3)}, strategy="grid", trials=3, accept="leak").search
    assert [trial.params["max_features"] for trial in search.scored] == [1, 2, 3]
    assert [(edge.wider.low, edge.wider.high) for edge in insights.edges(search)] == [(1, 5)]


def test_a_share_of_the_rows_is_searched_as_a_share():
    search = tune(FRAME, "y", "tree", space={"min_samples_leaf": (0.01, 0.2)}, trials=3).search
    assert [type(trial.params["min_samples_leaf"]) for trial in search.scored] == [float] * 3


@pytest.mark.parametrize("strategy", ["tpe", "random"])
def test_no_setting_is_tried_twice_while_others_are_left(strategy):
    space = (Dimension("n", "log-integer", 1, 15), choice("weights", "uniform", "distance"))
    proposals = STRATEGIES[strategy].propose(space, 26, 0)
    tried = list(latest := next(proposals).candidates)
    while len(tried) < 26:
        latest = proposals.send([-abs(each["n"] - 4) for each in latest]).candidates
        tried += latest
    assert len(set(map(repr, tried))) == 26


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_an_own_logistic_regression_with_a_c_can_be_tuned(file, monkeypatch):
    monkeypatch.chdir(file.parent)
    model = pipeline(LogisticRegression(C=0.5))
    tuned = tune(FRAME, "y", model, trials=3)
    assert [list(trial.params) for trial in tuned.search.scored] == [["clf__C"]] * 3
    assert tuned.to_dict()["default"]["params"] == {"clf__C": 0.5}
    if "alpha" in LogisticRegression().get_params():
        (file.parent / "own_model.py").write_text(
            "from sklearn.linear_model import LogisticRegression\nmodel = LogisticRegression(C=0.5)"
        )
        by_alpha, by_c = (
            tune(read_table(file), "y", LogisticRegression(C=0.5), space=space, trials=1, metric="log-loss").search
            for space in ({"alpha": [50]}, {"C": [0.02]})
        )
        assert by_alpha.best.score == pytest.approx(by_c.best.score)
        assert run(search_script(by_alpha, file))[1]["best"] == to_four_decimals(by_c.best.score)


class Lenient(LogisticRegression):
    """Takes any name, as LightGBM and XGBoost do."""

    def set_params(self, **params):
        vars(self).update(params)
        return self


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": pipeline(Lenient()), "params": {"clf__sample_weight": np.ones(150)}}, "argument of `fit`"),
        ({"model": Lenient(), "params": {"max_itre": 5}}, "Did you mean `max_iter`"),
        ({"model": Lenient(), "scale": "minmax"}, "switch `preprocess` on"),
        ({"target": "x0", "positive": "1"}, "predicted as an amount"),
    ],
)
def test_what_nothing_would_read_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        evaluate(FRAME, **{"target": "y", "methods": "holdout"} | options)


def test_a_step_can_be_replaced_and_set_at_once():
    params = {"clf__kernel": "linear", "clf": SVC()}
    replaced = evaluate(FRAME, "y", pipeline(LogisticRegression()), params, methods="kfold")
    expected = evaluate(FRAME, "y", pipeline(SVC(kernel="linear")), methods="kfold")
    assert replaced.estimates[0].score == expected.estimates[0].score


@pytest.mark.parametrize(
    ("model", "params", "unused"),
    [
        ("svm", {"degree": 2}, True),
        ("svm", {"degree": 2, "kernel": "poly"}, False),
        ("sgd", {"l1_ratio": 0.5}, True),
        ("logistic", {"l1_ratio": 0.5}, False),
    ],
)
def test_a_parameter_that_the_others_switch_off_is_named(model, params, unused):
    notices = evaluate(FRAME, "y", model, params, methods="holdout").notices
    assert any(notice.code == "parameter-unused" for notice in notices) == unused


@pytest.mark.parametrize("model", ["logistic", "polynomial"])
@pytest.mark.parametrize(("name", "value", "advice"), [("penalty", "l1", "`l1_ratio=1`"), ("n_jobs", 2, "Leave it")])
def test_a_dropped_parameter_is_refused_with_what_to_write_instead(model, name, value, advice):
    with pytest.raises(InputError, match=advice):
        evaluate(FRAME, "y", model, {name: value})
    for values in ([value], None):
        with pytest.raises(InputError, match=advice):
            tune(FRAME, "y", model, space={name: values})


def test_an_alpha_of_zero_is_no_penalty():
    def loss(params):
        return evaluate(FRAME, "y", "logistic", params, methods="holdout", metric="log-loss").estimates[0].score

    assert loss({"alpha": 0}) == pytest.approx(loss({"C": 1e6}), abs=1e-4) != loss({})


def test_another_trial_is_quoted_at_its_own_score_everywhere(file):
    search = tune(read_table(file), "y", "knn", space={"n_neighbors": [1, 15, 25]}, strategy="grid", trials=3).search
    trial = search.ranked[-1]
    candidate = TunedCandidate.of(search, trial)
    assert trial.score < honest_estimates(search)[0].score - 0.01
    subject = subject_of(Evaluation.ask(search.experiment.dataset, candidate, ["holdout"]).completed(), View())
    assert subject.estimate.score == subject.scorecard.line("accuracy").estimate.score == trial.score
    assert run(script_for(subject, file))[1]["recommended"] == to_four_decimals(trial.score)
    (remark,) = leaderboard_of(Comparison.ask(search.experiment.dataset, [candidate]).completed()).tuning_remarks()
    assert f"{trial.score:.1%} (95%" in remark


def test_no_trial_is_quoted_above_what_the_winner_is_worth():
    noise = FRAME.assign(y=np.random.default_rng(1).permutation(FRAME.y))
    search = tune(noise, "y", "tree", trials=20).search
    runner_up = search.ranked[1]
    assert honest.estimate_for(search, runner_up.number, 0.95).score == honest_estimates(search)[0].score
    assert honest_estimates(search)[0].score < runner_up.score
