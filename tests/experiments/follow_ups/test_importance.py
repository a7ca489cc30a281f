"""Permutation importance."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression

from core import InputError, compare
from core.charts.scorecard import importance_bars
from core.experiments.follow_ups.importance import Importance
from core.predictions.metrics import METRICS
from core.running.runner import Runner

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(RANDOM.normal(size=(600, 3)), columns=["strong", "weak", "noise"])
FRAME["ward"] = RANDOM.choice([*"abcd"], 600)
FRAME["y"] = 2 * FRAME.strong + FRAME.weak + 3 * (FRAME.ward == "a") + RANDOM.normal(size=600)
MSE = METRICS["mse"]


def asked(frame, model, **options):
    comparison = compare(frame, "y", [model], **options).comparison
    return Importance.ask(comparison, comparison.experiment.candidates[0])


def test_a_linear_models_losses_are_twice_the_variance_of_each_columns_term():
    found = asked(FRAME, "linear").completed()
    ranking = found.ranking(MSE)["mean"]
    assert ranking.to_dict() == approx({"strong": 8, "ward": 2 * 9 * 3 / 16, "weak": 2, "noise": 0}, rel=0.15, abs=0.05)
    assert "strong" in found.verdict(MSE) and not found.notices


def test_an_own_estimator_against_scikit_learn():
    columns = ["strong", "weak", "noise"]
    found = asked(FRAME, LinearRegression(), features=columns).completed()
    rows = FRAME.iloc[found.experiment.rows.rows]
    expected = []
    for index in range(found.plan.count):
        train, test = (rows.iloc[part] for part in found.plan.split(index))
        model = LinearRegression().fit(train[columns], train.y)
        options = {"scoring": "neg_mean_squared_error", "n_repeats": 20, "random_state": 0}
        expected.append(permutation_importance(model, test[columns], test.y, **options).importances_mean)
    assert found.ranking(MSE)["mean"][columns].tolist() == approx(np.mean(expected, axis=0), rel=0.1, abs=0.03)


def test_a_model_that_memorises_noise_gets_no_credit_for_it():
    assert "No single column" in asked(FRAME, "tree", features=["noise"]).completed().verdict(MSE)


def test_correlated_columns_are_named():
    twin = FRAME.assign(twin=FRAME.strong * 3 + FRAME.noise / 5, wing=FRAME.ward.isin([*"ab"]).map(str))
    (notice,) = asked(twin, "ridge").completed().notices
    assert all(name in notice.message for name in ("strong", "twin", "ward", "wing")) and "weak" not in notice.message


def test_workers_do_not_change_it():
    first, second = (list(asked(FRAME, "tree").steps(Runner(workers=each), None))[-1] for each in (False, True))
    assert np.array_equal(first.losses["mse"], second.losses["mse"])


def test_calibration_has_no_direction_to_rank_by():
    found = asked(FRAME.assign(y=FRAME.y > 0), "logistic").completed()
    with pytest.raises(InputError, match="which columns matter"):
        found.ranking(METRICS["calibration-slope"])


def test_it_names_the_class_that_its_metric_is_about():
    found = asked(FRAME.assign(y=np.where(FRAME.y > 2, "ill", "well")), "logistic").completed()
    assert found.verdict(METRICS["recall"]).endswith("of Recall for `ill`.")
    assert "Recall for ill" in importance_bars(found, METRICS["recall"]).layout.xaxis.title.text
