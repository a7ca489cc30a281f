"""Fit a user's own estimator on one split, as `cross_validate` would."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import validate_data
from typing_extensions import override

from ..data.problem import Problem
from ..data.table import as_label
from ..learning.anatomy import follows_its_probabilities
from ..learning.own import OwnRecipe, takes_pairs
from ..learning.preprocessing import feature_frame, target_encoded, widened
from ..learning.shortcuts.compiled import ENSEMBLES, Ensemble, ensemble_for, fault_of
from ..predictions.metrics import LABELS, PROBABILITIES
from ..resampling.plan import Split
from .fit import Fit, Fitter, from_margins, in_all_classes
from .per_process import PerProcess

_ROUNDING = 1e-6  # how far 32-bit probabilities may stray beyond 0 and 1
_PROBED_ROWS = 200
_KNOWING = 0.2  # of the error of guessing, which no unfitted model gets below by luck
_SAME_CLASS = {"True": "1", "False": "0", "1": "True", "0": "False"}  # XGBoost learns True and answers 1

_random_lock = PerProcess(threading.RLock)


def _spellings(problem: Problem) -> dict[str, int]:
    """Number the classes as the user's own target spells them, perhaps with a space in front."""
    if problem.given is None:
        return {}
    ours = problem.rows < len(problem.given)
    return dict(zip(map(as_label, np.ravel(problem.given.target_of(problem.rows[ours])).tolist()), problem.y[ours]))


def _class_numbers(problem: Problem, labels: Any) -> np.ndarray:
    numbers = {label: number for number, label in enumerate(problem.classes)}
    codes, distinct = pd.factorize(np.ravel(labels), use_na_sentinel=False)
    found = []
    for label in map(as_label, distinct.tolist()):
        known = label if label in numbers else _SAME_CLASS.get(label)
        if known not in numbers:
            numbers |= _spellings(problem)
            known = label
        if known not in numbers:
            raise ValueError(f"It predicted {label!r}, which is not one of the target's classes.")
        found.append(numbers[known])
    return np.array(found)[codes]


def _is_plain_pipeline(estimator: Any) -> bool:
    """Tell whether this is scikit-learn's or imbalanced-learn's pipeline. Others may predict in their own way."""
    return type(estimator) is Pipeline or (
        isinstance(estimator, Pipeline) and type(estimator).__module__ == "imblearn.pipeline"
    )


def _last_step(estimator: Any, features: Any) -> tuple[Any, Any]:
    """Return a pipeline's predictor and its input, so that the rows are transformed once for all that is asked."""
    while _is_plain_pipeline(estimator):
        *transformers, estimator = (step for _, step in estimator.steps)
        for transformer in transformers:
            only_trains = hasattr(transformer, "fit_resample")
            if transformer not in (None, "passthrough") and not only_trains:
                features = transformer.transform(features)
    return estimator, features


def _require_shape(output: np.ndarray, shape: tuple[int, ...], method: str) -> np.ndarray:
    if output.shape != shape:
        raise ValueError(f"Its {method} gave an array of shape {output.shape}, where {shape} was expected.")
    return output


def _probabilities(estimator: Any, features: Any, shape: tuple[int, int]) -> np.ndarray:
    chances = _require_shape(np.asarray(estimator.predict_proba(features), dtype=float), shape, "predict_proba")
    is_valid = (chances >= -_ROUNDING) & (chances <= 1 + _ROUNDING)
    if not is_valid.all():
        raise ValueError("Its predict_proba gave values that are not probabilities from 0 to 1.")
    return chances.clip(0, 1)


def _classify(problem: Problem, estimator: Any, features: Any, rows: int, known: np.ndarray, gives: int) -> Fit:
    def predict() -> np.ndarray:
        return _require_shape(_class_numbers(problem, estimator.predict(features)), (rows,), "predict")

    def decide() -> np.ndarray:
        shape = (rows,) if len(known) == 2 else (rows, len(known))
        return _require_shape(
            np.asarray(estimator.decision_function(features), dtype=float), shape, "decision_function"
        )

    if gives == LABELS:
        predicted = predict()
        return Fit(predicted, np.eye(len(problem.classes))[predicted])
    if gives != PROBABILITIES:
        return Fit(predict(), from_margins(problem, decide(), known))
    chances = _probabilities(estimator, features, (rows, len(known)))
    scores = in_all_classes(problem, chances, known)
    if follows_its_probabilities(estimator):
        return Fit(known[chances.argmax(axis=1)], scores)
    margins = None
    # scikit-learn ranks by margins where there are any: probabilities round to 0 or 1, and then tie.
    if len(problem.classes) == len(known) == 2 and hasattr(estimator, "decision_function"):
        margins = decide() if known[1] == 1 else -decide()
    return Fit(predict(), scores, margins=margins)


def _to_rows(pairs: Any, rows: np.ndarray) -> Any:
    return pairs.iloc[:, rows] if isinstance(pairs, pd.DataFrame) else pairs[:, rows]


def _last_class(estimator: Any) -> type:
    """Return the class of the last step, if the steps before it can be fitted apart, or else the estimator's own."""
    return type(estimator[-1] if type(estimator) is Pipeline and estimator.memory is None else estimator)


def _fit_up_to_the_last_step(unfitted: Any, learned: Any, target: Any) -> Ensemble | None:
    """Fit the steps before a forest or boosting, and prepare that for its kernel. If that cannot be, fit it too."""
    last = unfitted
    if type(unfitted) is Pipeline:
        last = unfitted[-1]
        learned = unfitted[:-1].fit_transform(learned, target) if len(unfitted) > 1 else learned
    if not (ensemble := ensemble_for(last, learned, target)):
        last.fit(learned, target)
        return None
    validate_data(last, learned, skip_check_array=True)  # it refuses some names of columns
    return ensemble


def _predict_grown(problem: Problem, ensemble: Ensemble, fitted: Any, features: Any) -> Fit | None:
    last, features = _last_step(fitted, features)
    validate_data(last, features, reset=False, skip_check_array=True)
    if not ensemble.takes(features):
        return None
    outputs = next(ensemble.predictions(features))
    if ensemble.classes is None:
        return Fit(outputs, None)
    known = _class_numbers(problem, ensemble.classes)
    return Fit(known[outputs.argmax(axis=1)], in_all_classes(problem, outputs, known))


class OwnFitter(Fitter):
    """This fitter gives an estimator the user's own data, and lets its own `predict` decide the class."""

    def __init__(self, problem: Problem, recipe: OwnRecipe) -> None:
        recipe.check(problem)  # an estimator that did not reach this worker is no failure of a fit
        assert recipe.template is not None
        self.problem = problem
        self.recipe = recipe
        self._template = recipe.template
        self._prepared = feature_frame(problem) if recipe.preprocess or problem.given is None else None
        self._encodes_by_target = recipe.preprocess and bool(target_encoded(problem))
        self._last_class: type = object  # known once a pipeline has been built

    @override
    def fit(self, split: Split, with_train: bool, shortcut: bool = True) -> Fit:
        problem = self.problem
        asked = np.concatenate(split) if with_train else split.test
        if self._template.holds_data:
            self._refuse_if_it_knows()
        with self.surroundings():
            fitted = self.recipe.pipeline(problem, split.train)
            learned, features = self.features(split.train), self.features(asked)
            if takes_pairs(fitted):
                learned, features = (_to_rows(each, problem.rows[split.train]) for each in (learned, features))
            target = self.target(split.train)
            splits_again = self.recipe.inner_splitters or self.recipe.inner_group_splitters
            needs_more = splits_again or self.recipe.fit_arguments(problem, fitted, split.train)
            self._last_class = _last_class(fitted)
            if needs_more or not (shortcut and self._last_class in ENSEMBLES):  # a subclass may fit in another way
                fitted = self.recipe.fitted(problem, fitted, learned, target, split.train)
            elif ensemble := _fit_up_to_the_last_step(fitted, learned, target):
                fit = _predict_grown(problem, ensemble, fitted, features)
                return fit or self.fit(split, with_train, shortcut=False)
            return self.predict(fitted, target, features, len(asked))

    @override
    def kernel_fault(self) -> str:
        return fault_of(self._last_class) if self._last_class in ENSEMBLES else ""

    @override
    def features(self, positions: np.ndarray) -> Any:
        """Return these rows' features: the user's own columns, or those that Foldwise's preprocessing takes."""
        if self._prepared is not None:
            return self._prepared.iloc[positions]
        assert self.problem.given is not None
        return self.problem.given.features_of(self.problem.rows[positions])

    @override
    def target(self, positions: np.ndarray) -> Any:
        """Return these rows' target in the user's own labels. Generated rows have only their class numbers."""
        problem = self.problem
        target = problem.y[positions] if problem.given is None else problem.given.target_of(problem.rows[positions])
        return widened(target) if self._encodes_by_target else target

    @override
    @contextmanager
    def surroundings(self) -> Iterator[None]:
        """Apply the user's scikit-learn settings and seed the global generators, and put both back afterwards.

        `random_state=None` draws from those. Setting it would change LightGBM and XGBoost, to which None is a seed.
        """
        with _random_lock.get(), config_context(**self._template.config):
            numpy_state = np.random.get_state()
            python_state = random.getstate()
            np.random.seed(self.recipe.seed)
            random.seed(self.recipe.seed)
            try:
                yield
            finally:
                np.random.set_state(numpy_state)
                random.setstate(python_state)

    @override
    def predict(self, fitted: Any, target: Any, features: Any, rows: int) -> Fit:
        problem = self.problem
        estimator, features = _last_step(fitted, features)
        if not problem.classes:
            predicted = np.asarray(estimator.predict(features), dtype=float)
            return Fit(_require_shape(predicted.ravel(), (rows,), "predict"), None)
        seen = getattr(estimator, "classes_", None)
        known = _class_numbers(problem, np.unique(target) if seen is None else seen)
        return _classify(problem, estimator, features, rows, known, self.recipe.gives(problem.task))

    def _refuse_if_it_knows(self) -> None:
        """Refuse an estimator that predicts well before any `fit`.

        Some earlier fits cannot be told from starting weights in any other way.
        """
        problem = self.problem
        rows = np.arange(0, len(problem), max(len(problem) // _PROBED_ROWS, 1))
        y = problem.y[rows]
        try:
            with self.surroundings():
                predicted = self.recipe.pipeline(problem).predict(self.features(rows))
            if problem.classes:
                error = np.mean(_class_numbers(problem, predicted) != y)
                guessing_error = 1 - np.bincount(y).max() / len(y)
            else:
                error = np.mean((np.ravel(predicted) - y) ** 2)
                guessing_error = y.var()
        except Exception:  # as it should, having learned nothing
            return
        if error < _KNOWING * guessing_error:
            raise ValueError(
                "It knows these rows before it is fitted, so it carries an earlier fit. Pass a new object that has "
                "never been fitted, or judge a fixed model's predictions with score."
            )
