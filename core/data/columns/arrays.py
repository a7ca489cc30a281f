"""Turn a table's columns into arrays of numbers, for each role that a column can have."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ... import limits
from ...notices import InputError, counted, quoted
from ..spec import CLASSIFICATION, Spec
from ..table import arrow_text, as_label, as_labels, is_date, kind_of
from .roles import unfit_as_feature

GROUP_SUFFIX = r"(?:[_\-. ][A-Za-z]*\d+(?:\.[A-Za-z]{2,4})?|(?<=\d)[a-z])$"  # as in S01_1, S01-V1, S01_1.png and S01a
FEWEST_ROWS = 4
FEWEST_SITES = 3  # so that a fit without one of them still learns from more than one


def as_numbers(column: pd.Series) -> np.ndarray:
    """Return a column as floats. Dates count days, and an infinite value is a missing one."""
    if is_date(column):
        column = (pd.to_datetime(column, utc=True) - pd.Timestamp("1970", tz="UTC")) / pd.Timedelta(days=1)
    values = column.to_numpy(dtype=float, na_value=np.nan)
    values = np.where(np.isinf(values), np.nan, values)
    if (np.abs(values) > limits.LARGEST_VALUE).any():
        raise InputError(
            f"{quoted(column.name)} holds {np.nanmax(np.abs(values)):.3g}, and models cannot work with values beyond "
            f"{limits.LARGEST_VALUE:.0e}. Rescale the column, mark that value as missing, or leave the column out."
        )
    return values


def target_array(column: pd.Series, task: str) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return the target as amounts or as positions among its classes, and those classes."""
    name = quoted(column.name)
    kind = kind_of(column)
    if column.nunique() < 2:
        raise InputError(
            f"{name} holds only one class or value, {quoted(as_label(column.iloc[0]))}. Choose a target that varies."
        )
    if kind == "date":
        raise InputError(f"{name} holds dates, which cannot be a target. Choose another column, or read it as labels.")
    if task != CLASSIFICATION:
        if kind != "numeric":
            raise InputError(
                f"{name} holds labels such as {quoted(column.iloc[0])}, not amounts. Choose classification or, "
                "if they stand for numbers, read the column as numeric."
            )
        return as_numbers(column), ()
    codes, classes = pd.factorize(column if kind == "numeric" else as_labels(column), sort=True)
    if len(classes) > limits.CLASSES or len(classes) == len(column):
        remedy = "Choose regression" if kind == "numeric" else "Choose another target, or read this one as numbers"
        raise InputError(
            f"{name} has {len(classes):,} different values in {len(column):,} rows: too many to be classes. {remedy}."
        )
    return codes.astype(np.int16), tuple(as_label(label) for label in classes.tolist())


def group_labels(column: pd.Series, by_prefix: bool) -> pd.Series:
    """Return each row's group. By prefix, `S01_1` and `S01_2` are both `S01`."""
    labels = as_labels(column)
    if not by_prefix:
        return labels
    if kind_of(column) == "numeric" and len(cut := labels[labels.str.contains(GROUP_SUFFIX)]):
        raise InputError(
            f"{quoted(column.name)} holds numbers such as {quoted(cut.iloc[0])}, which ignoring a closing number would "
            "cut. Switch that off or, if they stand for a subject and a visit, read the column as categorical."
        )
    return labels.str.replace(GROUP_SUFFIX, "", regex=True)


def copied_columns(frame: pd.DataFrame, spec: Spec) -> list[str]:
    """Return the columns in which copies agree: the target and the features, but for one that numbers the rows."""
    features = spec.features or ()
    numbering = [name for name in features if frame[name].is_unique and unfit_as_feature(frame, name)]
    return [*(name for name in features if name not in numbering), spec.target]


def group_codes(frame: pd.DataFrame, spec: Spec) -> np.ndarray | None:
    """Return each row's group as a number, if rows are kept together."""
    groups = None
    if spec.group:
        if missing := int(frame[spec.group].isna().sum()):
            raise InputError(
                f"{counted(missing, 'row has', 'rows have')} no {quoted(spec.group)}. Fill it in, or choose no group."
            )
        groups = pd.factorize(group_labels(frame[spec.group], spec.group_by_prefix))[0]
    if spec.keep_copies_together:
        copies = frame.groupby(copied_columns(frame, spec), dropna=False, sort=False).ngroup().to_numpy()
        groups = copies if groups is None else _joined(groups, copies)
    if groups is not None and groups.max() + 1 < FEWEST_SITES:
        raise InputError(
            f"The rows form {counted(groups.max() + 1, 'group')}, and at least {FEWEST_SITES} are needed. "
            "Choose another group column."
        )
    return groups


def group_order(frame: pd.DataFrame, spec: Spec) -> np.ndarray | None:
    """Return each group's rank among the sorted labels, which is how scikit-learn's splitters number groups."""
    if not spec.group or spec.group_by_prefix or spec.keep_copies_together:
        return None
    is_first = ~group_labels(frame[spec.group], False).duplicated().to_numpy()
    return pd.factorize(frame[spec.group][is_first], sort=True)[0]


def _joined(groups: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Merge the groups that share a copied row."""
    from scipy.sparse import coo_array, csgraph

    size = 2 * len(groups)
    links = coo_array((np.ones(len(groups)), (groups, copies + len(groups))), shape=(size, size))
    return pd.factorize(csgraph.connected_components(links, directed=False)[1][groups])[0]


def time_ranks(column: pd.Series, order: tuple[str, ...] | None) -> np.ndarray:
    """Return each row's rank in time, which the rows of one moment share. `order` is that of an ordered category."""
    if order:
        column = column.map({label: rank for rank, label in enumerate(order)})
    elif kind_of(column) not in ("numeric", "date"):
        dates = pd.to_datetime(as_labels(column), format="ISO8601", errors="coerce", utc=True)
        if dates.isna().any():
            example = quoted(column[dates.isna()].iloc[0])
            raise InputError(
                f"{quoted(column.name)} holds {example}, which has no order in time. "
                "Choose a column of dates or numbers, or write its cells as in `2024-03-14`, `2024-03` or `2024Q1`."
            )
        column = dates
    ranks = pd.factorize(column, sort=True)[0]
    if ranks.max() + 1 < FEWEST_ROWS - 1:
        raise InputError(
            f"{quoted(column.name)} has too few different times to test on later rows. Choose another time column."
        )
    return ranks


def numeric_matrix(frame: pd.DataFrame, names: list[str]) -> np.ndarray:
    """Return `as_numbers` of these columns, as rows × columns.

    All are copied at once, and only the unusual ones are then looked at.
    """
    columns = frame[names]
    for name in columns.select_dtypes(["datetime", "datetimetz"]):
        columns[name] = as_numbers(frame[name])
    amounts = np.asfortranarray(columns.to_numpy(dtype=float, na_value=np.nan, copy=True))
    largest = np.fmax(np.fmax.reduce(amounts, axis=0), -np.fmin.reduce(amounts, axis=0))
    for position in np.flatnonzero(largest > limits.LARGEST_VALUE):
        amounts[:, position] = as_numbers(frame[names[position]])
    return amounts


def label_codes(frame: pd.DataFrame, names: list[str]) -> tuple[dict[str, tuple[str, ...]], np.ndarray]:
    """Return each column's labels in order, and rows × columns of positions among them.

    Missing is one past the last.
    """
    levels = {}
    codes = np.empty((len(frame), len(names)), dtype=np.int32, order="F")
    for position, name in enumerate(names):
        cells = arrow_text(as_labels(frame[name]))
        labels = cells.unique().drop_null().sort()
        levels[name] = tuple(labels.to_pylist())
        found = pc.index_in(cells, labels).to_numpy(zero_copy_only=False)
        codes[:, position] = np.where(np.isnan(found), len(labels), found)
    return levels, codes


def row_weights(column: pd.Series) -> np.ndarray:
    """Return how much each row counts, and refuse a column that does not say so for every row."""
    name = quoted(column.name)
    if kind_of(column) != "numeric":
        raise InputError(f"{name} holds no numbers, so it cannot weight the rows. Choose another column.")
    weights = as_numbers(column)
    for is_wrong, what in ((np.isnan(weights), "no value"), (weights < 0, "a value below 0")):
        if is_wrong.any():
            raise InputError(
                f"The weight column {name} has {what} in {counted(int(is_wrong.sum()), 'row')}. Give every row a "
                "weight of 0 or more, or take those rows out."
            )
    if np.count_nonzero(weights) < FEWEST_ROWS:
        raise InputError(f"Under {FEWEST_ROWS} rows have a weight above 0 in {name}. Choose another column.")
    return weights
