"""Every metric against sklearn.metrics."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from core.data.spec import CLASSIFICATION, REGRESSION
from core.notices import InputError
from core.predictions.metrics import METRICS, RANKING, choose_metric
from core.predictions.outcomes import Outcomes


def averaged(score):
    def reference(o, weights):
        options = {"average": "macro"} if o.positive is None else {"pos_label": o.positive}
        return score(o.y, o.predicted, sample_weight=weights, **options)

    return reference


def specificity(o, weights):
    labels = range(o.classes) if o.positive is None else [o.positive]
    return np.mean([metrics.recall_score(o.y != k, o.predicted != k, sample_weight=weights) for k in labels])


def auc(o, weights):
    if o.positive is None:
        return metrics.roc_auc_score(o.y, o.scores, multi_class="ovr", sample_weight=weights)
    return metrics.roc_auc_score(o.y == o.positive, o.scores[:, o.positive], sample_weight=weights)


def against_the_rest(score):
    def reference(o, weights):
        labels = range(o.classes) if o.positive is None else [o.positive]
        return np.mean([score(o.y == k, o.predicted == k, o.scores[:, k], weights) for k in labels])

    return reference


def logits_of(chances):
    return special.logit(chances.clip(1e-12, 1 - 1e-12))


def slope(actual, _, chances, weights):
    if not (chances[actual].max() > chances[~actual].min() and chances[~actual].max() > chances[actual].min()):
        return np.nan
    unpenalised = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    return unpenalised.fit(logits_of(chances)[:, None], actual, weights).coef_.item()


def intercept(actual, _, chances, weights):
    def surplus(shift):
        return np.average(special.expit(logits_of(chances) + shift) - actual, weights=weights)

    return optimize.brentq(surplus, -60, 60, xtol=1e-12)


def plain(score, field="predicted"):
    return lambda o, weights: score(o.y, getattr(o, field), sample_weight=weights)


REFERENCES = {
    "accuracy": plain(metrics.accuracy_score),
    "error": plain(metrics.zero_one_loss),
    "balanced-accuracy": plain(metrics.balanced_accuracy_score),
    "precision": averaged(metrics.precision_score),
    "recall": averaged(metrics.recall_score),
    "specificity": specificity,
    "f1": averaged(metrics.f1_score),
    "roc-auc": auc,
    "log-loss": plain(metrics.log_loss, "scores"),
    "brier": plain(metrics.brier_score_loss, "scores"),
    "npv": against_the_rest(lambda y, called, _, w: metrics.precision_score(~y, ~called, sample_weight=w)),
    "mcc": plain(metrics.matthews_corrcoef),
    "average-precision": against_the_rest(lambda y, _, p, w: metrics.average_precision_score(y, p, sample_weight=w)),
    "calibration-slope": against_the_rest(slope),
    "calibration-intercept": against_the_rest(intercept),
    "mse": plain(metrics.mean_squared_error),
    "rmse": plain(metrics.root_mean_squared_error),
    "mae": plain(metrics.mean_absolute_error),
    "r2": plain(metrics.r2_score),
}
close = partial(pytest.approx, rel=1e-7, abs=1e-9)


def outcomes(rng, task, classes, positive, rows):
    """Every class occurs and is predicted; scores tie, and some are exactly 0."""
    if task == REGRESSION:
        y = 1e6 + rng.normal(size=rows).round(1)
        return Outcomes(y, y + rng.normal(size=rows).round(1), None, 0, None, 1e6)
    y, predicted = (rng.permutation(np.r_[:classes, rng.integers(classes, size=rows - classes)]) for _ in range(2))
    return Outcomes(y, predicted, rng.multinomial(4, np.ones(classes) / classes, rows) / 4, classes, positive, 0.0)


@pytest.mark.parametrize("name", [name for name in METRICS if METRICS[name].ideal is not None])
@pytest.mark.filterwarnings("ignore:Setting penalty")
@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([(2, 1), (2, 0), (3, None)]))
def test_calibration_against_logistic_regressions(name, seed, shape):
    rng, metric, reference = np.random.default_rng(seed), METRICS[name], REFERENCES[name]
    rows = outcomes(rng, CLASSIFICATION, *shape, 70)
    rows = replace(rows, scores=rng.dirichlet(np.ones(shape[0]), 70))
    weights = rng.uniform(0.1, 3, (1, 70))
    assert metric.weighted(rows, weights)[0] == close(reference(rows, weights[0]), abs=1e-6)
    expected = [reference(rows.take(slice(40)), None), np.nan, reference(rows.take(slice(40, None)), None)]
    assert metric.by_split(rows, np.array([40, 0, 30])).tolist() == close(expected, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("name", [name for name in METRICS if METRICS[name].ideal is None])
@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([(2, 1), (2, 0), (3, None), (5, None)]))
def test_plain_weighted_by_split_and_against_all_pairs(name, seed, shape):
    rng, reference = np.random.default_rng(seed), REFERENCES[name]
    metric = choose_metric(name, METRICS[name].task, shape[0])
    first, second = (outcomes(rng, metric.task, *shape, rows) for rows in (25, 12))
    assert metric.score(first) == close(reference(first, None))

    weights = rng.uniform(0.1, 3, (1, 25))
    assert metric.weighted(first, weights)[0] == close(reference(first, weights[0]))

    fields = ["y", "predicted"] + ["scores"] * (metric.task == CLASSIFICATION)
    both = replace(first, **{key: np.concatenate([getattr(first, key), getattr(second, key)]) for key in fields})
    expected = [metric.score(first), np.nan, reference(second, None)]
    assert metric.by_split(both, np.array([25, 0, 12])).tolist() == close(expected, nan_ok=True)

    pairs = replace(first.take(np.tile(np.arange(25), 25)), y=first.y.repeat(25))
    assert metric.no_information(first) == close(reference(pairs, None))


@pytest.mark.parametrize(
    "name",
    [
        "balanced-accuracy",
        "precision",
        "recall",
        "f1",
        "roc-auc",
        "mcc",
        "average-precision",
        "calibration-slope",
        "calibration-intercept",
    ],
)
def test_a_score_without_its_class_is_undefined_and_not_zero(name):
    negatives = Outcomes(np.zeros(4, int), np.zeros(4, int), np.full((4, 2), 0.5), 2, 1, 0.0)
    assert np.isnan(METRICS[name].score(negatives))


def test_r2_of_a_constant_target_is_undefined():
    assert np.isnan(METRICS["r2"].score(Outcomes(np.full(3, 0.7), np.arange(3.0), None, 0, None, 0.1)))


def test_a_metric_that_does_not_apply_is_refused():
    with pytest.raises(InputError, match="metric for regression"):
        choose_metric("rmse", CLASSIFICATION, 2)
    with pytest.raises(InputError, match="needs probabilities"):
        choose_metric("log-loss", CLASSIFICATION, 2, RANKING)
