"""A forecast of rows comes true on a table of that size, and says so where it has no answer."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.metrics import log_loss
from sklearn.preprocessing import PolynomialFeatures

from core import compare, evaluate, score, tune
from core.api.reporting import report_about
from core.data.problem import build_problem
from core.data.spec import Spec
from core.experiments.risk_model import HELD_OUT, USUAL, count_parameters
from core.inference.paired import mcnemar
from core.inference.sample_size import width_after
from core.notices import InputError
from tests.support.reports import words_of


def calls(rows, right=0.8, seed=0):
    """Return a truth, a column that is right for exactly this share, and a noisy rival."""
    y = np.arange(rows) % 2
    rival = np.where(np.random.default_rng(seed).random(rows) < right - 0.03, y, 1 - y)
    return pd.DataFrame({"y": y, "a": np.where(np.arange(rows) < round(right * rows), y, 1 - y), "b": rival})


def patients(rows, columns=2, strength=2.0):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(ill=(random.random(rows) < expit(strength * frame.x0 - 1)).astype(int))


def width_of(result):
    model = result.to_dict()["models"][0]
    return model["high"] - model["low"]


def test_a_wilson_interval_is_forecast_exactly_where_the_square_root_is_far_out():
    def wilson(rows):
        low, high = stats.binomtest(round(0.975 * rows), rows).proportion_ci(method="wilson")
        return high - low

    result = score(calls(40, 0.975), "y", "a")
    assert result.rows_needed(wilson(400)).for_width == 400
    assert 40 * (wilson(40) / wilson(400)) ** 2 > 600


@pytest.mark.parametrize("metric", ["rmse", "mae", "r2"])
def test_a_log_scale_interval_has_the_width_that_was_asked_for(metric):
    random = np.random.default_rng(0)
    truth = random.normal(size=20_000)
    frame = pd.DataFrame({"y": truth, "guess": truth + random.normal(size=len(truth)) / 2})
    small = score(frame[:600], "y", "guess", metric)
    assert width_after(small.scorer, small.estimates[0], 1) == pytest.approx(width_of(small))
    wanted = width_of(small) / 4
    rows = small.rows_needed(wanted).for_width
    assert width_of(score(frame[:rows], "y", "guess", metric)) == pytest.approx(wanted, rel=0.15)


@pytest.mark.parametrize("power", [0.8, 0.95])
def test_the_rows_for_a_difference_have_that_power(power):
    frame = calls(1000)
    rows = score(frame, "y", ["a", "b"]).rows_needed(difference=0.04, power=power).for_difference
    apart = (frame.a != frame.b).mean()
    samples = np.random.default_rng(0).multinomial(rows, [apart / 2 + 0.02, apart / 2 - 0.02, 1 - apart], 1500)
    assert np.mean([mcnemar(wins, losses) < 0.05 for wins, losses, _ in samples]) == pytest.approx(power, abs=0.03)


def test_a_difference_that_may_be_zero_has_no_bound():
    frame = calls(200, seed=1)
    assert "may be zero, and then no number is enough" in str(score(frame, "y", ["a", "b"]).rows_needed())
    twins = score(frame.assign(b=frame.a), "y", ["a", "b"])
    assert twins.rows_needed().for_difference == np.inf
    # Twins never disagree, but models that are 5 points apart must, in at least one row of twenty.
    assert twins.rows_needed(difference=0.05).for_difference == 150


def test_groups_are_counted_and_their_quantile_shrinks_too():
    frame = calls(120).assign(ward=np.random.default_rng(0).permutation(120) % 10)
    result = score(frame, "y", "a", "mcc", group="ward")
    needed = result.rows_needed(width_of(result) / 3)
    assert needed.unit == "groups" and 60 < needed.for_width < 90


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": 5}, "5 points are 0.05"),
        ({"width": 0}, "above 0"),
        ({"width": "0.05"}, "above 0"),
        ({"difference": np.nan}, "above 0"),
        ({"power": 80}, "give 0.8"),
        ({"against": "a"}, "no rival"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        score(calls(100), "y", ["a", "b"]).rows_needed(**options)


def test_there_is_no_forecast_without_a_sound_interval():
    frame = patients(90)
    in_time = evaluate(frame.assign(day=range(90)), "ill", time="day", methods="recommended")
    four_sites = evaluate(frame.assign(site=np.arange(90) % 4), "ill", group="site", methods="recommended")
    for result, why in [
        (in_time, "time order"),
        (four_sites, "no interval"),
        (score(calls(50, 1), "y", "a"), "varies"),
    ]:
        needed = result.rows_needed(0.05)
        assert needed.for_width is None and why in str(needed)
    assert "more may be needed" in str(four_sites.rows_needed())


@pytest.mark.once
def test_a_sealed_test_set_is_counted_in_and_the_report_says_it_all():
    result = compare(patients(150), "ill", ["logistic", "naive-bayes"])
    assert len(result.scorer.problem) == 120
    assert result.rows_needed(width_of(result) * 1.0001, model="logistic").for_width == 150
    assert "Naive Bayes from Baseline" in str(result.rows_needed(model="naive-bayes", against="baseline"))
    words = words_of(report_about(result, appendix=True))
    assert "Sample size" in words and "80% power" in words and "include a test set" in words


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_parameters_are_the_rank_of_the_design(degree):
    random = np.random.default_rng(0)
    frame = patients(400).assign(flag=random.integers(2, size=400), ward=random.choice([*"abc", None], 400), same=1)
    problem = build_problem(frame, Spec("ill", features=tuple(frame.columns.drop("ill"))))
    design = PolynomialFeatures(degree).fit_transform(pd.get_dummies(frame.drop(columns="ill"), dummy_na=True))
    assert count_parameters(problem, degree) == np.linalg.matrix_rank(design) - 1


def test_the_held_out_r2_is_that_of_the_predictions():
    frame = patients(200)
    result = evaluate(frame, "ill", methods="kfold")
    risks = result.predictions()["probability of 1"]
    gain = log_loss(frame.ill, np.full(200, frame.ill.mean())) - log_loss(frame.ill, risks)
    assert result.rows_needed().for_fitting.r2[HELD_OUT] == pytest.approx(1 - np.exp(-2 * gain))
    seen = evaluate(frame, "ill", methods="bootstrap-optimism", rounds=20)
    assert seen.rows_needed().for_fitting.index.tolist() == [USUAL]


def test_only_a_linear_model_with_many_terms_gets_the_quiet_notice():
    def notices(result):
        return [notice["serious"] for notice in result.to_dict()["notices"] if notice["code"] == "few-events"]

    wide = patients(100, columns=15)
    crowded = evaluate(wide, "ill", methods="kfold")
    assert notices(crowded) == notices(compare(wide, "ill", ["logistic"])) == [False]
    assert notices(tune(wide, "ill", "logistic", trials=2)) == [False]
    assert not notices(evaluate(wide, "ill", "naive-bayes", methods="kfold"))
    assert not notices(evaluate(patients(100), "ill", methods="kfold"))
    words = words_of(report_about(crowded, appendix=True))
    assert "for 15 parameters besides the intercept" in words and "BMJ, 368, m441" in words
