"""Find the compiled kernel that fits an estimator: that of trees and forests, or that of boosting."""

import threading
from contextlib import suppress
from typing import Any

from sklearn.pipeline import Pipeline

from . import boosting, trees

Ensemble = trees.Grove | boosting.Booster

ENSEMBLES = trees.FORESTS + boosting.BOOSTERS
KERNELS = dict.fromkeys(trees.FORESTS + trees.TREES, trees.KERNEL) | dict.fromkeys(boosting.BOOSTERS, boosting.KERNEL)

_USUAL_TREES = 100


def kernel_for(kind: type, fits: int, rows: int) -> Any:
    """Return the kernel's module for this class of estimator, if it works and these fits make it worth loading."""
    trees_in_a_fit = _USUAL_TREES if kind in ENSEMBLES else 1
    return KERNELS[kind].load_if_worth_it(fits * trees_in_a_fit, rows) if kind in KERNELS else None


def ensemble_for(estimator: Any, features: Any, y: Any) -> Ensemble | None:
    """Return what a kernel needs for this fit, or None where scikit-learn has to do it."""
    kind = type(estimator)
    if module := kernel_for(kind, 1, len(y)):
        prepare = boosting.Booster.of if kind in boosting.BOOSTERS else trees.Grove.of
        with suppress(ValueError, TypeError):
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
