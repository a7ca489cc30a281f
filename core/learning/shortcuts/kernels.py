"""Load a compiled kernel and check it against scikit-learn, and hold the checks of input that the kernels share."""

import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from numbers import Integral, Real
from typing import Any

import numpy as np
import sklearn
from sklearn.base import is_classifier
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets

from ...notices import first_line, quoted
from ..costs import Params
from .compiler_turns import NotOurTurn, await_turn, in_turn, is_compiling

_OVERHEAD_IN_ROWS = 1_000  # of each of scikit-learn's trees
_ROWS_WORTH_LOADING = 300_000

_loading = threading.Lock()  # one for all kernels, since Numba compiles one thing at a time


class Kernel:
    """A kernel is a module of compiled code. It is used only if it has given scikit-learn's numbers in this process."""

    def __init__(self, name: str, agrees: Callable[[Any], bool]) -> None:
        self._name = name
        self._agrees = agrees
        self._rows_grown = 0  # by all the trees that this process has asked for
        self._was_turned_away = False
        self.module: Any = None
        self.fault = ""  # what went wrong and the remedy, in words that follow "the compiled code"

    def load(self, wait: bool = True, may_compile: bool = True) -> Any:
        """Return the kernel's module, or None if it has a fault. The first call on an install compiles it.

        Without `wait`, it is also None while another thread loads it or another process compiles it, so that nobody
        waits for someone else's compiler. Without `may_compile`, it is None unless it has been compiled before.
        """
        if not (self.module or self.fault) and _loading.acquire(blocking=wait):
            try:
                while not (self.module or self.fault):
                    if wait and self._was_turned_away:
                        await_turn()
                    if not (self._was_turned_away and is_compiling()):
                        self._import_and_check(may_compile)
                    if not (wait and may_compile):
                        break
            finally:
                _loading.release()
        return self.module

    def _import_and_check(self, may_compile: bool) -> None:
        try:
            with in_turn(may_compile):
                module = import_module(f".{self._name}", __package__)
                agrees = self._agrees(module)
            if agrees:
                self.module = module
            else:
                self.fault = f"grows other trees than scikit-learn {sklearn.__version__}. Try a newer Foldwise."
        except NotOurTurn:
            self._was_turned_away = True
        except Exception as error:  # Numba can fail in many ways, and none may cost a result
            self.fault = f"failed to load: {quoted(first_line(error))}. Try reinstalling Numba and Foldwise."

    def load_if_worth_it(self, trees: int, rows: int) -> Any:
        """Return the module once enough trees have been asked for to repay loading it, which takes most of a second."""
        self._rows_grown += trees * (rows + _OVERHEAD_IN_ROWS)
        return self.load(wait=False) if self._rows_grown > _ROWS_WORTH_LOADING else self.module


class NotCovered(ValueError):
    """The kernel does not cover this case, so scikit-learn has to fit it or to refuse it."""


def require(condition: object) -> None:
    """Hand the fit over to scikit-learn unless the condition holds."""
    if not condition:
        raise NotCovered


@cache
def _defaults(kind: type) -> Params:
    return dict(kind().get_params())


def sets_only(covered: frozenset[str], kind: type, params: Params) -> bool:
    """Tell whether all but the `covered` parameters are at their defaults, also any that a later scikit-learn adds."""
    defaults = _defaults(kind)
    others = ((value, defaults[name]) for name, value in params.items() if name not in covered)
    return all(type(value) is type(default) and value == default for value, default in others)


def as_count(value: Any, least: int, total: int | None = None, rounding: Any = int) -> int:
    """Return the count that a parameter means: a whole number or, where there is a `total`, a share of that."""
    if total and isinstance(value, Real) and not isinstance(value, Integral) and 0 < float(value) <= 1:
        return int(max(rounding(value * total), least))
    require(isinstance(value, Integral) and int(value) >= least)
    return int(value)


def as_dense(features: Any, dtype: type) -> np.ndarray:
    """Return the features as an estimator sees them. Anything but finite numbers raises an error."""
    is_plain = type(features) is np.ndarray and features.dtype.kind == "f" and features.ndim == 2 and features.size
    dense: np.ndarray = features.astype(dtype, copy=False) if is_plain else check_array(features, dtype=dtype)
    require(np.isfinite(dense).all())
    return dense


def are_alike(asked: Any, learned: np.ndarray) -> bool:
    """Tell whether a kernel can predict these rows. Gaps follow rules that only scikit-learn knows."""
    try:
        return bool(as_dense(asked, learned.dtype.type).shape[1] == learned.shape[1])
    except (ValueError, TypeError):
        return False


def as_target(estimator: Any, y: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
    """Return the classes and each row's number among them or, for a regression, None and the amounts."""
    if not is_classifier(estimator):
        return None, y.astype(float)
    if y.dtype.kind != "i":
        check_classification_targets(y)
    classes, numbers = np.unique(y, return_inverse=True)
    return classes, numbers


def outputs_of(fitted: Any, features: np.ndarray) -> np.ndarray:
    """Return what a kernel has to match: scikit-learn's probabilities or amounts."""
    outputs: np.ndarray = fitted.predict_proba(features) if is_classifier(fitted) else fitted.predict(features)
    return outputs
