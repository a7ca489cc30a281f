"""Turn the many shapes of `score`'s `predictions` into columns, and say which of them are one model's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from ..data.columns.kinds.cells import tidy
from ..data.reading.frames import in_pandas, with_index
from ..data.table import Table, as_label
from ..notices import InputError, look_up, quoted
from ..predictions.class_columns import classes_by_place
from .inputs import column_of, has_a_value_for_each_row, several

_ONE_MODEL = "predictions"


def _label(value: Any) -> str:
    return tidy(as_label(value.item() if isinstance(value, np.generic) else value))


def _is_matrix(values: Any) -> bool:
    """Return whether the values have rows and several columns."""
    if hasattr(values, "shape"):
        return len(values.shape) == 2 and values.shape[1] > 1
    return isinstance(values, list | tuple) and len(values) > 0 and np.ndim(values[0]) == 1 and len(values[0]) > 1


@dataclass
class GivenPredictions:
    """This collects the columns to score. One that came as values is known by its role until it joins the table."""

    data: Any
    truth: Any
    values: dict[str, Any] = field(default_factory=dict)  # by role
    columns: list[Any] = field(default_factory=list)  # roles, and names or positions in the table
    by_class: dict[str, dict[Any, str]] = field(default_factory=dict)  # for each model, the class of each column
    by_place: list[str] = field(default_factory=list)  # the models whose classes were taken in sorted order

    def add_all(self, predictions: Any) -> None:
        """Take one model or several, in any of the shapes that `score` describes."""
        if isinstance(predictions, Mapping):
            are_names = not any(map(is_list_like, predictions.values()))
            is_one_model = are_names and not set(self._classes()).isdisjoint(map(_label, predictions))
            for model, given in ({_ONE_MODEL: predictions} if is_one_model else predictions).items():
                self._add(str(model), given)
        elif isinstance(predictions, list | tuple) and predictions and all(map(self._fills_the_rows, predictions)):
            self.add_all({f"model {number}": given for number, given in enumerate(predictions, 1)})
        elif _is_matrix(predictions):
            self._add(_ONE_MODEL, predictions)
        elif has_a_value_for_each_row(predictions, self.data):
            self.values[_ONE_MODEL] = predictions
            self.columns.append(_ONE_MODEL)
        else:
            self.columns += several(predictions)

    def _fills_the_rows(self, given: Any) -> bool:
        return has_a_value_for_each_row(given, self.data)

    def _column(self, name: Any) -> pd.Series:
        frame = self.data.frame if isinstance(self.data, Table) else with_index(in_pandas(self.data))
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"The data must be a DataFrame, not a {type(frame).__name__}. Use read_table for a file.")
        frame = frame.rename(columns=lambda each: tidy(str(each)))
        return look_up(dict(frame.items()), column_of(frame, name), "column")

    def _classes(self) -> list[str]:
        """Return the truth's classes in scikit-learn's order, in which the text "10" comes before "9"."""
        truth = np.ravel(self.truth) if is_list_like(self.truth) else self._column(self.truth)
        found = pd.Series(truth).dropna().unique().tolist()
        return list(dict.fromkeys(map(_label, sorted(found, key=lambda label: (isinstance(label, str), label)))))

    def _joined(self, name: str, values: Any) -> str:
        """Keep values that are to join the table under this name, and return their role."""
        role = f"prediction {name!r}"
        self.values[role] = (values if isinstance(values, pd.Series) else pd.Series(np.ravel(values))).rename(name)
        return role

    def _add(self, model: str, given: Any) -> None:
        if isinstance(given, Mapping):
            self._add_by_class(model, [(column, _label(label)) for label, column in given.items()])
        elif _is_matrix(given):
            self._add_matrix(model, given)
        elif self._fills_the_rows(given) or hasattr(given, "shape"):
            self.columns.append(self._joined(model, given))
        elif is_list_like(given):
            self._add_by_class(model, [(column, "") for column in given])
        else:
            self.columns.append(given if str(given) == model else self._joined(model, self._column(given)))

    def _add_by_class(self, model: str, pairs: Iterable[tuple[Any, str]]) -> None:
        columns = self.by_class[model] = {}
        for given, label in pairs:
            column = self._joined(f"{model}: {label}", given) if is_list_like(given) else given
            if column in columns:
                raise InputError(f"{quoted(model)} has {quoted(column)} twice. Give one column for each class.")
            columns[column] = label
        self.columns += columns

    def _add_matrix(self, model: str, given: Any) -> None:
        cells = pd.DataFrame(in_pandas(given))
        if isinstance(cells.columns, pd.RangeIndex):  # nobody named them
            labels = classes_by_place(self._classes(), model, list(cells)).values()
            self._add_by_class(model, zip((column for _, column in cells.items()), labels))
            self.by_place.append(model)
        else:
            roles = [self._joined(f"{model}: {_label(name)}", column) for name, column in cells.items()]
            self._add_by_class(model, [(role, "") for role in roles])
