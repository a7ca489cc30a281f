"""Guess the seconds of one fit and its predictions on one core, to within a factor of about three.

Time estimates, the default methods and the size of batches rest on these. Each model has its own formula.
"""

from math import log2
from typing import Any, NamedTuple

Params = dict[str, Any]

_MOST_HESSIAN_CLASSES = 6  # with more, whole Newton steps can overshoot


def _slowing(params: Params) -> float:
    """Guess how many times as long conjugate gradients take as they do with the default settings.

    A weak penalty slows them, and so do a polynomial's terms, which are much alike.
    """
    return float(min(max(params["C"], 1), 1e3) ** 0.2) * (6 if params.get("degree", 1) > 1 else 1)


class Size(NamedTuple):
    """A size is the shape of one fit's training data, as the estimator sees it."""

    rows: int
    columns: int  # after encoding and polynomial expansion
    outputs: int  # classes, if more than two; else 1

    @property
    def cells(self) -> int:
        """Count the cells of the encoded matrix. Most costs grow with them, and so does the memory needed."""
        return self.rows * self.columns

    def suits_hessian(self, params: Params) -> bool:
        """Tell whether an L2 logistic regression is solved soonest by forming its Hessian."""
        most = min(70 * _slowing(params), 200)
        return self.columns * self.outputs <= most and self.outputs <= _MOST_HESSIAN_CLASSES

    @property
    def suits_active_set(self) -> bool:
        """Tell whether an elastic net has so few weights and classes that its exact solver is quicker than SAGA."""
        return self.columns * self.outputs <= (300 if self.outputs == 1 else 200) and self.outputs <= 10


def baseline(size: Size, params: Params) -> float:
    """Guess the seconds of a baseline. Its fit is free, but the features are preprocessed all the same."""
    return 4e-4 + 7e-9 * size.cells


def ridge(size: Size, params: Params) -> float:
    """Guess the seconds to form the Gram matrix, of the rows or of the columns if they are fewer, and to solve it."""
    rank = min(size.rows, size.columns)
    return 4e-5 + 4e-8 * size.rows + size.cells * (2e-9 + 2.5e-11 * rank) + 1.5e-8 * rank**2 + 2e-11 * rank**3


def least_squares(size: Size, params: Params) -> float:
    """Guess the seconds of least squares with no penalty, which also needs the Gram matrix's eigenvectors."""
    rank = min(size.rows, size.columns)
    return ridge(size, params) + 6e-8 * rank**2 + 1e-10 * rank**3


def logistic(size: Size, params: Params) -> float:
    """Guess the seconds of a logistic regression by the solver that will run.

    That is Newton's method with or without a Hessian, or else scikit-learn's, which is SAGA for an L1 share.
    """
    l1_ratio = params.get("l1_ratio") or 0
    by_hessian = 8e-5 + size.rows * size.outputs**1.4 * (2.5e-7 + 6e-10 * size.columns**2)
    if 0 < l1_ratio < 1 and size.suits_active_set:
        return 1.5 * by_hessian
    if params.get("solver") == "saga":  # the wider the table, the more passes it needs
        return 1e-3 + size.cells * size.outputs**0.7 * (4e-7 + 7e-6 * min(size.columns / size.rows, 1))
    if params.get("class_weight"):
        return 5e-3 + 1e-7 * size.cells * size.outputs**0.6
    if size.suits_hessian(params):
        return by_hessian
    by_gradients = 4e-4 + 3e-7 * size.rows * size.outputs + size.cells * (7e-9 + 1e-8 * size.outputs)
    return by_gradients * _slowing(params)


def polynomial(size: Size, params: Params) -> float:
    """Guess the seconds to expand the features and to fit the linear model. Only the classifier has a `C`."""
    linear_fit = logistic if "C" in params else ridge
    return 6e-4 + 1e-8 * size.cells + linear_fit(size, params)


def lasso(size: Size, params: Params) -> float:
    """Guess the seconds of the lasso's coordinate descent, assuming the same number of passes on any table."""
    return 8e-4 + 4e-8 * size.cells


def sgd(size: Size, params: Params) -> float:
    """Guess the seconds of SGD, which fits one model for each output by a number of passes over the rows."""
    return 1e-3 + size.outputs * (7e-4 + 8e-7 * size.rows + 3e-8 * size.cells)


def _searching(size: Size) -> float:
    # Up to 15 columns scikit-learn searches a tree, which is slower than all distances unless there are very few.
    per_pair = 1e-9 * (size.columns / 12) ** 3 if size.columns <= 15 else 2e-10 + 1e-11 * size.columns
    return per_pair * size.rows**2


def neighbours(size: Size, params: Params) -> float:
    """Guess the seconds of nearest neighbours. They go into predicting, and grow with the square of the rows."""
    return 1.4e-3 + 2e-6 * size.rows + 5e-9 * size.cells + _searching(size)


def naive_bayes(size: Size, params: Params) -> float:
    """Guess the seconds of naive Bayes, which needs only means and variances and so is linear in the cells."""
    return 1.2e-3 + 1.5e-8 * size.cells * size.outputs**0.3


def _growing(rows: int, columns: float, params: Params) -> float:
    return 2.4e-8 * rows * columns * (min(log2(rows + 1), params.get("max_depth") or 99) + 2)


def tree(size: Size, params: Params) -> float:
    """Guess the seconds of a tree, which passes over the cells once for each level.

    There are about log₂(rows) levels, unless the depth is limited.
    """
    return 5e-4 + _growing(size.rows, size.columns, params)


def _forest_growing(size: Size, params: Params) -> float:
    share = params["max_features"]
    if share is None:
        columns = float(size.columns)
    elif isinstance(share, float):
        columns = size.columns * share
    else:
        columns = size.columns**0.5
    return 0.7 * _growing(size.rows, columns, params)


def forest(size: Size, params: Params) -> float:
    """Guess the seconds of a forest.

    Each tree sees only a resample's distinct rows, and at each question only some of the columns.
    """
    return 0.002 + params["n_estimators"] * (1e-3 + _forest_growing(size, params))


def compiled_forest(size: Size, params: Params) -> float:
    """Guess the seconds of a forest grown by the kernel of `shortcuts`. No choice of methods may rest on this."""
    return 1e-3 + params["n_estimators"] * (5e-6 + 0.35 * _forest_growing(size, params))


def boosting(size: Size, params: Params) -> float:
    """Guess the seconds of boosting, which bins once and grows a tree of up to about 32 leaves a round and output."""
    leaves = min(size.rows / params.get("min_samples_leaf", 20), 2 ** min(params.get("max_depth") or 5, 5))
    each_tree = 3e-4 + leaves * (4e-5 + 6e-7 * size.columns) + 7e-9 * size.cells
    return 0.002 + 1.2e-4 * size.columns + 1e-7 * size.cells + params["max_iter"] * size.outputs * each_tree


def compiled_boosting(size: Size, params: Params, numeric_columns: int) -> float:
    """Guess the seconds of boosting by the kernel of `shortcuts`. No choice of methods may rest on this.

    Each level of a tree tallies rows, and each leaf looks at every bin. Only numeric columns have many bins.
    """
    leaves = min(size.rows / params.get("min_samples_leaf", 20), 2 ** min(params.get("max_depth") or 5, 5))
    bins = numeric_columns * min(size.rows / 2, 255)
    each_tree = (3e-9 * size.rows + 6e-10 * size.cells) * log2(leaves + 1) + 2e-9 * leaves * bins
    return 1e-3 + 4e-8 * size.cells + params["max_iter"] * size.outputs * each_tree


def svm(size: Size, params: Params) -> float:
    """Guess the seconds of a support vector machine, whose kernel compares every row with every other."""
    return 1.5e-3 + size.rows**2 * (2e-8 + 4e-10 * size.columns)


def network(size: Size, params: Params) -> float:
    """Guess the seconds of a neural network that runs all its epochs.

    Small batches cost more, since each step has an overhead.
    """
    batch = params["batch_size"] if isinstance(params.get("batch_size"), int) else 200
    return params["max_iter"] * (3e-4 + size.rows * (1.2e-6 + 2e-8 * size.columns + 1.5e-4 / batch))


def predictions(model: str, size: Size, params: Params, asked: int) -> float:
    """Guess the seconds that a fitted pipeline takes to preprocess and predict `asked` rows."""
    trees = params.get("n_estimators", 0) + (params.get("max_iter", 0) * size.outputs if model == "boosting" else 0)
    each_row = 1e-6 + 3e-8 * size.columns + 5e-8 * trees
    return 0.02 + asked * each_row + max(more_predictions(model, size, asked), 0)


def more_predictions(model: str, size: Size, asked: float) -> float:
    """Return the seconds that predicting `asked` rows adds to a guess, or saves.

    The formulas allow for predicting a ninth as many rows as are learned from.
    """
    ninths = 9 * asked / size.rows - 1
    if model == "knn":
        return ninths * (5e-7 * size.rows + 0.9 * _searching(size))
    return ninths * 0.15 * (svm(size, {}) - svm(size._replace(rows=0), {})) if model == "svm" else 0.0


def batch_seconds(model: str, size: Size) -> float:
    """Return how long a batch of splits should take: briefly, so that the workers share the work evenly.

    A wide logistic regression spends its time reading the matrix, which one batch's splits do together.
    """
    return 0.4 if model == "logistic" and size.columns > 500 else 0.08
