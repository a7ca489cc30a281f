"""Find the compiled kernel that fits an estimator: that of trees and forests, or that of boosting."""

import threading
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from . import boosting, trees

Ensemble = trees.Grove | boosting.Booster

ENSEMBLES = trees.FORESTS + boosting.BOOSTERS
KERNELS = dict.fromkeys(trees.FORESTS + trees.TREES, trees.KERNEL) | dict.fromkeys(boosting.BOOSTERS, boosting.KERNEL)

_USUAL_TREES = 100


def kernel_for(estimator: Any, y: np.ndarray, fits: int = 1) -> Any:
    """Return the module of this estimator's kernel, if it works and so many such fits make it worth loading."""
    kernel = KERNELS[type(estimator)]
    if not kernel.module and (trees.likely_covers(estimator, y) or boosting.likely_covers(estimator, len(y))):
        trees_in_a_fit = _USUAL_TREES if type(estimator) in ENSEMBLES else 1
        return kernel.load_if_worth_it(fits * trees_in_a_fit, len(y))
    return kernel.module


def ensemble_for(estimator: Any, features: Any, y: Any) -> Ensemble | None:
    """Return what a kernel needs for this fit, or None where scikit-learn has to do it."""
    with suppress(ValueError, TypeError):
        if type(estimator) in KERNELS and (module := kernel_for(estimator, np.asarray(y))):
            prepare = boosting.Booster.of if type(estimator) in boosting.BOOSTERS else trees.Grove.of
            return prepare(module, estimator, features, y)
    return None


def has_kernel(estimator: Any) -> bool:
    """Tell whether there is a kernel for this estimator, or for the last step of this Pipeline."""
    return type(estimator[-1] if isinstance(estimator, Pipeline) else estimator) in KERNELS


def fault_of(kind: type) -> str:
    """Say why the kernel for this class of estimator could not be loaded in this process, or nothing."""
    return KERNELS[kind].fault if kind in KERNELS else ""


def warm_up(may_compile: bool = True) -> threading.Thread:
    """Load the kernels in the background, compiling them if they are not yet cached and `may_compile` allows it."""

    def load_both() -> None:
        trees.KERNEL.load(may_compile=may_compile)
        boosting.KERNEL.load(may_compile=may_compile)

    thread = threading.Thread(target=load_both, name="foldwise-kernel", daemon=True)
    thread.start()
    return thread
