"""The same work done by Foldwise's public functions and by the usual scikit-learn or mlxtend code."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import psutil
from mlxtend.evaluate import bootstrap_point632_score
from sklearn.base import is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from core import evaluate, tune

CORES = 2
THREE_METHODS = ("kfold", "loocv", "bootstrap-oob")
ESTIMATORS = {
    "logistic": LogisticRegression(max_iter=1000),
    "ridge": Ridge(),
    "tree": DecisionTreeClassifier(random_state=0),
    "knn": KNeighborsClassifier(),
    "naive-bayes": GaussianNB(),
    "forest": RandomForestClassifier(random_state=0),
    "boosting": HistGradientBoostingClassifier(early_stopping=False, random_state=0),
}
_REGRESSORS = {"boosting": HistGradientBoostingRegressor(early_stopping=False, random_state=0)}
# The timed peer keeps scikit-learn's loose, quick tolerance. Scores are compared with a fit that has converged.
_CONVERGED = LogisticRegression(solver="newton-cholesky", tol=1e-10)
_CHECKED_EVERY = 5
_REPEATS, _REPEAT_SECONDS = 5, 3.0


@dataclass(frozen=True)
class Timing:
    seconds: float
    processor_seconds: float  # of this process and all workers


@dataclass(frozen=True)
class Race:
    ours: Timing
    peer: Timing
    difference: float  # the largest between two scores that should be equal
    allowed: float = 1e-9


def _processor_seconds() -> float:
    total = time.process_time()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:2])
    return total


def timed(work: Callable[[], Any]) -> tuple[Timing, Any]:
    """The median of up to five runs; slow work runs once."""
    timings: list[Timing] = []
    while len(timings) < _REPEATS and sum(timing.seconds for timing in timings) < _REPEAT_SECONDS:
        used, started = _processor_seconds(), time.perf_counter()
        result = work()
        timings.append(Timing(time.perf_counter() - started, _processor_seconds() - used))
    return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2], result


def _pipeline(features: pd.DataFrame, estimator: Any) -> Pipeline:
    numeric = list(features.select_dtypes("number"))
    labels = OneHotEncoder(handle_unknown="ignore", max_categories=30, sparse_output=False)
    steps = [
        ("numbers", make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numeric),
        ("labels", labels, [name for name in features if name not in numeric]),
    ]
    return Pipeline([("prepare", ColumnTransformer(steps)), ("model", estimator)])


def _peer_scores(frame: pd.DataFrame, estimator: Any, splits: Sequence[Any]) -> np.ndarray:
    features = frame.drop(columns="y")
    scoring = "neg_mean_squared_error" if is_regressor(estimator) else "accuracy"
    result = cross_validate(_pipeline(features, estimator), features, frame.y, cv=splits, scoring=scoring, n_jobs=CORES)
    return np.abs(result["test_score"])


def _evaluated(frame: pd.DataFrame, model: str, methods: Sequence[str], **options: Any) -> tuple[Timing, Any, Any]:
    """The time, the scores and the splits."""
    is_regression = model == "ridge" or options.get("task") == "regression"
    options |= {"metric": "mse" if is_regression else "accuracy", "features": list(frame.columns.drop("y"))}

    def work() -> Any:
        assessment = evaluate(frame, "y", model, methods=methods, **options)
        assessment.to_dict()  # estimates and intervals are computed when first read
        return assessment

    timing, assessment = timed(work)
    splits = [split for estimate in assessment.estimates for split in estimate.plans[0]]
    return timing, np.concatenate([estimate.scores for estimate in assessment.estimates]), splits


def _difference(ours: np.ndarray, theirs: np.ndarray) -> float:
    return float(np.max(np.abs(ours - theirs) / np.maximum(np.abs(theirs), 1)))


def _from_converged(frame: pd.DataFrame, scores: np.ndarray, splits: Sequence[Any]) -> float:
    return _difference(scores[::_CHECKED_EVERY], _peer_scores(frame, _CONVERGED, splits[::_CHECKED_EVERY]))


def warm_up(frame: pd.DataFrame) -> None:
    """Start both sides' workers and load Foldwise's kernels, or keep them from going idle."""
    _peer_scores(frame, ESTIMATORS["forest"], [(frame.index[:100], frame.index[100:])] * 2 * CORES)
    for model in ("forest", "boosting"):
        evaluate(frame, "y", model, methods="bootstrap-oob")


def against_cross_validate(
    frame: pd.DataFrame, model: str, methods: Sequence[str] = THREE_METHODS, **options: Any
) -> Race:
    ours, scores, splits = _evaluated(frame, model, methods, **options)
    estimator = (_REGRESSORS if options.get("task") == "regression" else ESTIMATORS)[model]
    peer, peer_scores = timed(lambda: _peer_scores(frame, estimator, splits))
    difference = _from_converged(frame, scores, splits) if model == "logistic" else _difference(scores, peer_scores)
    return Race(ours, peer, difference)


def against_mlxtend(frame: pd.DataFrame) -> Race:
    """mlxtend draws resamples of its own, so only the means can agree, to within four standard errors."""
    ours, scores, _ = _evaluated(frame, "logistic", ["bootstrap-oob"])
    features = frame.drop(columns="y")
    pipeline = _pipeline(features, ESTIMATORS["logistic"])
    for index, (name, step, columns) in enumerate(pipeline["prepare"].transformers):  # it takes arrays only
        pipeline["prepare"].transformers[index] = name, step, features.columns.get_indexer(columns)
    peer, peer_scores = timed(
        lambda: bootstrap_point632_score(pipeline, features.to_numpy(), frame.y.to_numpy(), 200, "oob", random_seed=0)
    )
    error = np.sqrt((scores.var() + peer_scores.var()) / len(scores))
    return Race(ours, peer, abs(scores.mean() - peer_scores.mean()), 4 * error)


def against_randomized_search(
    frame: pd.DataFrame, model: str, space: dict[str, None] | None = None, trials: int = 60
) -> Race:
    """The peer gets the same rows, folds and candidates, and is spared its refit."""

    def work() -> Any:
        tuning = tune(frame, "y", model, "random", trials, space=space)
        tuning.to_dict()
        return tuning.search

    ours, search = timed(work)
    rows = frame.iloc[search.rows.rows]
    features, folds = rows.drop(columns="y"), list(search.plan)
    grid = [{f"model__{name}": [value] for name, value in trial.params.items()} for trial in search.trials]
    usual, exact = ESTIMATORS[model], _CONVERGED if model == "logistic" else ESTIMATORS[model]
    if "model__l1_ratio" in grid[0]:
        usual, exact = (
            LogisticRegression(solver="saga", tol=tol, max_iter=most, random_state=0)
            for tol, most in ((1e-4, 1000), (1e-6, 2000))
        )
    shared = {"cv": folds, "n_jobs": CORES, "refit": False}
    peer, _ = timed(
        lambda: RandomizedSearchCV(_pipeline(features, usual), grid, n_iter=len(grid), **shared).fit(features, rows.y)
    )
    checked = GridSearchCV(_pipeline(features, exact), grid[::_CHECKED_EVERY], **shared).fit(features, rows.y)
    scores = np.array([trial.score for trial in search.trials[::_CHECKED_EVERY]])
    return Race(ours, peer, _difference(scores, checked.cv_results_["mean_test_score"]))
