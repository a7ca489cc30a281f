"""Give a second table's columns the types and spellings of a first one's."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from ...notices import InputError, Notice, counted, listed, quoted
from ..columns.arrays import as_numbers
from ..columns.kinds.cells import MISSING, NO_NUMBER, tidy, unquoted
from ..columns.kinds.conversion import BOUND
from ..columns.kinds.dates import parse_dates
from ..columns.kinds.numbers import parse_numbers, without_multiples
from ..columns.kinds.periods import period_form
from ..columns.kinds.spellings import respelled
from ..columns.kinds.survey_codes import code_notices, codes_in
from ..columns.questions import codes_matter
from ..dataset import Dataset, Source
from ..table import Conversion, Table, as_labels, is_date, is_numeric, kind_of


def _values(texts: list[str], how: Conversion, name: str) -> np.ndarray:
    """Read distinct cells as numbers or dates.

    The first file's spelling settles whatever the cells themselves leave open.
    """
    if how.kind == "date":
        dates = parse_dates(texts, None, how.date_format or "ISO8601")
        if dates is None or dates.values.isna().all():
            dates = parse_dates(texts, how.date_format.startswith("%d"), period_form(texts) or "")
        return as_numbers(pd.Series(dates.values, name=name)) if dates else np.full(len(texts), np.nan)
    factors = np.ones(len(texts))
    if how.multiples:
        cells, factors = without_multiples(pd.Index(texts))
        texts = cells.tolist()
    bare = [text.replace(how.unit, "").strip() for text in texts] if how.unit else texts
    numbers = parse_numbers(bare, None, how.decimal)
    # Amounts in another unit are not the amounts that the model learned from.
    return np.full(len(texts), np.nan) if numbers.unit else numbers.values * factors


def _numbers(column: pd.Series, how: Conversion, notices: list[Notice]) -> np.ndarray:
    name = str(column.name)
    if column.dtype.kind in ("M" if how.kind == "date" else "iuf"):
        values = as_numbers(column)
    else:
        cells = as_labels(column).map(lambda cell: unquoted(tidy(cell)), na_action="ignore")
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
        if cell in seen:
            return cell
        label = how.renamed.get(cell.strip(), unquoted(tidy(cell)))
        if label in absent:
            return np.nan
        return known.get(label.lower(), label)

    seen = set(levels)
    absent = {*MISSING, *how.markers} - seen
    labels = as_labels(column).astype(object).map(read, na_action="ignore").astype(object)
    labels = labels.replace(respelled(labels.dropna().unique(), seen))
    if unseen := sorted(set(labels.dropna()) - seen):
        message = (
            f"{quoted(column.name)} has labels that the model never saw, in "
            f"{counted(int(labels.isin(unseen).sum()), 'row')}: "
            f"{listed(unseen, 3)}. Foldwise's preprocessing counts them as none of the known labels."
        )
        notices.append(Notice("unseen-label", message, str(column.name), serious=True))
    return labels


def _typed_like(values: np.ndarray, ours: pd.Series) -> pd.Series:
    if is_date(ours):
        return pd.Series(pd.to_datetime(values, unit="D")).dt.round("ms")
    is_whole = ours.dtype.kind in "iu" and (values == np.round(values)).all()
    return pd.Series(values.astype(np.int64) if is_whole else values)


def _with_truth_values_like(ours: pd.Series, theirs: pd.Series) -> pd.Series:
    """Spell their truth values like ours: one table may write True and False where the other writes 1 and 0."""
    if is_numeric(ours) and theirs.dtype == "str" and theirs.dropna().isin(["True", "False"]).all():
        return theirs.map({"True": 1.0, "False": 0.0}).astype(float)
    if ours.dtype == "str" and ours.dropna().isin(["True", "False"]).all():
        return as_labels(theirs).replace({"1": "True", "0": "False"})
    return theirs


def read_alike(first: Dataset, cells: pd.DataFrame, names: Iterable[str]) -> tuple[pd.DataFrame, list[Notice]]:
    """Return these columns of `cells`, in the first table's order, and the doubts that reading them raised."""
    wanted = set(names)
    notices: list[Notice] = []
    columns = {}
    for name, ours in first.table.frame.items():
        if name not in wanted:
            continue
        how = first.table.reading.conversions.get(name) or Conversion(kind_of(ours))
        how = replace(how, markers=(*how.markers, *first.source.options.missing))
        theirs = _with_truth_values_like(ours, cells[name])
        if is_numeric(ours) or is_date(ours):
            columns[name] = _typed_like(_numbers(theirs, how, notices), ours)
            continue
        expects_repeats = how.kind != "text" and name in first.problem.features
        levels = tuple(ours.dropna().unique())
        columns[name] = _labels(theirs, how, levels, notices if expects_repeats else []).astype("str")
    codes = {name: codes_in(column.to_numpy()) for name, column in columns.items() if is_numeric(column)}
    return pd.DataFrame(columns), [*notices, *code_notices(codes, first.source.options)]


def _labelled_like(ours: pd.Series, theirs: pd.Series, how: Conversion) -> tuple[pd.Series, Conversion]:
    known = set(ours.dropna().unique())
    if lost := [marker for marker in how.markers if marker in known and marker in MISSING]:
        if len(how.markers) > 1:
            raise InputError(
                f"{quoted(lost[0])} is a label of {quoted(ours.name)} in the first table, but here it cannot be told "
                "from the missing cells. Give that label another name in both tables."
            )
        theirs = theirs.fillna(lost[0])
        how = replace(how, markers=())
    spelled = respelled(theirs.dropna().unique(), known)
    renamed = {written: spelled.get(label, label) for written, label in how.renamed.items()}
    return theirs.replace(spelled), replace(how, renamed=renamed | spelled)


def with_labels_of(first: Table, second: Source) -> Source:
    """Give a second table that was read on its own the first one's labels: its `NA`, and its `yes` for `Yes`."""
    table = second.table
    frame = table.frame.copy(deep=False)
    conversions = dict(table.reading.conversions)
    for name in first.frame.select_dtypes("str").columns.intersection(list(conversions)):
        if frame[name].dtype == "str" and first.kinds.get(name) == "categorical":
            frame[name], conversions[name] = _labelled_like(first.frame[name], frame[name], conversions[name])
    if conversions == table.reading.conversions:
        return second
    reading = replace(table.reading, conversions=conversions)
    return replace(second, table=replace(table, frame=frame, reading=reading))


def require_plain_amounts(first: Dataset, second: Table, amounts: pd.Series) -> None:
    """Refuse a second table's target for what a first one's would be asked about. `amounts` are it, as read."""
    name = first.problem.spec.target
    if first.problem.classes:
        return
    codes = tuple(code for code in codes_in(amounts.to_numpy()) if not (first.table.frame[name] == float(code)).any())
    unread = as_labels(second.frame[name][amounts.isna()]).dropna().unique()
    how = first.table.reading.conversions.get(name, Conversion("numeric"))
    bounds = [cell for cell in unread if BOUND.search(cell) and second.frame[name].dtype == "str"]
    if name in second.reading.conversions:
        bounds += second.reading.conversions[name].doubts.get("words-in-numbers", ())
    bounds = [cell for cell in bounds if cell not in how.markers and name not in first.source.options.kinds]
    if cells := bounds or (codes if codes and codes_matter(amounts, codes) else ()):
        raise InputError(
            f"The target {quoted(name)} holds {listed(cells, 3)}, unlike the amounts that the model learned from. "
            "Correct such cells or, to drop their rows, empty them or read them as missing."
        )
