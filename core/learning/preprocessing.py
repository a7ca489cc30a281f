"""A problem and a recipe as a plain scikit-learn Pipeline, which needs no Foldwise to run."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler

from ..data.problem import Problem
from .recipe import Recipe
from .shortcuts.features import MOST_LEVELS


def feature_frame(problem: Problem) -> pd.DataFrame:
    """The features as the pipeline takes them: floats, and labels with NaN for missing."""
    columns = dict(zip(problem.numeric_names, problem.numeric.T))
    for (name, levels), codes in zip(problem.levels.items(), problem.codes.T):
        columns[name] = pd.Series(np.array([*levels, np.nan], dtype=object)[codes], dtype=object)
    return pd.DataFrame(columns)


def plain_pipeline(problem: Problem, recipe: Recipe) -> Pipeline:
    spec = problem.spec
    scalers = {"standard": [StandardScaler()], "minmax": [MinMaxScaler()], "none": []}[spec.scale]
    numbers = make_pipeline(SimpleImputer(strategy=spec.impute, keep_empty_features=True), *scalers)
    if spec.encode == "onehot":
        labels = OneHotEncoder(handle_unknown="ignore", max_categories=MOST_LEVELS, sparse_output=False)
    else:
        labels = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2)
    prepare = ColumnTransformer(
        [("numbers", numbers, list(problem.numeric_names)), ("labels", labels, list(problem.levels))]
    )
    return Pipeline([("prepare", prepare), ("model", recipe.estimator(problem.task))])
