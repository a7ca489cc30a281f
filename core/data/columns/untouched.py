"""Keep the user's own features and target untouched. An own estimator gets these, and not a problem's arrays."""

import secrets
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

# Stands in a table for features that no table can hold, such as a sparse matrix or pictures.
ROW_OF_X = "row of X"
# How a column was passed: as a pandas category, or on its own and not in a table.
CATEGORY, ALONE = "category", "alone"


def holds_booleans(column: pd.Series) -> bool:
    """Return whether a column of labels is one that `pd.read_csv` would make booleans of."""
    return (
        column.dtype == "str"
        and str(column.iloc[0]) in ("True", "False")
        and bool(column.isin(["True", "False"]).all())
    )


def with_booleans(column: pd.Series) -> pd.Series:
    """Turn the labels True and False back into booleans, since an own estimator expects what pandas would give it."""
    return column == "True" if holds_booleans(column) else column


def _take(values: Any, rows: np.ndarray) -> Any:
    if isinstance(values, pd.DataFrame | pd.Series):
        return values.iloc[rows]
    if isinstance(values, list):
        return [values[row] for row in rows]
    return values[rows]


@dataclass(frozen=True, eq=False)
class Given:
    """This holds all rows of a table, with the caller's names, types and labels."""

    table: Any  # a DataFrame or, with no `columns`, whatever an estimator takes
    target: Any
    columns: tuple[int, ...] | None = None  # the positions of the features in `table`
    is_from_file: bool = False
    following: "Given | None" = None  # a second table, whose rows are numbered on from these
    key: str = field(default_factory=lambda: secrets.token_hex(8), init=False)

    def __len__(self) -> int:
        """Return the number of rows."""
        return len(self.target)

    @cached_property
    def features(self) -> Any:
        """Return the features of all rows."""
        if self.columns is None:
            return self.table
        if isinstance(self.table, pd.DataFrame):
            chosen = self.table.iloc[:, list(self.columns)]
            labelled = chosen.select_dtypes("str") if self.is_from_file else {}
            return chosen.assign(**{name: with_booleans(chosen[name]) for name in labelled})
        return self.table[:, list(self.columns)]

    def with_features(self, kept: list[int]) -> "Given":
        """Return a copy with only the features at these places."""
        if isinstance(self.table, list):
            return replace(self, table=[[row[place] for place in kept] for row in self.table])
        columns = self.columns or range(self.table.shape[1])
        return replace(self, columns=tuple(columns[place] for place in kept))

    def with_shuffled(self, places: list[int]) -> "Given":
        """Return a copy in which the features at these places are dealt to the rows at random, and so tell nothing."""
        order = np.random.default_rng(0).permutation(len(self))
        if isinstance(self.features, pd.DataFrame):
            features = self.features.copy()
            for place in places:
                features.isetitem(place, features.iloc[order, place].array)
        else:
            features = np.array(self.features)
            features[:, places] = features[order][:, places]
        return Given(features, self.target)

    def features_of(self, rows: np.ndarray) -> Any:
        """Return the features of these rows, which must all lie in one table."""
        if self.following and rows[0] >= len(self):
            return self.following.features_of(rows - len(self))
        return _take(self.features, rows)

    def target_of(self, rows: np.ndarray) -> Any:
        """Return the target of these rows of the first table."""
        return _take(self.target, rows)
