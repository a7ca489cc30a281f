"""Give a problem's classes and rows back as the caller knows them: in their labels, and under their index."""

import numpy as np
import pandas as pd

from .problem import Problem


def callers_classes(problem: Problem) -> pd.Series:
    """Return each class as the target spelled it, such as True or 1 where a problem has only text."""
    if problem.given is None:
        return pd.Series(problem.classes)
    firsts = np.unique(problem.y, return_index=True)[1]
    labels = pd.Series(problem.given.target_of(problem.rows[firsts])).reset_index(drop=True).infer_objects()
    # In a file, one gap turns a column of 0 and 1 into decimals.
    if problem.given.is_from_file and labels.dtype.kind == "f" and (labels % 1 == 0).all():
        return labels.astype(int)
    return labels


def callers_index(problem: Problem) -> pd.Index:
    """Return each row's label in the caller's table or, if that has no index, its position there."""
    for values in (problem.given.table, problem.given.target) if problem.given else ():
        if isinstance(values, pd.DataFrame | pd.Series):
            return values.index[problem.rows]
    return pd.Index(problem.rows)
