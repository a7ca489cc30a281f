"""Put a step in front of a refitted model, so that it takes a table like the one that its caller passed.

The step is made of pandas's own methods, so the model can be pickled and then loaded where there is no Foldwise.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

from ...data.columns.kinds.periods import PERIODS
from ...data.columns.untouched import Given, holds_booleans
from ...data.table import Conversion
from ...learning.preprocessing import feature_frame
from ...notices import InputError, first_line, listed, quoted
from ..scripts.parts import reading
from .final_model import FinalModel

Call = Callable[[Any], Any]

_CHECKED_ROWS = 20_000


def _in_turn(calls: Sequence[Call]) -> Call:
    """Join calls into one that can be pickled, as a lambda cannot."""
    joined: Call = make_pipeline(*map(FunctionTransformer, calls)).transform
    return joined


def _to_days(cells: pd.Series, how: Conversion) -> list[Call]:
    """Return the calls that turn dates into days since 1970, as `as_numbers` does."""
    calls: list[Call] = [methodcaller("replace", dict.fromkeys(how.markers, np.nan))]
    if how.date_format in PERIODS and pd.api.types.is_string_dtype(cells.dropna()):
        calls.append(partial(reading.periods, pattern=PERIODS[how.date_format]))
    elif isinstance(cells.dtype, pd.PeriodDtype):
        calls = [pd.PeriodIndex, methodcaller("to_timestamp"), partial(pd.to_datetime, utc=True)]
    else:
        calls.append(partial(pd.to_datetime, format=how.date_format if "%" in how.date_format else "ISO8601", utc=True))
    epoch, day = pd.Timestamp("1970", tz="UTC"), pd.Timedelta(days=1)
    return [*calls, methodcaller("__sub__", epoch), methodcaller("__truediv__", day)]


def _to_numbers(cells: pd.Series, how: Conversion) -> list[Call]:
    """Return the calls that a numeric column needs beyond those in the model's own preprocessing."""
    if how.kind == "date":
        return _to_days(cells, how)
    if cells.dtype.kind in "iufb":
        is_plain = isinstance(cells.dtype, np.dtype) and not np.isinf(cells).any()
        return [] if is_plain else [methodcaller("astype", float), methodcaller("replace", [np.inf, -np.inf], np.nan)]
    if how.decorated or how.multiples or how.decimal != ".":
        # pandas cannot read "$1,200" or "1.5k", so only with such text does the model need Foldwise.
        read = reading.multiples if how.multiples else reading.amounts
        missing = [*how.markers, *how.missing_values]
        as_text = [methodcaller("astype", "str"), methodcaller("map", methodcaller("strip"), "ignore")]
        return [
            *as_text,
            methodcaller("astype", "str"),
            partial(read, decimal=how.decimal, unit=how.unit, missing=missing),
        ]
    return [methodcaller("astype", "str")] if cells.dtype == "string" else []  # its gaps are no floats


def _assigning(by_column: dict[str, list[Call]]) -> list[Call]:
    changes = {name: _in_turn([itemgetter(name), *calls]) for name, calls in by_column.items() if calls}
    return [methodcaller("assign", **changes)] if changes else []


def _as_frame(table: Any) -> list[Call]:
    if isinstance(table, pd.DataFrame):
        return []
    if sparse.issparse(table):
        return [methodcaller("toarray"), pd.DataFrame]
    return [methodcaller("to_numpy"), pd.DataFrame] if isinstance(table, pd.Series) else [pd.DataFrame]


def _prepared_names(final: FinalModel) -> list[str]:
    """Name the features in the order in which the preprocessing was fitted on them."""
    return [*final.problem.numeric_names, *final.problem.levels]


def _out_of_the_index(final: FinalModel, given: Given) -> list[Call]:
    """Return the call that makes columns of an index, if one of its levels is a feature."""
    levels = () if given.is_from_file else final.dataset.table.reading.set_aside
    return [methodcaller("reset_index")] if set(levels) & set(final.problem.features) else []


def _for_preprocessing(final: FinalModel, given: Given) -> list[Call]:
    """Return the calls that give the features the names and the kinds that Foldwise's preprocessing expects."""
    table, names = final.dataset.table, _prepared_names(final)
    calls = _as_frame(given.table)
    frame = _in_turn(calls)(given.table) if calls else given.table
    positions = table.frame.columns.get_indexer(names)
    if isinstance(given.table, list) and frame.shape[1] < len(set(table.frame) - set(final.problem.spec.role_columns)):
        raise InputError("A refitted model cannot pick some items out of lists. Pass an array or a DataFrame instead.")
    labels = list(frame.columns[positions])
    conversions = {
        name: _to_numbers(frame.iloc[:, position], table.reading.conversions[name])
        for name, position in zip(names, positions)
        if name in final.problem.numeric_names
    }
    if labels == names and not any(conversions.values()) and all(isinstance(each, str) for each in frame.columns):
        return []
    return [*calls, itemgetter(labels), methodcaller("set_axis", names, axis=1), *_assigning(conversions)]


def _for_own_estimator(given: Given) -> list[Call]:
    """Return the calls that pick the columns on which an own estimator was fitted, in their order."""
    if given.columns is None:
        return []
    if not isinstance(given.table, pd.DataFrame):
        takes_all = given.columns == tuple(range(given.table.shape[1]))
        return [] if takes_all else [partial(np.take, indices=given.columns, axis=1)]
    labels = list(given.features.columns)
    booleans = [name for name in labels if given.is_from_file and holds_booleans(given.table[name])]
    as_boolean: list[Call] = [methodcaller("astype", "str"), methodcaller("eq", "True")]
    return [itemgetter(labels), *_assigning(dict.fromkeys(booleans, as_boolean))]


def _with_step(estimator: Any, calls: Sequence[Call], names: Sequence[Any]) -> Any:
    """Return the estimator behind a step that makes these calls, and so gives columns of these names."""
    try:
        check_is_fitted(estimator)
    except (AttributeError, NotFittedError):
        return estimator  # it lacks scikit-learn's conventions, without which no Pipeline would predict with it
    step = FunctionTransformer(_in_turn(calls))
    if len(names) and all(isinstance(name, str) for name in names):
        step.set_params(feature_names_out="one-to-one").fit(pd.DataFrame(columns=list(names)))
    steps = estimator.steps if type(estimator) is Pipeline else [("model", estimator)]
    return Pipeline([("pick_columns", step), *steps])


def _require_same_reading(calls: Sequence[Call], final: FinalModel, given: Given) -> None:
    """Refuse a model that would read the caller's own rows in another way than it was fitted on them."""
    problem = final.problem.subset(np.arange(min(len(final.problem), _CHECKED_ROWS)))
    rows = Given(given.table, given.target).features_of(problem.rows)
    pipeline = final.pipeline
    while not isinstance(pipeline, Pipeline):  # an own estimator's is wrapped, as for a threshold
        pipeline = pipeline.estimator_
    prepare = pipeline["prepare"]
    way_on = "Convert them to plain numbers, dates or labels, as `read_table(frame).frame` does, and run it again."
    try:
        found = prepare.transform(_in_turn(calls)(rows) if calls else rows)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"A scikit-learn model cannot read these columns: {quoted(first_line(error))} {way_on}"
        ) from None
    differs = ~np.isclose(found, prepare.transform(feature_frame(problem)), equal_nan=True).all(axis=0)
    if differs.any():
        names = listed(prepare.get_feature_names_out()[differs])
        raise InputError(f"A scikit-learn model would misread some cells, those behind {names}. {way_on}")


def for_callers_table(final: FinalModel) -> Any:
    """Return the fitted estimator, with a step in front if the caller's table needs one."""
    model, given = final.pipeline, final.problem.given
    if given is None:
        return model
    if final.recipe.takes_raw_columns:
        calls = [*_out_of_the_index(final, given), *_for_own_estimator(given)]
        return _with_step(model, calls, getattr(given.features, "columns", ())) if calls else model
    calls = _for_preprocessing(final, given)
    _require_same_reading(calls, final, given)
    if from_index := _out_of_the_index(final, given):
        calls = [*from_index, *(calls or [itemgetter(_prepared_names(final))])]
    return _with_step(model, calls, _prepared_names(final)) if calls else model
