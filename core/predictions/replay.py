"""Call a scikit-learn scorer on stored predictions, through a stand-in estimator that replays them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import cloudpickle
import numpy as np
from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

from .outcomes import Outcomes

_TINY = np.finfo(float).tiny


class Peeks(Exception):
    """A scorer asked for something other than predictions. The message names it."""


class ScorerCannotTravel(Exception):
    """A worker could not be given the scorer, so the caller's own process has to do the task."""


class _NoFeatures:
    """This stands for X, which is not kept. A scorer may only count its rows and hand it to the estimator."""

    def __init__(self, rows: int) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return self._rows

    def __getattr__(self, name: Any) -> NoReturn:
        raise Peeks("the features")

    __getitem__ = __getattr__


class _StandIn:
    """This answers as the fitted estimator did, in the user's own labels, and notes what it was asked for."""

    def __init__(self, outcomes: Outcomes, labels: np.ndarray, asked: set[str]) -> None:
        self._outcomes = outcomes
        self._labels = labels
        self._order = np.argsort(labels)  # scikit-learn sorts its classes
        self._asked = asked
        self.classes_ = labels[self._order]

    def __sklearn_tags__(self) -> Tags:
        if self._outcomes.classes:
            return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())
        return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags())

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise Peeks(f"the estimator's {name}")

    def _note(self, method: str, features: Any) -> None:
        if not isinstance(features, _NoFeatures):
            raise Peeks("predictions for other rows")
        if method != "predict" and not self._outcomes.classes:
            raise ValueError(f"It calls {method}, and the target is predicted as an amount.")
        self._asked.add(method)

    def predict(self, features: Any) -> np.ndarray:
        self._note("predict", features)
        predicted = self._outcomes.predicted
        return self._labels[predicted] if self._outcomes.classes else predicted.copy()

    def predict_proba(self, features: Any) -> np.ndarray:
        self._note("predict_proba", features)
        return self._outcomes.class_scores[:, self._order]

    def decision_function(self, features: Any) -> np.ndarray:
        self._note("decision_function", features)
        if self._outcomes.margins is not None:
            return self._outcomes.ranking(self._order[1]).copy()
        scores = self._outcomes.class_scores[:, self._order]
        if scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1):  # probabilities, whose log-odds rank alike
            scores = np.log(np.maximum(scores, _TINY))
            scores -= scores[:, :1] if self._outcomes.classes == 2 else 0
        return scores[:, 1] if self._outcomes.classes == 2 else scores


@dataclass(frozen=True, eq=False)
class Replay:
    """A replay scores stored predictions by a scorer, which is called as `scorer(estimator, X, y)`."""

    scorer: Callable[..., Any]
    labels: np.ndarray  # each class as the scorer knows it; empty for amounts

    def __reduce__(self) -> tuple[Callable[..., "Replay"], tuple[bytes, np.ndarray]]:
        """Pack the scorer by itself, so that one which a worker cannot load is told from any other fault."""
        try:
            return _unpacked, (cloudpickle.dumps(self.scorer), self.labels)
        except Exception:  # it may hold a lock, or an open file
            return _unpacked, (b"", self.labels)

    def strictly(self, outcomes: Outcomes, asked: set[str]) -> float:
        """Return the score, or raise what the scorer raises. The methods that it calls are added to `asked`."""
        y = self.labels[outcomes.y] if outcomes.classes else outcomes.y.copy()
        weights = {} if outcomes.weights is None else {"sample_weight": outcomes.weights.copy()}
        return float(self.scorer(_StandIn(outcomes, self.labels, asked), _NoFeatures(len(y)), y, **weights))

    def __call__(self, outcomes: Outcomes) -> float:
        """Return the score of one test set. It is NaN if the scorer fails, or gives no finite number."""
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                score = self.strictly(outcomes, set())
        except Exception:
            return np.nan
        return score if np.isfinite(score) else np.nan


def _unpacked(packed: bytes, labels: np.ndarray) -> Replay:
    try:
        return Replay(cloudpickle.loads(packed), labels)
    except Exception as error:
        raise ScorerCannotTravel from error
