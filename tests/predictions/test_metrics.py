"""Every metric against sklearn.metrics."""

from dataclasses import fields, replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.problem import Problem
from core.data.spec import CLASSIFICATION, REGRESSION
from core.notices import InputError
from core.predictions.metric_type import Among
from core.predictions.metrics import LABELS, METRICS, RANKING, Metric, choose_metric
from core.predictions.outcomes import Outcomes
from core.reporting.scripts.linking import link
from core.reporting.scripts.metric_code import metric_parts
from tests.support.reference_metrics import REFERENCES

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

    keys = ["y", "predicted"] + ["scores"] * (metric.task == CLASSIFICATION)
    both = replace(first, **{key: np.concatenate([getattr(first, key), getattr(second, key)]) for key in keys})
    expected = [metric.score(first), np.nan, reference(second, None)]
    assert metric.by_split(both, np.array([25, 0, 12])).tolist() == close(expected, nan_ok=True)

    pairs = replace(first.take(np.tile(np.arange(25), 25)), y=first.y.repeat(25))
    assert metric.no_information(first) == close(reference(pairs, None))
    assert replace(metric, loss_of_pairs=None).no_information(first) == close(reference(pairs, None))


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.filterwarnings("ignore:Setting penalty")
def test_the_source_that_scripts_copy_runs_by_itself(name):
    rng, metric, reference = np.random.default_rng(0), METRICS[name], REFERENCES[name]
    for classes in (2, 3) if metric.task == CLASSIFICATION else (0,):
        problem = Problem.from_arrays(np.zeros((30, 1)), np.arange(30) % (classes or 30), classes)
        rows = outcomes(rng, metric.task, classes, problem.positive, 30)
        if metric.ideal is not None:
            rows = replace(rows, scores=rng.dirichlet(np.ones(classes), 30))
        script = {"classes": problem.classes, "y": rows.y}
        exec(link("A test.", ["used = score, no_information"], metric_parts(problem, metric)), script)
        predicted = rows.predicted if metric.needs == LABELS else rows.scores
        for weights in (None, rng.uniform(0.1, 3, 30)):
            assert script["score"](rows.y, predicted, weights) == close(reference(rows, weights))
        pairs = replace(rows.take(np.tile(np.arange(30), 30)), y=rows.y.repeat(30))
        assert script["no_information"](predicted) == close(reference(pairs, None))
        assert metric.no_information(rows) == close(reference(pairs, None))


@pytest.mark.parametrize("name", [name for name in METRICS if METRICS[name].task == CLASSIFICATION])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")
def test_scripts_agree_where_a_class_is_absent_or_never_predicted(name, classes):
    rng, metric = np.random.default_rng(0), METRICS[name]
    problem = Problem.from_arrays(np.zeros((30, 1)), np.arange(30) % classes, classes)
    script = {"classes": problem.classes}
    exec(link("A test.", ["used = score"], metric_parts(problem, metric)), script)
    full = replace(
        outcomes(rng, CLASSIFICATION, classes, problem.positive, 30), scores=rng.dirichlet(np.ones(classes), 30)
    )
    for label in range(classes):
        is_absent, is_uncalled = full.y != label, full.predicted != label
        for kept in (is_absent, is_uncalled, is_absent & is_uncalled):
            rows = full.take(np.flatnonzero(kept))
            predicted = rows.predicted if metric.needs == LABELS else rows.scores
            assert script["score"](rows.y, predicted) == close(metric.score(rows), abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("name", [name for name in METRICS if METRICS[name].ideal is None])
def test_a_record_knows_which_way_is_better(name):
    metric = METRICS[name]
    poor = outcomes(np.random.default_rng(0), metric.task, 2, 1, 60)
    scores = np.eye(2)[poor.y] if metric.task == CLASSIFICATION else None
    perfect = replace(poor, predicted=poor.y, scores=scores)
    assert metric.merit(metric.score(perfect)) > metric.merit(metric.score(poor))


@pytest.mark.parametrize("name", [name for name in METRICS if METRICS[name].among])
def test_a_rate_is_the_share_that_is_right_among_the_rows_that_its_record_names(name):
    rows = outcomes(np.random.default_rng(1), CLASSIFICATION, 2, 1, 61)
    among = {
        Among.POSITIVES: rows.y == 1,
        Among.NEGATIVES: rows.y == 0,
        Among.CALLED_POSITIVE: rows.predicted == 1,
        Among.CALLED_NEGATIVE: rows.predicted == 0,
    }[METRICS[name].among]
    assert METRICS[name].score(rows) == close((rows.y == rows.predicted)[among].mean())


@pytest.mark.parametrize("left_out", ["formula", "higher_is_better", "high", "support", "undefined", "refused_targets"])
def test_a_record_that_leaves_a_question_open_is_refused(left_out):
    facts = {field.name: getattr(METRICS["mape"], field.name) for field in fields(Metric) if field.name != left_out}
    with pytest.raises(TypeError, match=left_out):
        Metric(**facts)


@pytest.mark.parametrize(
    "change", [{"higher_is_better": True}, {"support": np.mean}, {"root_of": "mean", "combine": np.sqrt}]
)
def test_a_record_that_contradicts_itself_is_refused(change):
    with pytest.raises(ValueError, match="mape"):
        replace(METRICS["mape"], **change)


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
