"""Type two common kinds of text column quickly, where they leave no doubt.

Each function gives what `TextColumn` would, or None for any other column. The `thousands` option of pandas cannot
replace them, since it reads 1,5 as 15.
"""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...table import Conversion, Reading, ReadOptions, arrow_text, label_kind
from .cells import MISSING
from .numbers import OTHER_MARK, parse_numbers, simple_number
from .slips import slips_among
from .spellings import by_essence

_FIRST_ROWS = 500
_MOST_LABELS = 30
_PLAIN_WORD = re.compile(r"(?!true$|false$|(sub)?totals?$)[a-z]+", re.IGNORECASE | re.ASCII)


def plain_labels(raw: pd.Series, options: ReadOptions) -> tuple[pd.Series, Conversion] | None:
    """Type a column of a few different words with none missing, as in a wide table of genotypes or answers."""
    if raw.dtype != "str":
        return None
    cells = arrow_text(raw)
    if cells.null_count or not _PLAIN_WORD.fullmatch(cells[0].as_py()):
        return None
    distinct, counts = cells.value_counts().flatten()
    if len(distinct) > _MOST_LABELS:
        return None
    labels = distinct.to_pylist()
    are_words = all(map(_PLAIN_WORD.fullmatch, labels))
    are_present = MISSING.isdisjoint(labels) and set(options.missing).isdisjoint(labels)
    are_unlike = len(by_essence(labels)) == len(labels)
    if not (are_words and are_present and are_unlike) or slips_among(dict(zip(labels, counts.to_pylist()))):
        return None
    return raw, Conversion(label_kind(len(labels), len(cells)))


def grouped_numbers(raw: pd.Series, options: ReadOptions, reading: Reading) -> tuple[pd.Series, Conversion] | None:
    """Type a long column of numbers such as 1,234.5, whose first cells show which mark is which."""
    if raw.dtype != "str" or len(raw) <= _FIRST_ROWS or options.missing or reading.format == "arff":
        return None
    cells = arrow_text(raw)
    first = [cell for cell in cells[:_FIRST_ROWS].to_pylist() if cell]
    if not any("." in cell and "," in cell for cell in first):
        return None
    decimal = parse_numbers(first, options.decimal, ".").decimal
    is_number = pc.match_substring_regex(cells, f"^{simple_number(decimal)}$").fill_null(False)
    markers = cells.filter(pc.invert(is_number)).fill_null("").unique()
    if len(markers) > len(MISSING) or not MISSING.issuperset(markers.to_pylist()):
        return None
    if len(markers):
        cells = pc.if_else(is_number, cells, None)
    digits = pc.replace_substring(cells, OTHER_MARK[decimal], "")
    if decimal == ",":
        digits = pc.replace_substring(digits, ",", ".")
    values = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return pd.Series(values), Conversion("numeric", decimal, decorated=True, markers=tuple(markers.to_pylist()))
