"""Define imputation, scaling and encoding once, as scikit-learn objects that need no Foldwise to run.

Scripts are written from these objects, the model for download is made of them, and `shortcuts` is held to them.
"""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder

from ..data.problem import Problem
from ..data.spec import MOST_LEVELS, Spec

UNSEEN_CODE = -1
MISSING_CODE = -2
SMOOTHING = 1.0  # a level's mean target counts this many more rows, which lie at the mean of all rows
INNER_FOLDS = 5


def _scalers(spec: Spec) -> list[StandardScaler | MinMaxScaler]:
    return {"standard": [StandardScaler()], "minmax": [MinMaxScaler()], "none": []}[spec.scale]


def for_numbers(spec: Spec) -> Pipeline:
    """Build the steps for numeric features, which fill the gaps and then scale."""
    return make_pipeline(SimpleImputer(strategy=spec.impute, keep_empty_features=True), *_scalers(spec))


def for_labels(spec: Spec) -> OneHotEncoder | OrdinalEncoder:
    """Build the encoder for unordered labels.

    A gap is a level of its own, and a level that training never saw is none of the known ones.
    """
    if spec.encode != "ordinal":
        most = MOST_LEVELS if spec.encode == "onehot" else None
        return OneHotEncoder(handle_unknown="ignore", max_categories=most, sparse_output=False)
    return OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=UNSEEN_CODE, encoded_missing_value=MISSING_CODE
    )


def for_ranks(problem: Problem) -> Pipeline:
    """Build the steps for ordered labels, whose order was declared and is not learned.

    Gaps are filled as they are in numbers, since they lie at neither end.
    """
    orders = [list(order) for order in problem.orders.values()]
    encoder = OrdinalEncoder(categories=orders, handle_unknown="use_encoded_value", unknown_value=np.nan)
    return make_pipeline(encoder, SimpleImputer(strategy=problem.spec.impute, keep_empty_features=True))


def inner_folds(problem: Problem, train: np.ndarray) -> np.ndarray:
    """Give each training row a fold, the same as its copies in a resample and as the rest of its group."""
    units = problem.units[train]
    if units.min() == units.max():  # a single group can only be split by its rows
        units = np.arange(len(train))
    distinct, positions = np.unique(units, return_inverse=True)
    return np.random.default_rng(0).permutation(len(distinct))[positions] % INNER_FOLDS


def for_many_labels(problem: Problem, train: np.ndarray | None = None) -> Pipeline:
    """Build the steps that replace each level by its mean target and then scale.

    Without `train`, the inner folds are left to the caller.

    A training row gets the mean from the other inner folds, or the model would find the row's own answer in it.
    """
    encoder = TargetEncoder(target_type="auto" if problem.classes else "continuous", smooth=SMOOTHING)
    if train is not None:
        encoder.set_params(cv=PredefinedSplit(inner_folds(problem, train)))
    return make_pipeline(encoder, *_scalers(problem.spec))


def target_encoded(problem: Problem) -> list[str]:
    """Name the features that `for_many_labels` encodes.

    A column for each of their levels would be slow, and too thin to learn from.
    """
    if problem.spec.encode != "auto":
        return []
    return [name for name, levels in (problem.first_levels or problem.levels).items() if len(levels) > MOST_LEVELS]


def unordered(problem: Problem) -> list[str]:
    """Name the features that `for_labels` encodes."""
    others = {*problem.orders, *target_encoded(problem)}
    return [name for name in problem.levels if name not in others]


def preprocessor(problem: Problem, train: np.ndarray | None = None) -> ColumnTransformer:
    """Build the whole preprocessing unfitted, so that each fit learns it from its own training rows.

    These are the rows at the positions `train`, or else all rows.
    """
    if train is None:
        train = np.arange(len(problem))
    parts = [
        ("numbers", for_numbers(problem.spec), list(problem.numeric_names)),
        ("labels", for_labels(problem.spec), unordered(problem)),
    ]
    if problem.orders:
        parts.append(("ranks", for_ranks(problem), list(problem.orders)))
    if many := target_encoded(problem):
        parts.append(("means", for_many_labels(problem, train), many))
    return ColumnTransformer(parts)


def encoded_width(problem: Problem) -> int:
    """Estimate how many columns the preprocessing gives."""
    if problem.spec.encode == "ordinal":
        return len(problem.features)
    most = MOST_LEVELS if problem.spec.encode == "onehot" else len(problem)
    one_hot = sum(min(len(problem.levels[name]), most) for name in unordered(problem))
    means_each = len(problem.classes) if len(problem.classes) > 2 else 1
    return len(problem.numeric_names) + one_hot + means_each * len(target_encoded(problem))


def feature_frame(problem: Problem) -> pd.DataFrame:
    """Return the features as the preprocessor takes them: floats, and labels with NaN for a gap."""
    columns = dict(zip(problem.numeric_names, problem.numeric.T))
    for (name, levels), codes in zip(problem.levels.items(), problem.codes.T):
        columns[name] = pd.Series(np.array([*levels, np.nan], dtype=object)[codes], dtype=object)
    return pd.DataFrame(columns)


def widened(target: Any) -> Any:
    """Return the target with whole numbers in 64 bits, since `TargetEncoder` fails on short ones."""
    return target.astype(np.int64) if is_integer_dtype(target) else target
