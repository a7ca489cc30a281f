"""Read the formats that declare their own columns: ARFF and Parquet."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import arff
import pandas as pd

from .... import limits
from ....notices import InputError, listed, quoted
from ...columns.kinds.cells import tidy
from ...table import Reading, ReadOptions, is_date
from ..frames import plain_frame
from ..layout.body import NO_ROWS, named, require_short_cells
from ..text import Text, as_text
from .parquet import open_parquet, parquet_frame

__all__ = [
    "ARFF_REPAIRS",
    "arff_weight",
    "open_parquet",
    "plain_arff_line",
    "read_arff",
    "read_parquet",
    "with_text_gaps",
]

_ATTRIBUTE = r"""(?im)^([ \t]*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""
# Unlike Weka, liac-arff knows no dates, cuts an integer attribute's 1.7 to 1, and wants a space after a keyword.
ARFF_REPAIRS = [
    (_ATTRIBUTE + r"date\b.*$", r"\1string"),
    (_ATTRIBUTE + r"integer\b", r"\1real"),
    (r"(?im)^([ \t]*@(?:attribute|relation))\t", r"\1 "),
]
_DECLARED_DATE = r"""(?i)\s*@attribute\s+('[^']*'|"[^"]*"|\S+)\s+date[ \t]+['"]?([yMdHms/.: -]+)['"]?\s*$"""
_JAVA_FIELD = re.compile(r"([a-zA-Z])\1*")
_JAVA_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S"}
_ARFF_FAULTS: dict[type, str] = {
    arff.BadRelationFormat: "a relation name that needs quotation marks",
    arff.BadAttributeFormat: "an attribute without a name and a type",
    arff.BadAttributeType: "an attribute of an unknown type",
    arff.BadAttributeName: "an attribute name that is already in use",
    arff.BadDataFormat: "another number of values than there are attributes",
    arff.BadNominalValue: "a label that its attribute does not declare",
    arff.BadNumericalValue: "a word where its attribute declares a number",
    csv.Error: f"a value longer than the limit of {limits.CELL_CHARACTERS:,} characters",
}
_WEIGHT_COLUMN = "sample_weight"
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
_BATCH_CELLS = 2_000_000  # as Python objects, cells take several times the memory that they do in a frame


def plain_arff_line(line: str) -> str:
    """Rewrite a line as liac-arff needs it.

    Weka also takes a closing comment, a row's weight in braces, and spaces or tabs between the values.
    """
    quotation = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
    line = line.strip()
    if "%" in line:
        line = re.sub(rf"({quotation})|(?:^|\s+)%.*", r"\1", line)
    if line.endswith("}") and not line.startswith("@"):
        line = re.sub(r"[\s,]+\{[\d.eE+-]+\}$", "", line)
    if line.startswith(("@", "{")):
        return line
    bare = re.sub(quotation, "", line) if "'" in line or '"' in line else line
    if "\t" in bare or "," not in bare:
        return ",".join(re.findall(rf"{quotation}|[^\s,]+", line))
    return line


def arff_weight(line: str) -> float:
    """Return the weight in braces that closes a row. A row without one has the weight 1."""
    stated = re.search(r"[\s,]\{([\d.eE+-]+)\}\s*(%[^'\"]*)?$", line)
    return float(stated[1]) if stated else 1.0


def with_text_gaps(line: str, texts: list[int]) -> str:
    """Mark as missing what a sparse row leaves out of these text columns.

    Such a row leaves out its zeros, and text has no zero.
    """
    if not (texts and line.startswith("{")):
        return line
    gaps = ", ".join(f"{column} ?" for column in texts)  # the row's own values come later, and so count
    return "{" + gaps + ("" if line[1:].strip() == "}" else ", ") + line[1:]


class _ArffLines:
    """This gives liac-arff the lines of an ARFF file as it needs them, and records how far it has read."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.number = 0
        self.line = ""
        self.date_formats: dict[str, str] = {}
        self.texts: list[int] = []  # the columns of text and dates, once they have been declared
        self.weights: list[float] = []  # of every line that is a row

    def __iter__(self) -> Iterator[str]:
        for line in self.text.lines():
            self.number += 1
            self.line = line.strip()
            plain = plain_arff_line(self.line)
            if plain and not plain.startswith("@"):
                self.weights.append(arff_weight(self.line))
            yield self._declaration(plain) if plain.startswith("@") else with_text_gaps(plain, self.texts)

    def _declaration(self, line: str) -> str:
        self._note_date_format(line)
        for pattern, replacement in ARFF_REPAIRS:
            line = re.sub(pattern, replacement, line)
        return line

    def _note_date_format(self, line: str) -> None:
        """Record a date column's format.

        A format with a field that is not listed here is guessed from the cells, like a CSV file's.
        """
        if declared := re.match(_DECLARED_DATE, line):
            name, form = declared.groups()
            if all(field[0] in _JAVA_FIELDS for field in _JAVA_FIELD.finditer(form)):
                in_python = _JAVA_FIELD.sub(lambda field: _JAVA_FIELDS[field[0]], form.strip())
                self.date_formats[name.strip("'\"")] = in_python

    @contextmanager
    def faults_explained(self) -> Iterator[None]:
        """Explain the faults of a call of liac-arff.

        It has no error of its own for a bad escape, or for an empty list of labels.
        """
        try:
            yield
        except (arff.ArffException, csv.Error, ValueError, IndexError) as error:
            fault = _ARFF_FAULTS.get(type(error), "text that does not belong there, or the file ends too soon")
            raise InputError(
                f"The ARFF file breaks its format: line {self.number:,} ({quoted(self.line[:60])}) has {fault}. "
                "Correct that line and try again."
            ) from error


def _arff_batches(lines: _ArffLines, parsed: dict[str, Any]) -> Iterator[pd.DataFrame]:
    """Yield the rows in batches.

    A sparse row stands for a label of any length in each column, so text is counted before it is written out.
    """
    types = [float if kind in ("NUMERIC", "REAL") else "str" for _, kind in parsed["attributes"]]
    size = 0
    while True:
        with lines.faults_explained():
            rows = list(islice(parsed["data"], _BATCH_CELLS // len(types)))
        if not rows:
            return
        columns = list(zip(*rows))
        size += sum(len(cell.encode()) for cells in columns for cell in cells if isinstance(cell, str))
        limits.require_text(size)
        typed = [pd.Series(cells, dtype=kind) for cells, kind in zip(columns, types)]
        yield pd.concat(typed, axis=1)


def read_arff(data: bytes, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    """Return the columns of a dense or sparse ARFF file. Dates are still text."""
    reading.assumed.append("Weka ARFF")
    text = as_text(data, options, reading)
    limits.require_shape(0, len(re.findall(rb"(?im)^[ \t]*@attribute", text.utf8)))
    lines = _ArffLines(text)
    with lines.faults_explained():
        parsed = arff.load(lines, return_type=arff.DENSE_GEN)  # reads as far as @data
    names = [name for name, _ in parsed["attributes"]]
    limits.require_lines(text.line_count() - lines.number, len(names), limits.CELLS)
    lines.texts = [column for column, (_, kind) in enumerate(parsed["attributes"]) if kind == "STRING"]
    reading.declared_dates = lines.date_formats
    batches = list(_arff_batches(lines, parsed))
    if not batches:
        raise InputError(NO_ROWS)
    frame = pd.concat(batches, ignore_index=True).set_axis(names, axis=1)
    has_weights = any(weight != 1 for weight in lines.weights)
    if has_weights:
        frame.insert(len(names), _WEIGHT_COLUMN, lines.weights, allow_duplicates=True)
    require_short_cells(frame)
    frame = named(frame, reading)
    if has_weights:
        reading.weight = frame.columns[-1]
        reading.set_aside = (reading.weight,)
        reading.assumed.append(f"the weights in braces as the column {quoted(reading.weight)}")
    return frame


def _without_row_numbers(frame: pd.DataFrame, index: list[str], reading: Reading) -> pd.DataFrame:
    """Leave an unnamed index out unless it holds dates, as for a DataFrame. Any other index is no feature."""
    names = {name: name for name in map(tidy, index) if name in frame}
    for name in [name for name in names if _UNNAMED_INDEX.fullmatch(name)]:
        if is_date(frame[name]) and "index" not in frame:
            frame = frame.rename(columns={name: "index"})
            names[name] = "index"
        else:
            del reading.kept_columns[frame.columns.get_loc(name)], names[name]
            frame = frame.drop(columns=name)
            reading.left_out.append("an unnamed index")
    reading.set_aside = tuple(names.values())
    if names:
        reading.assumed.append(f"{listed(reading.set_aside)} as the index and no feature")
    return frame


def read_parquet(data: bytes, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    """Return the columns of a Parquet file, typed as those of a DataFrame are."""
    reading.assumed.append("Parquet")
    frame, index = parquet_frame(data)
    frame = plain_frame(_without_row_numbers(named(frame, reading), index, reading), reading)
    require_short_cells(frame)
    return frame
