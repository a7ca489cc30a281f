"""The smooth calibration curve, against statsmodels and a known truth, and the bands that own splits forbid."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.special import expit, logit
from sklearn.model_selection import ShuffleSplit
from statsmodels.genmod.families import Binomial

from core import compare, evaluate, score, tune
from core.data.problem import Problem
from core.experiments.scorecard_tables import band_notes
from core.inference.calibration_curve import risk_histograms, smooth_calibration
from core.inference.scorer import Scorer
from core.predictions.metrics import METRICS
from core.predictions.run import Block, Run


def patients(rows=600, seed=0, mean=0.0, spread=1.5, truth=lambda z: z + 0.15 * z**2 - 0.3):
    random = np.random.default_rng(seed)
    z = random.normal(mean, spread, rows)
    return pd.DataFrame({"z": z, "risk": expit(z), "ill": (random.random(rows) < expit(truth(z))).astype(int)})


def predictions(frame, repeats=1, groups=None):
    problem = Problem.from_arrays(frame[["z"]].to_numpy(), frame.ill.to_numpy(), 2, groups)
    risks = np.tile(frame.risk, repeats)
    rows = np.tile(np.arange(len(frame)), repeats)
    block = Block(np.array([len(rows)]), rows, (risks > 0.5).astype(int), np.c_[1 - risks, risks])
    return Scorer(problem, METRICS["accuracy"]), Run((block,))


def by_statsmodels(frame, spline, **options):
    """Patsy's `cr` is a natural cubic spline, which is the same space of curves in another basis."""
    low, *inner, high = spline.knots.tolist()
    formula = f"ill ~ cr(z, knots={inner}, lower_bound={low}, upper_bound={high}) - 1"
    fit = smf.glm(formula, frame, family=Binomial(), **options).fit()
    return fit.get_prediction(pd.DataFrame({"z": logit(spline.x)})).summary_frame()


def test_the_curve_and_its_band_against_statsmodels():
    spline = smooth_calibration(*predictions(frame := patients()))
    expected = by_statsmodels(frame, spline)
    assert len(spline.knots) == 4 and spline.y == approx(expected["mean"], abs=0.002)
    # Ours takes the larger of Wald's error and the resampled one, so it holds Wald's band and is little wider.
    assert (spline.low < expected.mean_ci_lower + 0.002).all() and (spline.high > expected.mean_ci_upper - 0.002).all()
    assert np.mean(spline.high - spline.low) < 1.15 * np.mean(expected.mean_ci_upper - expected.mean_ci_lower)


def test_weights_count():
    frame = patients().assign(w=lambda rows: 1.0 + 2 * rows.ill)
    spline = score(frame, "ill", "risk", weight="w").scorecards[0].spline(1)
    assert spline.y == approx(by_statsmodels(frame, spline, var_weights=frame.w)["mean"], abs=0.002)


def test_neither_repeats_nor_copies_in_a_group_narrow_the_band():
    frame = patients(150)
    once, repeated = (smooth_calibration(*predictions(frame, repeats)) for repeats in (1, 5))
    copied = smooth_calibration(*predictions(pd.concat([frame] * 4), groups=np.tile(frame.index, 4)))
    assert repeated.low == approx(once.low) and repeated.high == approx(once.high)
    assert np.mean(copied.high - copied.low) == approx(np.mean(once.high - once.low), rel=0.1)


@pytest.mark.parametrize(("rows", "mean"), [(300, 0), (1000, -4.3)])
def test_the_band_covers_a_known_truth(rows, mean):
    def truth(z):
        return 0.8 * z - 0.3

    splines = [smooth_calibration(*predictions(patients(rows, seed, mean, 1.2, truth))) for seed in range(40)]
    truths = [expit(truth(logit(each.x))) for each in splines]
    assert 0.9 < np.mean([(each.low <= true) & (true <= each.high) for each, true in zip(splines, truths)]) < 0.995


FRAME = patients(300)


@pytest.mark.parametrize(
    "frame",
    [
        FRAME.assign(risk=(2 * FRAME.risk).round() / 2),
        FRAME.assign(risk=0.1 + (4 * FRAME.risk).round() / 5),
        FRAME.assign(risk=0.4),
        FRAME.assign(risk=expit(20 * FRAME.z)),
        FRAME.assign(ill=(FRAME.z > 0).astype(int)),
        FRAME.assign(ill=(FRAME.index < 6).astype(int)),
    ],
    ids=["0, a half and 1", "five risks", "one risk", "mostly 0 and 1", "separated", "six events"],
)
def test_risks_that_allow_no_curve_keep_their_bins_and_say_why(frame):
    result = score(frame, "ill", "risk")
    assert result.scorecards[0].spline(1) is None
    assert "lines+markers" in [trace.mode for trace in result.plot("calibration").data]
    assert "No smooth curve for `risk`" in " ".join(band_notes(result.scorecards, 1))


def test_a_few_certain_mistakes_do_not_bend_the_curve():
    mistakes = pd.DataFrame({"z": 0.0, "risk": [0.0, 1.0] * 3, "ill": [1, 0] * 3})
    curves = [smooth_calibration(*predictions(frame)) for frame in (FRAME, pd.concat([FRAME, mistakes]))]
    assert curves[1].y == approx(curves[0].y)


def test_the_histograms_are_shares_of_each_class():
    edges = np.linspace(0, 1, 6)
    expected = [pd.cut(FRAME.risk[FRAME.ill == ill], edges).value_counts(normalize=True, sort=False) for ill in (1, 0)]
    assert risk_histograms(*predictions(FRAME, repeats=3), edges) == approx(np.array(expected))


@pytest.mark.parametrize(
    ("verb", "options"), [(evaluate, {}), (compare, {"models": ["logistic", "knn"]}), (tune, {"trials": 2})]
)
def test_splits_that_allow_no_interval_get_no_band_and_none_at_a_threshold(verb, options):
    frame = FRAME[["z", "ill"]].assign(ward=np.resize(["a", "b"], len(FRAME)))
    result = verb(frame, "ill", cv=ShuffleSplit(3, test_size=0.5, random_state=0), **options)
    for name in ("roc", "precision-recall", "calibration", "net-benefit"):
        chart = result.plot(name)
        assert "intervals" not in chart.layout.title.subtitle.text
        assert not any(trace.error_y.array or (trace.fill and trace.yaxis != "y2") for trace in chart.data)
    decision = result.threshold(recall=0.9)._decision
    assert not any(line.estimate.interval for line in decision.lines.values())
    for notes in (decision.notes(), band_notes([decision.card], 1)):
        assert " ".join(notes).count("There is no interval, because") == 1 and "95%" not in " ".join(notes)
