"""Simulate sources of rows whose truth is known, and give short ways to fit them."""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial.legendre import legvander

from ..data.problem import Problem
from ..learning.recipe import Recipe
from ..predictions.metrics import METRICS
from ..predictions.run import Run
from ..resampling.plan import Split
from ..running.unit import fit_and_predict
from .picture import TRUTH, Axis, Mark

LOGISTIC = Recipe("logistic")
GRID = np.linspace(-1, 1, 81)
CURVE_X = Axis("Feature x", -1.04, 1.04)
CURVE_Y = Axis("Target y", -2.4, 2.4)
_SAMPLES_AT_ONCE = 25


def scores_of(problem: Problem, learner: Recipe, splits: Sequence[Split], metric: str = "accuracy") -> np.ndarray:
    """Fit in this thread, and return one score for each split. A failed fit gives NaN."""
    return Run((fit_and_predict(problem, learner, splits),)).scores(problem, METRICS[metric])


def two_clouds(rng: np.random.Generator, rows: int, features: int = 8, apart: float = 2.0) -> Problem:
    """Draw two equally likely classes, normal with unit variance, whose centres lie `apart`."""
    y = rng.integers(2, size=rows)
    return Problem.from_arrays(rng.normal(size=(rows, features)) + y[:, None] * apart / features**0.5, y, classes=2)


def curve(x: np.ndarray) -> np.ndarray:
    """Return the true function behind the regression scenes, which makes a little over one wave from −1 to 1."""
    return np.sin(3.6 * x + 0.5)


TRUE_CURVE = Mark("line", GRID, curve(GRID), TRUTH, "Truth", style="dash", size=0.8)


def curve_samples(rng: np.random.Generator, samples: int, rows: int, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """Draw x and y, each as samples × rows.

    One x falls in each equal stretch, so that no wide gap decides the picture.
    """
    x = (np.arange(rows) + rng.random((samples, rows))) * 2 / rows - 1
    return x, curve(x) + noise * rng.normal(size=x.shape)


def powers(x: np.ndarray, degree: int) -> np.ndarray:
    """Expand x in Legendre's polynomials, which give the curves of x, x², … but lose no digits at a high degree."""
    return legvander(x, degree)[:, 1:]


def fitted_curves(x: np.ndarray, y: np.ndarray, degree: int, at: np.ndarray = GRID) -> np.ndarray:
    """Return the least-squares polynomial through each sample, as samples × positions `at`."""
    curves = []
    for start in range(0, len(x), _SAMPLES_AT_ONCE):
        xs = x[start : start + _SAMPLES_AT_ONCE]
        ys = y[start : start + _SAMPLES_AT_ONCE]
        problem = Problem.from_arrays(powers(np.r_[xs.ravel(), at], degree), np.r_[ys.ravel(), 0 * at])
        splits = [Split(train, xs.size + np.arange(len(at))) for train in np.arange(xs.size).reshape(xs.shape)]
        curves.append(fit_and_predict(problem, Recipe("linear"), splits).predicted.reshape(-1, len(at)))
    return np.vstack(curves)
