"""The argument `test` becomes a second table here, in the form of the first."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.dataset import Dataset, Source
from ..data.reading.frames import in_pandas
from ..data.second_table.rows import SecondTable, second_table
from ..data.table import Table
from ..notices import InputError
from .inputs import Arguments, Wanted, takes_raw_columns


def _like_the_first(first: Dataset, features: Any) -> Any:
    """Return a second table's features in the form of the first's.

    Columns without names are matched by position, so there must be as many, in the same kind of container.
    """
    assert first.problem.given is not None
    ours = first.problem.given.table
    if not (hasattr(ours, "shape") and hasattr(features, "shape")):
        return features
    if isinstance(ours, pd.DataFrame):
        if isinstance(features, pd.DataFrame):
            return features
        ours = first.problem.given.features
    if features.shape[1:] != ours.shape[1:]:
        raise InputError(
            f"The second table's features have the shape {features.shape}, and the first's {ours.shape}. "
            "Give both the same columns, in the same order."
        )
    if sparse.issparse(ours):
        return sparse.csr_array(features)
    dense = features.toarray() if sparse.issparse(features) else features
    if isinstance(ours, pd.DataFrame):
        return pd.DataFrame(dense, columns=ours.columns)
    return np.asarray(dense) if isinstance(ours, np.ndarray) else dense


def second_of(first: Dataset, test: Any, model: Wanted) -> SecondTable | None:
    """Return the second table, if there is one.

    `test` is a table like the first or, as `(X, y)`, its features and target.
    """
    if test is None:
        return None
    if isinstance(test, Source):
        return second_table(first, test)
    target = first.problem.spec.target
    test = (in_pandas(test[0]), *test[1:]) if isinstance(test, tuple) and test else in_pandas(test)
    if not isinstance(test, Table | pd.DataFrame) and not (isinstance(test, tuple) and len(test) == 2):
        raise InputError(
            f"`test` must be a DataFrame or a pair `(X, y)`, not a {type(test).__name__}. Use read_table for a file."
        )
    data, values = test if isinstance(test, tuple) else (test, target)
    if isinstance(test, tuple):
        data = _like_the_first(first, data)
    arguments = Arguments.of(data, {"target": values}, takes_raw_columns(model), typed=False)
    source = arguments.source
    if not isinstance(test, Table):
        frame = source.table.frame
        truth = frame.get(arguments.roles["target"])
        source = Source.of_frame(frame if truth is None else frame.assign(**{target: truth}), "test")
    second = second_table(first, source)
    if isinstance(test, Table):
        return second  # a file has no types of its own, so it takes the first table's
    problem = replace(second.problem, given=arguments.given(first.problem.given_names))
    return replace(second, dataset=replace(second.dataset, problem=problem))
