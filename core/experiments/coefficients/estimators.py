"""Tell from an estimator whether it is linear, whether it has a penalty, and what its preprocessing may have seen."""

from math import inf
from typing import Any

from sklearn import linear_model, svm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import TargetEncoder

from ... import logistic

_SHRINKING = (linear_model.Ridge, linear_model.ElasticNet)  # the lasso is an elastic net
_ROBUST = (linear_model.TheilSenRegressor, linear_model.RANSACRegressor)
_BLIND = tuple(f"sklearn.{name}." for name in ("compose", "decomposition", "impute", "preprocessing"))


def _is_search(estimator: Any) -> bool:
    return hasattr(estimator, "refit") and hasattr(estimator, "estimator")


def halves(estimator: Any) -> tuple[list[Any], Any]:
    """Return the steps that transform the features, and the predictor behind them. A search stands for its winner."""
    if _is_search(estimator):
        return halves(getattr(estimator, "best_estimator_", estimator.estimator))
    if not isinstance(estimator, Pipeline):
        return [], estimator
    inner, predictor = halves(estimator[-1])
    return [*(step for _, step in estimator.steps[:-1] if hasattr(step, "transform")), *inner], predictor


def _learner(estimator: Any) -> Any:
    """Return the predictor, without any wrapper that scales its target."""
    predictor = halves(estimator)[1]
    return getattr(predictor, "regressor", predictor)


def is_linear(estimator: Any) -> bool:
    """Say whether an estimator ends in one of scikit-learn's linear models."""
    learner = _learner(estimator)
    if isinstance(learner, svm.SVC | svm.SVR):
        return bool(learner.kernel == "linear")
    is_of_the_module = any(kind.__module__.startswith("sklearn.linear_model.") for kind in type(learner).__mro__)
    return is_of_the_module or isinstance(learner, svm.LinearSVC | svm.LinearSVR | LinearDiscriminantAnalysis)


def is_penalised(estimator: Any) -> bool:
    """Say whether a linear estimator pulls its weights towards zero."""
    learner = _learner(estimator)
    if getattr(learner, "penalty", "") is None:
        return False
    if isinstance(learner, linear_model.LogisticRegression) and not hasattr(learner, "cv"):
        return bool(logistic.strengths({"": learner}).get("C", getattr(learner, "C", None)) != inf)
    if isinstance(learner, LinearDiscriminantAnalysis):
        return bool(learner.shrinkage)
    return not isinstance(learner, (linear_model.LinearRegression, *_ROBUST)) and getattr(learner, "alpha", 1) != 0


def weighs_classes(estimator: Any) -> bool:
    """Say whether a linear estimator counts some classes' rows for more than others."""
    return getattr(_learner(estimator), "class_weight", None) is not None


def is_textbook(estimator: Any) -> bool:
    """Say whether a linear estimator seeks plain least squares, or the plain maximum of a logistic likelihood."""
    learner = _learner(estimator)
    is_of_the_kind = isinstance(learner, (linear_model.LinearRegression, linear_model.LogisticRegression, *_SHRINKING))
    is_held = getattr(learner, "positive", False) or not getattr(learner, "fit_intercept", True)
    return is_of_the_kind and not (is_held or is_penalised(estimator) or weighs_classes(estimator))


def is_blind(estimator: Any) -> bool:
    """Say whether the preprocessing is known never to look at the target, as Wald's intervals assume."""
    parts = [estimator, *estimator.get_params().values()]
    steps = [part for part in parts if hasattr(part, "transform") and part is not _learner(estimator)]
    return not any(_is_search(part) or hasattr(part, "fit_resample") for part in parts) and all(
        isinstance(step, Pipeline) or (type(step).__module__.startswith(_BLIND) and not isinstance(step, TargetEncoder))
        for step in steps
    )
