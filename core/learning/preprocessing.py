"""Imputation, scaling and encoding, stated once, as scikit-learn objects that need no Foldwise to run.

Scripts are written from these objects, the model for download is made of them, and `shortcuts` is held to them.
"""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler

from ..data.problem import Problem
from ..data.spec import MOST_LEVELS, Spec

UNSEEN_CODE = -1
MISSING_CODE = -2


def for_numbers(spec: Spec) -> Pipeline:
    """Fill the gaps, then scale."""
    imputer = SimpleImputer(strategy=spec.impute, keep_empty_features=True)
    if spec.scale == "none":
        return make_pipeline(imputer)
    return make_pipeline(imputer, StandardScaler() if spec.scale == "standard" else MinMaxScaler())


def for_labels(spec: Spec) -> OneHotEncoder | OrdinalEncoder:
    """A gap is a level of its own, and a level that training never saw is none of the known ones."""
    if spec.encode != "ordinal":
        most = MOST_LEVELS if spec.encode == "onehot" else None
        return OneHotEncoder(handle_unknown="ignore", max_categories=most, sparse_output=False)
    return OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=UNSEEN_CODE, encoded_missing_value=MISSING_CODE
    )


def for_ranks(problem: Problem) -> Pipeline:
    """The order was declared, and is not learned. Gaps are filled as in numbers: they lie at neither end."""
    orders = [list(order) for order in problem.orders.values()]
    encoder = OrdinalEncoder(categories=orders, handle_unknown="use_encoded_value", unknown_value=np.nan)
    return make_pipeline(encoder, SimpleImputer(strategy=problem.spec.impute, keep_empty_features=True))


def unordered(problem: Problem) -> list[str]:
    """The features that `for_labels` encodes."""
    return [name for name in problem.levels if name not in problem.orders]


def preprocessor(problem: Problem) -> ColumnTransformer:
    """Unfitted, so that each fit learns it from its own training rows."""
    numbers = ("numbers", for_numbers(problem.spec), list(problem.numeric_names))
    labels = ("labels", for_labels(problem.spec), unordered(problem))
    ranks = [("ranks", for_ranks(problem), list(problem.orders))] if problem.orders else []
    return ColumnTransformer([numbers, labels, *ranks])


def encoded_width(problem: Problem) -> int:
    """About how many columns come out."""
    if problem.spec.encode == "ordinal":
        return len(problem.features)
    most = MOST_LEVELS if problem.spec.encode == "onehot" else len(problem)
    return len(problem.numeric_names) + sum(min(len(levels), most) for levels in problem.levels.values())


def feature_frame(problem: Problem) -> pd.DataFrame:
    """The features as the preprocessor takes them: floats, and labels with NaN for missing."""
    columns = dict(zip(problem.numeric_names, problem.numeric.T))
    for (name, levels), codes in zip(problem.levels.items(), problem.codes.T):
        columns[name] = pd.Series(np.array([*levels, np.nan], dtype=object)[codes], dtype=object)
    return pd.DataFrame(columns)
