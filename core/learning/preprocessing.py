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
from ..data.spec import Spec

MOST_LEVELS = 30  # columns for one feature; the rarest levels share the last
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
    if spec.encode == "onehot":
        return OneHotEncoder(handle_unknown="ignore", max_categories=MOST_LEVELS, sparse_output=False)
    return OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=UNSEEN_CODE, encoded_missing_value=MISSING_CODE
    )


def preprocessor(problem: Problem) -> ColumnTransformer:
    """Unfitted, so that each fit learns it from its own training rows."""
    numbers = ("numbers", for_numbers(problem.spec), list(problem.numeric_names))
    labels = ("labels", for_labels(problem.spec), list(problem.levels))
    return ColumnTransformer([numbers, labels])


def encoded_width(problem: Problem) -> int:
    """About how many columns come out."""
    if problem.spec.encode == "ordinal":
        return len(problem.features)
    return len(problem.numeric_names) + sum(min(len(levels), MOST_LEVELS) for levels in problem.levels.values())


def feature_frame(problem: Problem) -> pd.DataFrame:
    """The features as the preprocessor takes them: floats, and labels with NaN for missing."""
    columns = dict(zip(problem.numeric_names, problem.numeric.T))
    for (name, levels), codes in zip(problem.levels.items(), problem.codes.T):
        columns[name] = pd.Series(np.array([*levels, np.nan], dtype=object)[codes], dtype=object)
    return pd.DataFrame(columns)
