"""Repeating a search in each split, and counting what failed."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core import load, read_table, tune
from core.data.samples import load_sample
from core.experiments.tune import insights
from core.experiments.tune.honest import honest_estimates
from core.reporting.scripts.script import search_script
from tests.reporting.scripts.test_scripts import run

MOONS = load_sample("moons").frame
KNN = make_pipeline(StandardScaler(), KNeighborsClassifier())


def cut_short(search, numbers):
    """Workers finish trials in any order, so a cancelled search may have gaps."""
    return replace(search, trials=tuple(trial for trial in search.trials if trial.number in numbers))


def test_a_cancelled_grid_is_repeated_on_the_trials_that_it_finished(tmp_path):
    MOONS.to_csv(path := tmp_path / "moons.csv", index=False)
    whole = tune(read_table(path), "moon", "knn", "grid", 8, space={"n_neighbors": (1, 120, "integer")}, k=3).search
    cancelled = cut_short(whole, {5, 6, 8})
    repeated = cancelled.nested().completed()

    grid = {"kneighborsclassifier__n_neighbors": [trial.params["n_neighbors"] for trial in cancelled.trials]}
    X, y = whole.rows.numeric, whole.rows.y
    expected = [
        GridSearchCV(KNN, grid, cv=list(inner.plan)).fit(X[train], y[train]).score(X[test], y[test])
        for inner, (train, test) in zip(cancelled.inner_searches(), whole.outer_plan)
    ]
    assert honest_estimates(repeated)[0].scores == approx(expected)
    assert cancelled.nested().cost().fits == 5 * 3 * (3 + 1) + 5  # the defaults too, inside and outside
    assert run(search_script(repeated, path))[1]["recommended"] == approx(np.mean(expected), abs=1e-4)


@pytest.mark.parametrize("strategy", ["random", "coarse-to-fine"])
def test_a_search_cut_short_in_its_first_round_draws_the_same_trials_again(strategy):
    cancelled = cut_short(tune(MOONS, "moon", "tree", strategy, 12, k=2).search, {1, 2, 4})
    inner = next(cancelled.inner_searches()).completed()
    assert [trial.params for trial in inner.trials] == [trial.params for trial in cancelled.trials]


@pytest.mark.parametrize("scoring", [{}, {"k": 3}, {"scoring": "dev"}])
def test_the_gain_follows_the_headline_once_the_search_is_repeated(scoring, tmp_path):
    tuning = tune(MOONS, "moon", "knn", "grid", space={"n_neighbors": [1, 60, 90]}, nested=True, **scoring)
    search, found = tuning.search, tuning.to_dict()
    default = cross_val_score(KNN, search.rows.numeric, search.rows.y, cv=list(search.outer_plan))
    gains = np.array(found["recommended"]["scores"]) - default
    half_width = stats.t.ppf(0.975, 4) * gains.std(ddof=1) * (1 / 5 + 1 / 4) ** 0.5
    expected = {"difference": gains.mean(), "low": gains.mean() - half_width, "high": gains.mean() + half_width}
    assert found["nested_gain"] == approx(expected) != found["gain"]
    assert f"{100 * gains.mean():+.1f} points (" in insights.gain_sentence(search, 0.95)
    tuning.save(tmp_path / "search.zip")
    assert load(tmp_path / "search.zip")[-1].to_dict()["nested_gain"] == approx(expected)


def test_a_saved_search_without_the_defaults_on_its_outer_folds_says_which_gain_it_shows():
    search = replace(tune(MOONS, "moon", "knn", trials=2, k=3, nested=True).search, outer_default=None)
    assert "before the search was repeated" in insights.gain_sentence(search, 0.95)


def test_every_failed_trial_is_counted_whatever_its_reason():
    tuning = tune(MOONS, "moon", "knn", "grid", space={"n_neighbors": [5, -1, -2, -3, 900, 901, 902]})
    (notice,) = (notice for notice in tuning.notices if notice.code == "trial-failed")
    assert notice.message.startswith("6 of 7 trials failed")
    assert "Winner among 1 of 7 trials" in insights.winner_sentence(tuning.search)
