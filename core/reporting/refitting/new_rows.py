"""Predicts a second file, whose cells are read by the rules that the first one was."""

from dataclasses import dataclass, replace

import pandas as pd

from ...data.reading.read import read_bytes
from ...data.second_table.matching import read_alike
from ...data.table import Reading, ReadOptions, Table
from ...notices import InputError, Notice, counted, listed, quoted
from .final_model import FinalModel


@dataclass(frozen=True, eq=False)
class Predictions:
    """These are a model's predictions for new rows, with any notices about how the rows were read."""

    frame: pd.DataFrame  # the predictions, and then the file's own columns
    notices: list[Notice]


def _named_cells(
    data: bytes, name: str, table: Table, options: ReadOptions, model: FinalModel
) -> tuple[pd.DataFrame, Reading]:
    problem = model.problem
    headless = table.reading.format in ("text", "workbook") and not table.reading.header
    alike = replace(options, kinds={}, merge_labels=(), missing_in={}, sheet=None)
    attempts = [alike, ReadOptions(header=1, keep_footer=options.keep_footer), ReadOptions()]
    if headless:
        attempts.append(replace(alike, header=0))
    kinds = dict.fromkeys(["", *problem.levels], "text")  # with any type given, a text file's cells all stay text
    failure = None
    for attempt in attempts:
        try:
            new = read_bytes(data, name, replace(attempt, kinds=kinds), as_new_rows=True)
        except InputError as error:
            failure = failure or error
            continue
        cells, reading = new.frame, new.reading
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


def predict_file(model: FinalModel, data: bytes, name: str) -> Predictions:
    """Predict the rows of a file, which is read as the model's own table was."""
    dataset = model.dataset
    cells, reading = _named_cells(data, name, dataset.table, dataset.source.options, model)
    features, doubts = read_alike(dataset, cells, model.problem.features)
    notices = [Notice("reading", reading.summary()), *(each for each in reading.notices if not each.column), *doubts]
    if gaps := int(features.isna().any(axis=1).sum()):
        notices.append(
            Notice("missing", f"{counted(gaps, 'row has', 'rows have')} missing values, handled as in training.")
        )
    return Predictions(pd.concat([model.predictions(features), cells], axis=1), notices)
