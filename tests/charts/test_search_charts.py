"""The charts of a search stay readable when fits diverge, and in grey."""

import numpy as np
import pytest

from core import tune
from core.charts import search as charts
from core.data.samples import load_sample
from core.experiments.follow_ups.curves import ValidationCurve
from core.experiments.tune import insights

DIABETES = load_sample("diabetes").frame


@pytest.mark.parametrize("metric", ["rmse", "r2"])
def test_diverged_trials_flatten_neither_the_colours_nor_the_axes(metric):
    space = {"eta0": [0.001, 0.003, 0.01, 0.03, 3.0, 10.0]}
    search = tune(DIABETES, "progression", "sgd", "grid", space=space, metric=metric, k=2).search
    sound = [trial.score for trial in search.trials[:4]]
    assert all(abs(trial.score) > 1e6 for trial in search.trials[4:])

    against = charts.score_against(search, "eta0")
    marker = against.data[0].marker
    assert min(sound) <= marker.cmin < marker.cmax <= max(sound)
    assert np.ptp(charts.parallel_coordinates(search).data[0].dimensions[-1].values) < 1.5 * np.ptp(sound)
    for figure in (against, charts.best_so_far(search)):
        low, high = figure.layout.yaxis.range
        assert low < min(sound) and max(sound) < high < low + 1.5 * np.ptp(sound)
        (crosses,) = figure.select_traces({"name": "Off the scale"})
        assert len(crosses.y) == 2 and low < crosses.y[0] < high
    curve = ValidationCurve.ask(search, "eta0").completed().curve
    assert np.abs(charts.validation_chart(search, "eta0", curve).layout.yaxis.range).max() < 100


def test_series_differ_without_their_colours_and_every_axis_has_a_title():
    search, *earlier = (
        tune(DIABETES, "progression", "tree", "coarse-to-fine", 9, k=2, seed=seed).search for seed in range(3)
    )
    for figure in (
        charts.trial_scatter(search, earlier=earlier),
        charts.score_against(search, "max_depth", earlier=earlier),
        charts.best_so_far(search, [(other.title, other) for other in earlier]),
        charts.importance_bars(search, insights.importances(search)),
    ):
        looks = [
            (trace.mode, trace.marker.symbol, trace.line.dash) for trace in figure.select_traces({"type": "scatter"})
        ]
        assert len(set(looks)) == len(looks)
        assert figure.layout.xaxis.title.text and figure.layout.yaxis.title.text
