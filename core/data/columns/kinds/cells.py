"""Recognise what a single cell holds."""

import re
import unicodedata

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!")
MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "N/a", "NaN", "nan", "NULL", "null", "<NA>", *SPREADSHEET_ERRORS})
# These may be labels, so they mean "missing" only among numbers or dates.
NO_NUMBER = frozenset({"-", "--", "–", "—", ".", "..", "none", "na", "n.a.", "n/a", "nan", "nat", "null", "missing"})

CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩]|(?:CHF|EUR|GBP|USD)\b)"
PLAIN_NUMBER = re.compile(r"[+-]?([0-9]+(?:\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_AMOUNT = re.compile(rf"[(+\-−<>≤≥]?{CURRENCY}?\s?[-−]?[.,]?\d[\d.,'’\s]*([eE][+-]?\d+)?\s?(%|{CURRENCY})?[)-]?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{{4}}|\d\d)|\d\d?[-/ ]{_MONTH}[-/ ,]+\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}}|{_MONTH}[- ]\d{{4}}|(?:19|20)\d\d-[01]\d"
    rf"|\d\d?{_MONTH}\d{{4}}|(?=\w{{3}}-){_MONTH}-\d\d)(?:[T ,]+\d\d?:\d\d.*)?",
    re.IGNORECASE,
)

Row = list[str]


def filled(row: Row) -> int:
    """Count the cells of a row that are not empty."""
    return len(row) - row.count("")


def cell_at(row: Row, column: int) -> str:
    """Return a row's cell in this column. A short row's last cells are empty."""
    return row[column] if column < len(row) else ""


def tidy(text: str) -> str:
    """Remove the differences that nobody can see."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def unquoted(cell: str) -> str:
    """Remove the single quotation marks that Weka and SQL put around a value."""
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == "'" and "'" not in cell[1:-1]
    return cell[1:-1] if is_quoted else cell


def is_value(cell: str) -> bool:
    """Return whether a cell is a number or a date, which a column's name seldom is."""
    return bool(_AMOUNT.fullmatch(cell) or DATE.fullmatch(cell))


def is_word(cell: str) -> bool:
    """Return whether a cell is neither a value nor a marker for a missing one."""
    return cell not in MISSING and not is_value(cell)
