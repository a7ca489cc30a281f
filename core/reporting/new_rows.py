"""Predict a second file, whose cells are read by the rules that the first one was."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.cells import MISSING, NO_NUMBER, tidy
from ..data.dates import parse_dates
from ..data.delimited import read_delimited
from ..data.numbers import parse_numbers
from ..data.problem import as_numbers
from ..data.read import read_bytes
from ..data.refusals import OneColumn
from ..data.table import Conversion, Reading, ReadOptions, Table, as_labels
from ..notices import InputError, Notice, counted, listed, quoted
from .final_model import FinalModel


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a model says of new rows, and any doubt about how they were read."""

    frame: pd.DataFrame  # the predictions, and then the file's own columns
    notices: list[Notice]


def _cells(
    data: bytes, name: str, options: ReadOptions, labels: list[str], one_feature: bool
) -> tuple[pd.DataFrame, Reading]:
    """Untyped where the format allows: a few new rows are too few to guess types from."""
    try:
        table = read_bytes(data, name, options)
    except OneColumn:
        if not one_feature:
            raise
    else:
        if table.reading.format != "text":
            kinds = {column: "text" for column in labels if column in table.frame}
            table = read_bytes(data, name, replace(options, kinds=kinds))
            return table.frame, table.reading
    reading = Reading("text")
    # With any type given, the reader leaves every cell as text.
    return read_delimited(data, replace(options, kinds={"": "text"}), reading), reading


def _named_cells(
    data: bytes, name: str, table: Table, options: ReadOptions, model: FinalModel
) -> tuple[pd.DataFrame, Reading]:
    problem = model.problem
    headless = table.reading.format in ("text", "workbook") and not table.reading.header
    alike = replace(options, kinds={}, merge_labels=(), sheet=None)
    attempts = [alike, ReadOptions(header=1, keep_footer=options.keep_footer), ReadOptions()]
    if headless:
        attempts.append(replace(alike, header=0))
    failure = None
    for attempt in attempts:
        try:
            cells, reading = _cells(data, name, attempt, list(problem.levels), len(problem.features) == 1)
        except InputError as error:
            failure = failure or error
            continue
        if headless and not reading.header:
            # Without names, only the number of columns can tell whether the target is among them.
            layouts = (table.frame.columns, table.frame.columns.drop(problem.spec.target))
            if (names := next((names for names in layouts if len(names) == cells.shape[1]), None)) is None:
                raise InputError(
                    f"{quoted(name)} has no header and {counted(cells.shape[1], 'column')}. Give it the "
                    f"{len(layouts[0])} columns of {quoted(table.name)} in their order, with or without the target."
                )
            cells = cells.set_axis(names, axis=1)
        if not (absent := [column for column in problem.features if column not in cells]):
            return cells, reading
        failure = failure or InputError(
            f"{quoted(name)} lacks {counted(len(absent), 'column')} that the model needs: {listed(absent, 12)}. "
            f"Its columns are {listed(cells.columns, 12)}. Add or rename them, and upload it again."
        )
    assert failure is not None
    raise failure


def _values(texts: list[str], how: Conversion, name: str) -> np.ndarray:
    """Of distinct cells. The first file's spelling settles whatever the cells themselves leave open."""
    if how.kind == "date":
        dates = parse_dates(texts, None, how.date_format or "ISO8601")
        if dates is None or dates.values.isna().all():
            dates = parse_dates(texts, how.date_format.startswith("%d"))
        return as_numbers(pd.Series(dates.values, name=name)) if dates else np.full(len(texts), np.nan)
    bare = [text.replace(how.unit, "").strip() for text in texts] if how.unit else texts
    numbers = parse_numbers(bare, None, how.decimal)
    # Amounts in another unit are not the amounts that the model learned from.
    return np.full(len(texts), np.nan) if numbers.unit else numbers.values


def _numbers(column: pd.Series, how: Conversion, notices: list[Notice]) -> np.ndarray:
    name = str(column.name)
    if column.dtype.kind in ("M" if how.kind == "date" else "iuf"):
        values = as_numbers(column)
    else:
        cells = as_labels(column).map(tidy, na_action="ignore")
        cells = cells.mask(cells.isin({*MISSING, *how.markers}) | cells.astype("str").str.lower().isin(NO_NUMBER))
        texts = cells.dropna().unique().tolist()
        found = pd.Series(_values(texts, how, name) if texts else [], texts, dtype=float)
        if unread := found.index[found.isna()].tolist():
            kind = "dates" if how.kind == "date" else "numbers"
            message = (
                f"{quoted(name)} holds {listed(unread, 3)}, which cannot be read like the {kind} "
                "that the model learned from."
            )
            if found.isna().all():
                raise InputError(f"{message} Write them as in the first file.")
            notices.append(Notice("unreadable", f"{message} Such cells count as missing.", name, serious=True))
        values = as_numbers(cells.astype(object).map(found).astype(float))
    return np.where(np.isin(values, how.missing_values), np.nan, values)


def _labels(column: pd.Series, how: Conversion, levels: tuple[str, ...], notices: list[Notice]) -> pd.Series:
    known = {label.lower(): label for label in levels if label in ("True", "False")}

    def read(cell: str) -> str | float:
        label = how.renamed.get(cell.strip(), tidy(cell))
        if label in absent:
            return np.nan
        return known.get(label.lower(), label)

    absent = {*MISSING, *how.markers} - set(levels)
    labels = as_labels(column).astype(object).map(read, na_action="ignore").astype(object)
    if unseen := sorted(set(labels.dropna()) - set(levels)):
        message = (
            f"{quoted(column.name)} has labels that the model never saw, in "
            f"{counted(int(labels.isin(unseen).sum()), 'row')}: "
            f"{listed(unseen, 3)}. They count as none of the known labels."
        )
        notices.append(Notice("unseen-label", message, str(column.name), serious=True))
    return labels


def predict_file(model: FinalModel, data: bytes, name: str) -> Predictions:
    """The file is read as the model's own table was."""
    table = model.dataset.table
    options = model.dataset.source.options
    problem = model.problem
    cells, reading = _named_cells(data, name, table, options, model)
    notices = [Notice("reading", reading.summary()), *(notice for notice in reading.notices if not notice.column)]
    columns = {}
    for feature in (*problem.numeric_names, *problem.levels):
        how = table.reading.conversions[feature]
        how = replace(how, markers=(*how.markers, *options.missing))
        if feature in problem.levels:
            columns[feature] = _labels(cells[feature], how, problem.levels[feature], notices)
        else:
            columns[feature] = pd.Series(_numbers(cells[feature], how, notices))
    features = pd.DataFrame(columns)
    if gaps := int(features.isna().any(axis=1).sum()):
        notices.append(
            Notice("missing", f"{counted(gaps, 'row has', 'rows have')} missing values, handled as in training.")
        )
    return Predictions(pd.concat([model.predictions(features), cells], axis=1), notices)
