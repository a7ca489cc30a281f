"""Fit a linear model on all rows, on folds and on resamples, and read its coefficients. Workers run these tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse, special
from sklearn.base import clone

from ...data.problem import Problem
from ...learning.preprocessing import for_numbers
from ...learning.recipe import Recipe
from ...learning.shortcuts.designs import preprocessed_designs
from ...learning.shortcuts.solvers import solver_for
from ...notices import first_line, quoted
from ...resampling.bootstrap import bootstrap
from ...resampling.sites import within_sites
from ...running.runner import Failed
from ...running.unit import fitter_for, quietly
from .estimators import halves, is_blind
from .likelihood import MOST_PARAMETERS, TextbookFit, textbook_fit
from .terms import MOST_TERMS, Term, contrasts, is_seen, probes, values_of

AMOUNT, LOG_ODDS, MARGIN = "amount", "log-odds", "margin"  # what an equation can give

_CHECKED_ROWS = 2_000
_SOLVED_CELLS = 500_000  # rows × resamples that the exact solvers take at once
_ROUNDING = 1e-5  # of the outputs' size; a pipeline may work in 32 bits
_NO_TABLE = "Its features are no plain table of named columns, so its terms cannot be named. Pass a DataFrame."
NOT_A_SUM = (
    "Its output is no sum of one coefficient for each column or label, as happens with powers, products, logarithms, "
    "bins, or numbers that are encoded as labels. Make such terms columns of the table, give coded labels the type "
    "`category`, or read the model's own `coef_` from `refit()`."
)


def class_order(problem: Problem) -> list[int]:
    """Return the classes' numbers with the reference class first. Of two, that is the one that is not positive."""
    order = list(range(len(problem.classes)))
    return order[::-1] if len(order) == 2 and problem.positive == 0 else order


def _dense(values: Any) -> np.ndarray:
    if np.shape(values)[1] > 2 * MOST_TERMS:
        raise ValueError(f"Its preprocessing makes over {2 * MOST_TERMS:,} columns.")
    return np.asarray(values.toarray() if sparse.issparse(values) else values, dtype=float)


class LinearFit:
    """This is a recipe's pipeline, fitted on some rows and seen as encoded columns with a weight for each."""

    def __init__(self, problem: Problem, recipe: Recipe, train: np.ndarray) -> None:
        self.problem, self.recipe, self.train = problem, recipe, train
        fitter = fitter_for(problem, recipe)
        self.features = fitter.features(np.arange(len(problem)))
        self.learned, self.target = fitter.features(train), fitter.target(train)
        unfitted = recipe.pipeline(problem, train)
        self.is_blind = is_blind(unfitted)
        self.pipeline = recipe.fitted(problem, unfitted, self.learned, self.target, train)
        self.steps, self.predictor = halves(self.pipeline)
        self.encoded = self.encode(self.learned)

        # The predictor's weights are read off its outputs at the centre, and one step from there along each column.
        self.centre = self.encoded.mean(axis=0)
        self.strides = np.where(np.ptp(self.encoded, axis=0) > 0, self.encoded.std(axis=0), 1)
        self.corners = self.centre + np.vstack([np.zeros_like(self.strides), np.diag(self.strides)])

    def encode(self, features: Any) -> np.ndarray:
        """Return features as the predictor gets them."""
        for step in self.steps:
            features = step.transform(features)
        return _dense(features)

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return dict(zip(np.ravel(self.target).tolist(), self.problem.y[self.train].tolist()))

    def in_order(self, predictor: Any, by_class: np.ndarray) -> np.ndarray:
        """Put a classifier's columns in the order of `class_order`. One that never saw some class is refused."""
        numbers = [self._numbers[label] for label in predictor.classes_.tolist()]
        return by_class[:, [numbers.index(number) for number in class_order(self.problem)]]

    def outputs(self, predictor: Any, encoded: np.ndarray) -> np.ndarray:
        """Return rows × equations of amounts, or of each class's margin over the reference class."""
        if not self.problem.classes:
            return np.reshape(predictor.predict(encoded), (len(encoded), 1))
        margins = predictor.decision_function(encoded)
        if margins.ndim == 1:
            margins = np.column_stack([np.zeros(len(margins)), margins])
        margins = self.in_order(predictor, margins)
        return margins[:, 1:] - margins[:, :1]

    def parameters(self, at_corners: np.ndarray) -> np.ndarray:
        """Turn the outputs at `corners` into the intercept and the weights, for each equation."""
        changes = at_corners[1:] - at_corners[0]
        changes[np.abs(changes) < 1e-13 * np.abs(at_corners).max()] = 0  # a lasso's zeros stay exact
        weights = changes / self.strides[:, None]
        return np.vstack([at_corners[0] - self.centre @ weights, weights])

    def contrasts(self, terms: Sequence[Term]) -> np.ndarray:
        """Return the matrix that turns `parameters` into the intercept and these terms' coefficients."""
        problem = self.problem
        names = problem.given_names if self.recipe.takes_raw_columns else [*problem.numeric_names, *problem.levels]
        return contrasts(terms, problem, self.encode(probes(terms, self.features, names)))

    def coefficients(self, matrix: np.ndarray, predictor: Any = None) -> np.ndarray:
        """Return terms × equations of coefficients, by these contrasts, of this fit's predictor or of another."""
        predictor = self.predictor if predictor is None else predictor
        return matrix @ self.parameters(self.outputs(predictor, self.corners))

    def textbook(self, matrix: np.ndarray) -> TextbookFit | None:
        """Fit the same columns with no penalty. Return None if that would take too long."""
        problem, train = self.problem, self.train
        classes = len(problem.classes)
        if classes and min(self.encoded.shape) * (classes - 1) > MOST_PARAMETERS:
            return None
        encoded = self.encoded
        if not self.is_blind:  # a target encoder gives its training rows other values than it gives new ones
            encoded = self.learned
            for step in self.steps:
                encoded = clone(step, safe=False).fit_transform(encoded, self.target)
        y = np.argsort(class_order(problem))[problem.y[train]] if classes else problem.y[train]
        drawn = within_sites(problem)
        units = None if drawn.has_plain_rows else drawn.units[train]
        return textbook_fit(_dense(encoded), matrix, y, classes, problem.weights_of(train), units)


@dataclass(frozen=True, eq=False)
class WholeFit:
    """This is what the fit on all rows shows. Arrays have the intercept first, and a column for each equation."""

    terms: list[Term]
    unused: list[Term]  # the preprocessing drops them, or gives them the reference level's code
    sharing: list[str]  # the columns whose labels have fewer free coefficients than terms
    fills: dict[str, float]  # what takes the place of a gap, by numeric column
    output: str
    coefficients: np.ndarray
    textbook: TextbookFit | None


def _fills(problem: Problem, recipe: Recipe, rows: dict[Term, np.ndarray]) -> dict[str, float]:
    """Find what fills each numeric column's gaps. A user's pipeline shows it by treating a gap like some number."""
    if not recipe.takes_raw_columns:
        statistics = for_numbers(problem.spec)[0].fit(problem.numeric).statistics_ if problem.numeric_names else ()
        return dict(zip(problem.numeric_names, map(float, statistics)))
    slopes = {term.column: row for term, row in rows.items() if term.is_number and row.any()}
    fills = {}
    for term, row in rows.items():
        if term.is_gap and (slope := slopes.get(term.column)) is not None:
            fill = float(row @ slope / (slope @ slope))
            if np.allclose(row, fill * slope):
                fills[term.column] = fill
    return fills


def filled(terms: Sequence[Term], fills: dict[str, float], problem: Problem, rows: np.ndarray) -> np.ndarray:
    """Return a column of ones and the terms' values, with the gaps filled. A gap with a term of its own counts 0."""
    values = values_of(terms, problem, rows)
    values = np.where(np.isnan(values), [fills.get(term.column, 0) for term in terms], values)
    return np.column_stack([np.ones(len(rows)), values])


def checked_rows(problem: Problem) -> np.ndarray:
    """Return the rows on which an equation is held to its model."""
    return np.arange(0, len(problem), 1 + len(problem) // _CHECKED_ROWS)


def chances_of(log_odds: np.ndarray) -> np.ndarray:
    """Turn rows × equations of log-odds against the reference class into probabilities, with that class first."""
    return np.asarray(special.softmax(np.column_stack([np.zeros(len(log_odds)), log_odds]), axis=1))


def _output(fit: LinearFit, encoded: np.ndarray, outputs: np.ndarray) -> str:
    if not fit.problem.classes:
        return AMOUNT
    if hasattr(fit.predictor, "predict_proba"):
        chances = fit.in_order(fit.predictor, fit.predictor.predict_proba(encoded))
        if np.allclose(chances, chances_of(outputs), atol=100 * _ROUNDING):
            return LOG_ODDS
    return MARGIN


def _whole_fit(problem: Problem, recipe: Recipe, candidates: list[Term]) -> WholeFit | Failed:
    fit = LinearFit(problem, recipe, np.arange(len(problem)))
    if recipe.takes_raw_columns:
        is_table = not sparse.issparse(fit.features) and np.shape(fit.features)[1:] == (len(problem.given_names),)
        if not (is_table and {term.column for term in candidates} <= set(problem.given_names)):
            return Failed(_NO_TABLE)
    rows = dict(zip(candidates, fit.contrasts(candidates)[1:]))
    fills = _fills(problem, recipe, rows)
    rows = {term: row for term, row in rows.items() if not (term.is_gap and term.column in fills)}
    if not (terms := [term for term, row in rows.items() if row.any()]):
        return Failed(NOT_A_SUM)
    matrix = fit.contrasts(terms)
    coefficients = fit.coefficients(matrix)

    some = checked_rows(problem)
    outputs = fit.outputs(fit.predictor, fit.encoded[some])
    strays = np.abs(filled(terms, fills, problem, some) @ coefficients - outputs)
    if not strays.max() <= _ROUNDING * np.abs(outputs).max():
        return Failed(NOT_A_SUM)
    output = _output(fit, fit.encoded[some], outputs)
    if output == MARGIN and len(problem.classes) > 2:
        return Failed("It sets the classes against each other two at a time. Choose logistic regression.")

    labels = {name: [rows[term] for term in terms if term.column == name] for name in problem.levels}
    sharing = [name for name, each in labels.items() if each and np.linalg.matrix_rank(each) < len(each)]
    unused = [term for term, row in rows.items() if not row.any()]
    return WholeFit(terms, unused, sharing, fills, output, coefficients, fit.textbook(matrix))


def whole_fit(problem: Problem, recipe: Recipe, terms: list[Term]) -> WholeFit | Failed:
    """Fit on all rows, and refuse a model whose output these terms do not add up to."""
    with quietly(), fitter_for(problem, recipe).surroundings():
        try:
            return _whole_fit(problem, recipe, terms)
        except Exception as error:
            return Failed(f"It failed on all rows: {quoted(first_line(error))} Change its settings.")


def _or_gaps(shape: tuple[int, ...], read: Callable[[], np.ndarray]) -> np.ndarray:
    """Return what a fit gives, or NaN if it fails, as it may on rows that lack a class or a label."""
    try:
        return read()
    except Exception:
        return np.full(shape, np.nan)


def fold_fit(problem: Problem, recipe: Recipe, whole: WholeFit, train: np.ndarray) -> np.ndarray:
    """Return the coefficients that a fold's training rows give: the model's own, and then those with no penalty."""
    gaps = np.full_like(whole.coefficients, np.nan)

    def read() -> np.ndarray:
        fit = LinearFit(problem, recipe, train)
        matrix = fit.contrasts(whole.terms)
        textbook = whole.textbook and fit.textbook(matrix)
        return np.stack([fit.coefficients(matrix), textbook.estimates if textbook else gaps])

    with quietly(), fitter_for(problem, recipe).surroundings():
        return np.where(is_seen(whole.terms, problem, train)[:, None], _or_gaps((2, *gaps.shape), read), np.nan)


def _solved(fit: LinearFit, matrix: np.ndarray, trains: list[np.ndarray]) -> dict[int, np.ndarray]:
    """Return, by position, the coefficients of the resamples that the exact solvers can fit many at a time."""
    problem = fit.problem
    if (solver := solver_for(problem, fit.recipe)) is None:
        return {}
    rows = np.vstack([fit.encoded, fit.corners])
    y = np.pad(problem.y, (0, len(fit.corners)))  # the corners are only predicted: their weight is 0
    whole = [place for place, train in enumerate(trains) if np.isin(class_order(problem), problem.y[train]).all()]
    found = {}
    at_once = 1 + _SOLVED_CELLS // max(len(rows), len(fit.corners) ** 2)
    for start in range(0, len(whole), at_once):
        batch = whole[start : start + at_once]
        weights = np.array([np.bincount(trains[each], problem.weights_of(trains[each]), len(rows)) for each in batch])
        outputs, are_solved = solver(preprocessed_designs(rows, len(problem), weights), y)
        for place, at_corners, is_solved in zip(batch, outputs[:, len(problem) :], are_solved):
            if problem.classes:
                logs = np.log(at_corners[:, class_order(problem)])
                is_solved, at_corners = is_solved and logs.min() > -20, logs[:, 1:] - logs[:, :1]
            if is_solved:
                found[place] = matrix @ fit.parameters(at_corners.reshape(len(at_corners), -1))
    return found


def resampled_fits(problem: Problem, recipe: Recipe, whole: WholeFit, rounds: range, seed: int) -> np.ndarray:
    """Return rounds × terms × equations of the coefficients on bootstrap resamples.

    Preprocessing that never sees the target stays as it was fitted on all rows. Any other is fitted again.
    """
    resamples = bootstrap(within_sites(problem), rounds.stop, seed)
    trains = [resamples.split(index).train for index in rounds]
    fitter = fitter_for(problem, recipe)

    def read(train: np.ndarray) -> np.ndarray:
        if not fit.is_blind:
            again = LinearFit(problem, recipe, train)
            return again.coefficients(again.contrasts(whole.terms))
        predictor = recipe.fitted(problem, clone(fit.predictor), fit.encoded[train], fitter.target(train), train)
        return fit.coefficients(matrix, predictor)

    with quietly(), fitter.surroundings():
        fit = LinearFit(problem, recipe, np.arange(len(problem)))
        matrix = fit.contrasts(whole.terms)
        solved = _solved(fit, matrix, trains) if fit.is_blind else {}
        found = [
            solved[place] if place in solved else _or_gaps(whole.coefficients.shape, partial(read, train))
            for place, train in enumerate(trains)
        ]
    return np.where(np.array([is_seen(whole.terms, problem, train) for train in trains])[..., None], found, np.nan)
