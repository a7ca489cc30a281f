"""The names that a script defines, and that the functions copied into it may therefore use."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

Split = tuple[np.ndarray, np.ndarray]  # the training rows and the test rows
Results = list[tuple[np.ndarray, np.ndarray]]  # each split's test rows and their predictions

# The user's data
table: pd.DataFrame
X: pd.DataFrame
y: np.ndarray
target: pd.Series
classes: pd.Index
groups: np.ndarray
sorted_groups: np.ndarray
moments: np.ndarray
units: np.ndarray
weights: np.ndarray
MATRIX: Any

# The user's settings
SEED: int
FIT_SEED: int
GAP: int
POSITIVE: int
THRESHOLD: float
SIGN: int
BOUNDS: tuple[float, float]
HALVES_TAKE_TURNS: bool
CANDIDATES: list[dict[str, Any]]
FitError: type[Exception]
SCORER: Callable[..., float]
SCORER_LABELS: np.ndarray

# Each of these stands for one of several functions, and a script gets the one that suits it.
splits: Callable[[Any, np.ndarray], Iterator[Split]]
inner_units: Callable[[np.ndarray], np.ndarray]
make_model: Callable[..., Any]
X_of: Callable[[np.ndarray], Any]
fit_arguments: Callable[[Any, np.ndarray], dict[str, Any]]
fit_estimator: Callable[..., Any]
fit: Callable[[Any, np.ndarray], Any]
predict: Callable[[Any, np.ndarray, np.ndarray], np.ndarray]
run: Callable[[Any, Iterable[Split]], Results]
score: Callable[..., float]
mean_score: Callable[[Results], float]
resample_score: Callable[[np.ndarray, np.ndarray, np.ndarray], float]
with_weights: Callable[[np.ndarray, np.ndarray, np.ndarray], float]
is_called_positive: Callable[[Any, Any], np.ndarray]
