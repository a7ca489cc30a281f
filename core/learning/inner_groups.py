"""Get the rows' groups to the splitters inside an estimator, such as that of `GridSearchCV(cv=GroupKFold())`.

With scikit-learn's metadata routing on, they are an argument of `fit`. With it off, many estimators cannot pass them
on, so their splitter is replaced by the splits that it makes of the training rows.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object


def asks_for_groups(part: Any, method: str) -> bool:
    """Say whether a splitter's `split`, or an estimator's `fit`, requests the groups from metadata routing."""
    return bool(get_routing_for_object(part).consumes(method, ["groups"]))


def routes_groups(estimator: Any) -> bool:
    """Say whether any part of an estimator requests the groups. A pipeline does not tell of its selectors' requests."""
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    splitters = [value for name, value in settings.items() if name.endswith("__cv")]
    return asks_for_groups(estimator, "fit") or any(asks_for_groups(each, "split") for each in splitters)


def parts_on_all_rows(estimator: Any) -> Iterator[Any]:
    """Yield the estimator or, of a pipeline, the steps that get the very rows that the pipeline is fitted on."""
    if not isinstance(estimator, Pipeline):
        yield estimator
        return
    for _, step in estimator.steps:
        if hasattr(step, "fit_resample"):
            return
        yield from parts_on_all_rows(step)


def with_group_splits(unfitted: Any, X: Any, y: Any, groups: np.ndarray) -> Any:
    """Replace each inner splitter that may need groups by its splits of these rows, and return the estimator."""
    for part in parts_on_all_rows(unfitted):
        splitter: Any = getattr(part, "cv", None)
        if hasattr(splitter, "get_n_splits"):
            is_custom = not type(splitter).__module__.startswith("sklearn.")
            if is_custom or asks_for_groups(splitter, "split"):
                part.set_params(cv=list(splitter.split(X, y, groups)))
    return unfitted
