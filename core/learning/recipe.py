"""A recipe is a model with its settings, which is all that one fit needs to know."""

import hashlib
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from math import comb
from numbers import Real
from typing import Any, ClassVar

import cloudpickle
import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from .. import limits, logistic
from ..data.problem import Problem
from ..data.spec import CLASSIFICATION, REGRESSION
from ..notices import InputError, described, look_up, quoted
from ..predictions.metrics import LABELS, PROBABILITIES, RANKING
from .by_class import keyed_for_fit
from .costs import Params, Size
from .hyperparameters import Hyperparameter, as_value, unlisted
from .models import MODELS, Model, models_for
from .preprocessing import encoded_width, preprocessor
from .weighting import weight_argument

_LEAKS = "It splits off rows of its own, which can put copies of a row, or a group, on both sides."
_REFUSED = {
    "early_stopping": _LEAKS,
    "probability": _LEAKS,
    "verbose": "It would write into the results.",
}


@cache
def _defaults_of(estimator: type) -> Params:
    defaults = dict(estimator().get_params())
    if estimator is LogisticRegression:
        return {name: value for name, value in defaults.items() if name not in logistic.DROPPED} | logistic.SPELLINGS
    return defaults


def arguments_for(estimator: type, settings: Params) -> Params:
    """Return the settings under the names that the installed scikit-learn takes."""
    return logistic.arguments(settings) if estimator is LogisticRegression else settings


@dataclass(frozen=True)
class Recipe:
    """A recipe is a model of the catalogue with its parameters.

    The scikit-learn pipeline that it builds defines what is right.
    """

    name: str
    params: Params = field(default_factory=dict)
    seed: int = 0

    # An own recipe answers these differently. Code asks for the trait that it needs, not for the kind of recipe.
    cost_is_known: ClassVar[bool] = True  # whether `seconds` can be trusted
    limits_are_known: ClassVar[bool] = True  # whether its hyperparameters' limits, and which are whole, can be trusted
    takes_raw_target: ClassVar[bool] = False  # whether it learns the user's own labels, and not the classes' numbers
    preprocessing_is_optional: ClassVar[bool] = False  # whether the user chooses if Foldwise's goes in front
    is_named_by_user: ClassVar[bool] = False  # whether its name is a user's text, which must keep its spelling

    @property
    def takes_raw_columns(self) -> bool:
        """Say whether the model gets the user's columns as they are, without Foldwise's preprocessing."""
        return False

    @property
    def can_be_fitted(self) -> bool:
        """Say whether the estimator is at hand. A workspace file keeps an own model's predictions only."""
        return True

    @property
    def inner_splitters(self) -> tuple[str, ...]:
        """Name the parts of the model that split the rows again inside each fit, heedless of any groups."""
        return ()

    @property
    def inner_group_splitters(self) -> tuple[str, ...]:
        """Name the parts of the model that split the rows again by their groups."""
        return ()

    @property
    def has_frozen_part(self) -> bool:
        """Say whether part of the model is never refitted."""
        return False

    def remedy_for(self, error: str) -> str:
        """Say what to try when this model's fits fail with this error, or nothing if the usual advice will do."""
        return ""

    @property
    def model(self) -> Model:
        """Return the model's entry in the catalogue. An unknown name is refused here."""
        return look_up(MODELS, self.name, "model")

    @cached_property
    def key(self) -> str:
        """Return a key that is equal only for recipes that fit alike.

        A repr would not do: it rounds arrays and cuts them short.
        """
        return hashlib.sha256(cloudpickle.dumps((self.name, sorted(self.params.items()), self.seed))).hexdigest()

    @property
    def plain_params(self) -> Params:
        """Return the parameters as values that a file can hold."""
        return {name: as_value(value) for name, value in self.params.items()}

    @property
    def is_balanced(self) -> bool:
        """Say whether the model gives every class the same total weight."""
        return str(self.params.get("class_weight")) == "balanced"

    @property
    def can_be_balanced(self) -> bool:
        """Say whether the model's entry lists a classifier that takes class weights. An own model's lists none."""
        estimator, _ = self.model.estimators.get(CLASSIFICATION, (None, None))
        return estimator is not None and "class_weight" in _defaults_of(estimator)

    def balanced(self) -> "Recipe":
        """Return the recipe with balanced class weights or, if it cannot be balanced, as it is."""
        return replace(self, params={**self.params, "class_weight": "balanced"}) if self.can_be_balanced else self

    def describe(self) -> str:
        """Name the model with the parameters that were set."""
        settings = ", ".join(f"{name}={show(value)}" for name, value in self.params.items())
        return f"{self.model.label} ({settings})" if settings else self.model.label

    def in_markdown(self, text: str) -> str:
        """Return a text that names this model as Markdown. What a user has named must stay text."""
        return quoted(text) if self.is_named_by_user else text

    def describe_estimator(self, task: str) -> str:
        """Describe the scikit-learn class and its arguments in words."""
        estimator, _ = self.model.estimators[task]
        text = estimator.__name__
        if arguments := arguments_for(estimator, self.settings(task)):
            text += " with " + ", ".join(f"{name}={show(value)}" for name, value in arguments.items())
        if estimator is LogisticRegression:
            text += f", {logistic.describe_penalty(self.settings(task))}"
        if self.model.scales_target and task == REGRESSION:
            text += ", on a standardised target"
        return text

    def credit_estimator(self, task: str) -> str:
        """Describe the estimator as a paper would, with the library that it comes from if that is known."""
        return f"scikit-learn's {self.describe_estimator(task)}"

    def describe_decision(self, task: str) -> str:
        """Say how a classifier picks a class when no threshold was chosen for it."""
        output = "probability" if self.gives(task) == PROBABILITIES else "margin"
        return f"the class with the highest {output}; no threshold was tuned"

    def label_of(self, entry: Hyperparameter) -> str:
        """Return a label that tells this hyperparameter from the model's others."""
        return entry.label

    def settings(self, task: str) -> Params:
        """Return every argument that differs from scikit-learn's default, and `degree` if features are expanded."""
        estimator, defaults = self.model.estimators[task]
        params = logistic.in_our_words(self.params) if estimator is LogisticRegression else self.params
        settings = {**defaults, **self.model.settle(params), **params}
        settings.pop("n_jobs", None)  # the fits themselves run in parallel
        if "random_state" in _defaults_of(estimator) and settings.get("random_state") is None:
            settings["random_state"] = self.seed
        return settings

    def value_of(self, name: str, task: str) -> Any:
        """Return the value that a fit will use for a parameter, whether it was chosen or is a default."""
        return {**_defaults_of(self.model.estimators[task][0]), **self.settings(task)}[name]

    def hyperparameter(self, name: str, task: str) -> Hyperparameter:
        """Return the entry of a parameter, for a search. Refuse a name that the model does not have."""
        estimator, _ = self.model.estimators[task]
        if estimator is LogisticRegression:
            logistic.refuse_dropped([name])
        others = {other: unlisted(other) for other in _defaults_of(estimator)}
        return look_up(others | self.model.tunable(task), name, f"parameter of {self.name}")

    def degree(self, task: str) -> int:
        """Return the degree of the polynomial expansion, or 0 if there is none."""
        return int(self.settings(task)["degree"]) if "degree" in self.model.estimators[task][1] else 0

    def final_estimator(self, task: str) -> Any:
        """Return the unfitted model alone, without polynomial expansion or scaling of the target."""
        settings = self.settings(task)
        if self.degree(task):
            del settings["degree"]
        estimator = self.model.estimators[task][0]
        return estimator(**arguments_for(estimator, settings))

    def estimator(self, task: str) -> Any:
        """Return the unfitted scikit-learn estimator, for features that are already preprocessed."""
        estimator = self.final_estimator(task)
        if degree := self.degree(task):
            return make_pipeline(PolynomialFeatures(degree, include_bias=False), estimator)
        if self.model.scales_target and task == REGRESSION:
            return TransformedTargetRegressor(estimator, transformer=StandardScaler())
        return estimator

    def for_fit(self, problem: Problem, seen_as: Sequence[Any] | None = None) -> "Recipe":
        """Return the recipe with the classes in its parameters named as a fit sees them. See `keyed_for_fit`."""
        return replace(self, params=keyed_for_fit(self.params, problem.classes, seen_as))

    def pipeline(self, problem: Problem, train: np.ndarray | None = None) -> Pipeline:
        """Return the unfitted model with the problem's preprocessing in front.

        It is to be fitted on `train`, or else on all rows.
        """
        estimator = self.for_fit(problem).estimator(problem.task)
        return Pipeline([("prepare", preprocessor(problem, train)), ("model", estimator)])

    def fit_arguments(self, problem: Problem, unfitted: Any, train: np.ndarray) -> dict[str, Any]:
        """Return what the `fit` of this recipe's pipeline, or of its estimator alone, needs beside `X` and `y`.

        Weights are scaled to a mean of 1, so that a penalty is as strong whatever their unit.
        """
        return {} if problem.weights is None else {str(weight_argument(unfitted)): problem.weights_of(train)}

    def fitted(self, problem: Problem, unfitted: Any, features: Any, target: Any, train: np.ndarray) -> Any:
        """Fit this recipe's pipeline on the features and the target of the `train` rows, and return the model."""
        unfitted.fit(features, target, **self.fit_arguments(problem, unfitted, train))
        return unfitted

    def _require_weighting(self, problem: Problem) -> None:
        if problem.weights is not None and weight_argument(self.final_estimator(problem.task)) is None:
            raise InputError(
                f"{self.in_markdown(self.model.label)} cannot take weights of rows: no `sample_weight` reaches its "
                f"fit. Choose another model, or do not weight the rows by {quoted(problem.spec.weight)}."
            )

    def gives(self, task: str) -> int:
        """Return the most that the predictions hold (labels, a ranking or probabilities), which limits the metrics."""
        if task == REGRESSION:
            return LABELS
        return PROBABILITIES if hasattr(self.final_estimator(task), "predict_proba") else RANKING

    def fewest_rows(self, task: str) -> int:
        """Return the fewest rows that one fit needs to learn from."""
        return int(self.value_of("n_neighbors", task)) if self.name == "knn" else 1

    def size(self, problem: Problem, rows: int | None = None) -> Size:
        """Return the size of the data that the estimator will see, when trained on all rows or on `rows` of them."""
        columns = encoded_width(problem)
        if degree := self.degree(problem.task):
            columns = comb(columns + degree, degree) - 1
        outputs = len(problem.classes) if len(problem.classes) > 2 else 1
        return Size(rows or len(problem), columns, outputs)

    def seconds(self, problem: Problem, rows: int | None = None) -> float:
        """Estimate roughly how many seconds one fit takes.

        It uses a formula and not a stopwatch, so that choices made from it are the same everywhere.
        """
        return self.model.seconds(self.size(problem, rows), self.settings(problem.task))

    def check(self, problem: Problem) -> None:
        """Refuse, before any work, what cannot be fitted or would exhaust the machine."""
        model = self.model
        task = problem.task
        if task not in model.estimators:
            raise InputError(
                f"{model.label} cannot do {task}. Change the task, or choose from: {', '.join(models_for(task))}."
            )
        estimator, defaults = model.estimators[task]
        if estimator is LogisticRegression:
            logistic.refuse_dropped(self.params)
        for name, value in self.for_fit(problem).params.items():
            look_up({**_defaults_of(estimator), **defaults}, name, f"parameter of {model.name}")
            if name in _REFUSED and value:
                raise InputError(f"{quoted(name)} cannot be switched on. {_REFUSED[name]} Leave it out.")
            _check_value(self, name, value, task)
        self._require_weighting(problem)
        if self.params and (fewest := self.fewest_rows(task)) >= len(problem):
            raise InputError(
                f"`n_neighbors` of {fewest:,} needs more than the {len(problem):,} rows there are. Choose fewer."
            )
        size = self.size(problem)
        if self.degree(task) and size.columns > limits.POLYNOMIAL_TERMS:
            raise InputError(
                f"Degree {self.degree(task)} makes {size.columns:,} terms; the limit is {limits.POLYNOMIAL_TERMS:,}. "
                "Lower the degree or use fewer features."
            )
        if size.cells > limits.ENCODED_CELLS:
            raise InputError(
                f"The encoded features would fill {size.cells:,} cells; the limit is {limits.ENCODED_CELLS:,}. "
                "Use fewer rows or features."
            )
        if size.rows > model.most_rows:
            raise InputError(
                f"{model.label} is limited to {model.most_rows:,} rows, and there are {size.rows:,}. "
                "Choose another model or fewer rows."
            )
        if self.seconds(problem) > limits.FIT_SECONDS:
            raise InputError(
                f"One fit would take about {self.seconds(problem) / 60:,.0f} minutes; "
                f"the limit is {limits.FIT_SECONDS / 60:.0f}. Choose a quicker model or fewer rows."
            )


def _check_value(recipe: Recipe, name: str, value: Any, task: str) -> None:
    tunable = recipe.model.tunable(task).get(name)
    # These are a count when whole, and a share otherwise, so one pair of limits cannot serve both.
    is_either = name == "max_features" or (name == "min_samples_leaf" and isinstance(value, float))
    bounded = tunable and tunable.usual.scale != "choice" and isinstance(value, Real) and not is_either
    if tunable and bounded and not (tunable.least <= value <= tunable.most or (name == "C" and value == np.inf)):
        raise InputError(
            f"{quoted(name)} must lie between {tunable.least:g} and {tunable.most:g}, not {quoted(value)}."
        )
    if name == "degree":
        limits.require_whole(value, "`degree`", 1, 20)
        return
    estimator = Recipe(recipe.name, {name: value}).final_estimator(task)
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(None, None)  # scikit-learn checks its parameters before it looks at the data
    except Exception as error:
        # Only its complaint about a parameter is of both kinds; any other is about the missing data.
        if isinstance(error, ValueError) and isinstance(error, TypeError):
            why = f"Give {tunable.accepted}." if tunable else quoted(error)
            if isinstance(value, str) and value.startswith("{"):
                why = """Write a mapping as JSON, in quotes that the shell keeps: `'{"yes": 5}'`."""
            raise InputError(f"{quoted(name)} cannot be {described(value)}. {why}") from None


def shared_for(problem: Problem, recipes: Iterable[Recipe]) -> Problem:
    """Return what workers need of a problem. The user's untouched data goes along only if a recipe reads it."""
    is_read = any(recipe.takes_raw_columns or recipe.takes_raw_target for recipe in recipes)
    return problem if is_read else problem.arrays_only


def show(value: Any) -> str:
    """Format a parameter's value for people to read, with floats to four significant digits."""
    return f"{value:.4g}" if isinstance(value, float) else str(value)
