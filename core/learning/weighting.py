"""Find the argument of `fit` that takes the rows' weights to the part of an estimator that learns."""

import inspect
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

SAMPLE_WEIGHT = "sample_weight"


def _passes_arguments_on(estimator: Any) -> bool:
    return any(each.kind is each.VAR_KEYWORD for each in inspect.signature(estimator.fit).parameters.values())


def _wrapped(estimator: Any) -> list[Any]:
    """Return the predictors to which a search, a vote or another wrapper hands the arguments of its `fit`."""
    named = getattr(estimator, "estimators", None) or ()
    inner = [getattr(estimator, "estimator", None), getattr(estimator, "regressor", None), *dict(named).values()]
    return [each for each in inner if hasattr(each, "fit")]


def weight_argument(estimator: Any) -> str | None:
    """Return the argument's name, such as `model__sample_weight`, or None if the estimator cannot take weights.

    In a pipeline only the last step gets them.
    """
    if isinstance(estimator, Pipeline):
        if any(hasattr(step, "fit_resample") for _, step in estimator.steps):
            return None  # a sampler changes the rows, but not their weights
        name, last = estimator.steps[-1]
        inner = weight_argument(last)
        return inner and f"{name}__{inner}"
    inner_names = {weight_argument(each) for each in _wrapped(estimator)}
    if isinstance(estimator, CalibratedClassifierCV) and inner_names - {SAMPLE_WEIGHT}:
        return None  # it would weight only the calibration
    if has_fit_parameter(estimator, SAMPLE_WEIGHT):
        return SAMPLE_WEIGHT
    if len(inner_names) == 1 and _passes_arguments_on(estimator):
        return inner_names.pop()
    return None
