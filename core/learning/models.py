"""This is the catalogue of models. Their parameters keep scikit-learn's names."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge, SGDClassifier, SGDRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from .. import limits
from ..data.spec import CLASSIFICATION, REGRESSION
from . import costs
from . import hyperparameters as common
from .costs import Params, Size
from .hyperparameters import Dimension, Hyperparameter, choice


@dataclass(frozen=True)
class Model:
    """A model is a family of estimators. A `Recipe` is a model with its settings chosen."""

    name: str
    label: str
    explanation: str
    estimators: dict[str, tuple[type, Params]]  # for each task, the class and the defaults that differ from its own
    seconds: Callable[[Size, Params], float]  # one fit and its predictions, roughly, on one core
    hyperparameters: tuple[Hyperparameter, ...] = ()  # the first two are searched by default
    settle: Callable[[Params], Params] = field(default=lambda params: {})  # settings that the chosen ones call for
    scales_target: bool = False  # its step sizes or margins assume a target of unit variance
    most_rows: int = limits.ROWS
    predicts_likeliest: bool = False  # its `predict` is known to be the argmax of its probabilities, which saves a pass

    def tunable(self, task: str) -> dict[str, Hyperparameter]:
        """Return the hyperparameters that apply to a task, by name and in the catalogue's order."""
        return {entry.name: entry for entry in self.hyperparameters if task in entry.tasks}


def _both(classifier: type, regressor: type, **defaults: Any) -> dict[str, tuple[type, Params]]:
    return {CLASSIFICATION: (classifier, defaults), REGRESSION: (regressor, defaults)}


def _logistic_solver(params: Params) -> Params:
    """Choose SAGA when there is an L1 share. No other solver handles one, and it needs a looser tolerance."""
    return {"solver": "saga", "tol": 1e-5} if params.get("l1_ratio") else {}


BASELINE = "baseline"

_CLASSIFIER_ONLY = (CLASSIFICATION,)
_REGRESSOR_ONLY = (REGRESSION,)
_CONVERGED: Params = {"C": 1.0, "solver": "newton-cg", "tol": 1e-8, "max_iter": 1000}

MODELS = {
    model.name: model
    for model in (
        Model(
            "logistic",
            "Logistic regression",
            "A weighted sum of the features, turned into probabilities.",
            {CLASSIFICATION: (LogisticRegression, _CONVERGED)},
            costs.logistic,
            (
                common.inverse_penalty(1e-3, 1e3),
                Hyperparameter(
                    "Penalty (L1 share)",
                    "0 shrinks all weights (L2); 1 sets some to exactly zero (L1).",
                    Dimension("l1_ratio", "linear", 0, 1),
                    most=1,
                ),
            ),
            settle=_logistic_solver,
        ),
        Model(
            "ridge",
            "Ridge regression",
            "Least squares, with the weights shrunk towards zero.",
            {REGRESSION: (Ridge, {})},
            costs.ridge,
            (common.penalty_strength(1e-3, 1e4),),
        ),
        Model(
            "linear",
            "Linear regression",
            "Plain least squares.",
            {REGRESSION: (LinearRegression, {})},
            costs.least_squares,
        ),
        Model(
            "lasso",
            "Lasso",
            "Least squares with a penalty that sets some weights to exactly zero.",
            {REGRESSION: (Lasso, {})},
            costs.lasso,
            (common.penalty_strength(1e-4, 1e3),),
        ),
        Model(
            "polynomial",
            "Polynomial",
            "Ridge or logistic regression on powers and products of the features.",
            {REGRESSION: (Ridge, {"degree": 2}), CLASSIFICATION: (LogisticRegression, {"degree": 2, **_CONVERGED})},
            costs.polynomial,
            (
                Hyperparameter(
                    "Polynomial degree",
                    "The highest power; 1 is a straight line.",
                    Dimension("degree", "integer", 1, 3),
                    flexibility=1,
                    least=1,
                    most=20,
                ),
                common.penalty_strength(1e-3, 1e4, _REGRESSOR_ONLY),
                common.inverse_penalty(1e-3, 1e2, _CLASSIFIER_ONLY),
            ),
            settle=_logistic_solver,
        ),
        # The default schedule ignores eta0, so the rate decays by a power instead.
        Model(
            "sgd",
            "Linear model by SGD",
            "A linear model fitted one row at a time by stochastic gradient descent.",
            {
                CLASSIFICATION: (
                    SGDClassifier,
                    {"loss": "log_loss", "learning_rate": "invscaling", "eta0": 0.1, "power_t": 0.25},
                ),
                REGRESSION: (SGDRegressor, {}),
            },
            costs.sgd,
            (
                common.learning_rate("eta0", 1e-4, 1),
                common.penalty_strength(1e-6, 1),
                Hyperparameter(
                    "Learning-rate decay",
                    "The rate at step t is the first rate divided by t to this power.",
                    Dimension("power_t", "linear", 0, 1),
                    most=10,
                ),
                Hyperparameter(
                    "Penalty",
                    "L2 shrinks all weights, L1 zeroes some, elastic net mixes the two.",
                    choice("penalty", "l2", "l1", "elasticnet"),
                ),
                common.loss(_CLASSIFIER_ONLY, "log_loss", "hinge", "modified_huber"),
                common.loss(_REGRESSOR_ONLY, "squared_error", "huber", "epsilon_insensitive"),
            ),
            scales_target=True,
        ),
        Model(
            "knn",
            "Nearest neighbours",
            "The vote, or mean, of the most similar training rows.",
            _both(KNeighborsClassifier, KNeighborsRegressor),
            costs.neighbours,
            (
                Hyperparameter(
                    "Neighbours",
                    "How many rows vote; more give a smoother fit.",
                    Dimension("n_neighbors", "log-integer", 1, 50),
                    flexibility=-1,
                    least=1,
                    most=10_000,
                ),
                Hyperparameter(
                    "Vote weights",
                    "Equal votes, or more weight for closer rows.",
                    choice("weights", "uniform", "distance"),
                ),
            ),
            predicts_likeliest=True,
        ),
        Model(
            "naive-bayes",
            "Naive Bayes",
            "Treats features as independent and normal within each class.",
            {CLASSIFICATION: (GaussianNB, {})},
            costs.naive_bayes,
            (
                Hyperparameter(
                    "Variance smoothing",
                    "Widens every feature's bell curve.",
                    Dimension("var_smoothing", "log", 1e-10, 10),
                    flexibility=-1,
                ),
            ),
        ),
        Model(
            "tree",
            "Decision tree",
            "A series of yes-or-no questions about one feature each.",
            _both(DecisionTreeClassifier, DecisionTreeRegressor),
            costs.tree,
            (common.depth(20), common.LEAF_SIZE),
            predicts_likeliest=True,
        ),
        Model(
            "forest",
            "Random forest",
            "The average of many trees, each grown on a resample.",
            {
                CLASSIFICATION: (RandomForestClassifier, {"n_estimators": 100, "max_features": "sqrt"}),
                REGRESSION: (RandomForestRegressor, {"n_estimators": 100, "max_features": 1.0}),
            },
            costs.forest,
            (
                common.depth(20),
                common.tree_count(
                    "n_estimators", "Forest size", "How many trees are averaged; more are steadier and slower."
                ),
                Hyperparameter(
                    "Bagging",
                    "On: each tree sees a bootstrap resample. Off: all rows.",
                    choice("bootstrap", True, False),
                ),
                Hyperparameter(
                    "Feature share",
                    "The share of features that each question may choose from.",
                    Dimension("max_features", "linear", 0.1, 1),
                    least=0.001,
                    most=1,
                ),
                common.LEAF_SIZE,
            ),
            predicts_likeliest=True,
        ),
        # Early stopping would split off rows of its own, and put copies or groups on both sides.
        Model(
            "boosting",
            "Gradient boosting",
            "Small trees added one by one, each correcting those before it.",
            _both(HistGradientBoostingClassifier, HistGradientBoostingRegressor, early_stopping=False, max_iter=100),
            costs.boosting,
            (
                common.learning_rate("learning_rate", 0.01, 1),
                common.depth(10),
                common.tree_count("max_iter", "Boosting rounds", "How many trees are added."),
                common.LEAF_SIZE,
                common.loss(_REGRESSOR_ONLY, "squared_error", "absolute_error"),
            ),
            predicts_likeliest=True,
        ),
        Model(
            "svm",
            "Support vector machine",
            "The widest margin around a curved boundary.",
            _both(SVC, SVR),
            costs.svm,
            (
                common.inverse_penalty(1e-2, 1e3),
                Hyperparameter(
                    "Kernel gamma",
                    "Larger values shorten each row's reach, so the boundary bends more.",
                    Dimension("gamma", "log", 1e-4, 10),
                    flexibility=1,
                ),
            ),
            scales_target=True,
            most_rows=limits.SVM_ROWS,
        ),
        Model(
            "mlp",
            "Neural network",
            "One hidden layer, trained in mini-batches by Adam.",
            _both(MLPClassifier, MLPRegressor, max_iter=200),
            costs.network,
            (
                common.learning_rate("learning_rate_init", 1e-4, 0.1),
                common.penalty_strength(1e-6, 10),
                Hyperparameter(
                    "Mini-batch size",
                    "Rows seen before each step; fewer make noisier, more frequent steps.",
                    Dimension("batch_size", "log-integer", 16, 256),
                    least=1,
                    most=100_000,
                ),
                Hyperparameter(
                    "Adam's epsilon",
                    "Added to the divisor of each step; large values damp it.",
                    Dimension("epsilon", "log", 1e-8, 0.1),
                    least=1e-16,
                ),
                Hyperparameter(
                    "Hidden units",
                    "The width of the hidden layer.",
                    Dimension("hidden_layer_sizes", "log-integer", 2, 200),
                    flexibility=1,
                    least=1,
                    most=2000,
                ),
            ),
            scales_target=True,
        ),
        Model(
            BASELINE,
            "Baseline",
            "Ignores the features: always the commonest class, or the mean.",
            _both(DummyClassifier, DummyRegressor),
            costs.baseline,
        ),
    )
}


def models_for(task: str) -> list[str]:
    """Name the models that can do a task. The first is the default."""
    return [name for name, model in MODELS.items() if task in model.estimators]
