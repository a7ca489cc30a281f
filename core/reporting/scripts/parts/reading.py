"""Functions that turn a file's bytes into cells, and cells into typed columns, as Foldwise read them."""

import io
import re
from collections.abc import Sequence
from typing import Any

import arff
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from python_calamine import CalamineWorkbook
from scipy.sparse import coo_array, csgraph

from ....data.columns.kinds.dates import FIRST_SHORT_YEAR, ZONE
from ....data.columns.kinds.numbers import MULTIPLE, MULTIPLES
from ....data.columns.kinds.periods import period_starts
from ....data.reading.formats.declared import ARFF_REPAIRS, arff_weight, plain_arff_line, with_text_gaps
from ....data.reading.formats.parquet import as_written


def text_cells(data: bytes, encoding: str, separator: str, width: int, skipped: int) -> pd.DataFrame:
    """Return the cells of a delimited file below its first `skipped` lines, all as text."""
    with io.StringIO(data.decode(encoding).removeprefix("\ufeff"), newline="") as file:
        text = "".join(file.readlines()[skipped:]).replace("\0", "")
    return pd.read_csv(
        io.StringIO(text), sep=separator, header=None, names=range(width), dtype=str,
        keep_default_na=False, skipinitialspace=True, skip_blank_lines=False,
    )  # fmt: skip


def sheet_cells(data: bytes, name: str, skipped: int, merged: bool) -> pd.DataFrame:
    """Return a sheet's cells below its first `skipped` rows. With `merged`, a merged cell fills all its rows."""
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_name(name, load_merged_cells=merged)
    rows = sheet.to_python(skip_empty_area=False)
    if merged:
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
            if left == right < len(rows[0]) and top >= skipped:
                for row in rows[top : bottom + 1]:
                    row[left] = rows[top][left]
    return pd.DataFrame(rows[skipped:], dtype=object)


def arff_cells(data: bytes, encoding: str) -> pd.DataFrame:
    """Return the cells of an ARFF file."""
    with io.StringIO(data.decode(encoding).removeprefix("\ufeff"), newline=None) as file:
        text = "\n".join(map(plain_arff_line, file))
    for pattern, replacement in ARFF_REPAIRS:  # what liac-arff would misread
        text = re.sub(pattern, replacement, text)
    attributes = arff.loads(text, return_type=arff.DENSE_GEN)["attributes"]
    texts = [column for column, (_, kind) in enumerate(attributes) if kind == "STRING"]
    text = "\n".join(with_text_gaps(line, texts) for line in text.split("\n"))
    return pd.DataFrame(arff.loads(text)["data"], dtype=object)


def arff_weights(data: bytes, encoding: str) -> list[float]:
    """Return the weight of each row of an ARFF file."""
    with io.StringIO(data.decode(encoding).removeprefix("\ufeff"), newline=None) as file:
        return [arff_weight(line) for line in file if plain_arff_line(line)[:1] not in ("", "@")]


def parquet_cells(data: bytes) -> pd.DataFrame:
    """Return the cells of a Parquet file, with its columns numbered."""
    frame = as_written(pq.read_table(io.BytesIO(data)))
    return frame.set_axis(range(frame.shape[1]), axis=1).astype(object)


def as_text(cell: Any) -> str:
    """Return a cell as text, and a whole number without its ".0"."""
    whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16
    return str(int(cell) if whole else cell)


def with_decimal_comma(cell: Any) -> Any:
    """Write a stored number like the text beside it, which has decimal commas."""
    return as_text(cell).replace(".", ",") if isinstance(cell, float) else cell


def labels(cells: pd.Series, missing: list[str], renamed: dict[str, str] | None = None) -> pd.Series:
    """Return the labels, with gaps for the `missing` ones and with any other spellings renamed."""
    return cells.mask(cells.isin(missing)).replace(renamed or {})


def numbers(cells: pd.Series, decimal: str = ".", missing: Sequence[Any] = ()) -> pd.Series:
    """Return the numbers, with gaps for the `missing` ones and for whatever is no finite number."""
    cells = cells.mask(cells.isin(missing))
    if decimal == ",":
        cells = cells.mask(cells.str.contains(".", regex=False)).str.replace(",", ".")
    values = pd.to_numeric(cells, errors="coerce")
    return values.mask(np.isinf(values) | values.isin(missing))


def amounts(cells: pd.Series, decimal: str = ".", unit: str = "", missing: Sequence[Any] = ()) -> pd.Series:
    """Read numbers that have a unit, marks between the thousands, or brackets for a minus sign."""
    cells = cells.mask(cells.isin(missing)).str.normalize("NFKC").str.replace("[−–]", "-", regex=True).str.strip("'")
    cells = cells.str.replace(unit, "").str.strip() if unit else cells
    cells = cells.str.replace(r"^\(\s*(.*?)\s*\)$", r"-\1", regex=True).str.replace(r"^(.*)-$", r"-\1", regex=True)
    mark = "[ '’.]" if decimal == "," else "[ '’,]"
    grouped = cells.str.fullmatch(rf"[+-]?[1-9]\d?\d?(,\d\d)*({mark}\d\d\d)+([{decimal}]\d*)?")
    return numbers(cells.mask(grouped, cells.str.replace(mark, "", regex=True)), decimal, missing)


def multiples(cells: pd.Series, decimal: str = ".", unit: str = "", missing: Sequence[Any] = ()) -> pd.Series:
    """Read amounts that may be shortened, as 1.5k is for 1,500."""
    cells = cells.mask(cells.isin(missing)).str.normalize("NFKC").str.replace("[−–]", "-", regex=True).str.strip("'")
    factors = cells.str.extract(MULTIPLE, expand=False).map(MULTIPLES).astype(float).fillna(1)
    return factors * amounts(cells.str.replace(MULTIPLE, "", regex=True), decimal, unit, missing)


def dates(cells: pd.Series, format: str) -> pd.Series:
    """Read dates in this format, as UTC."""
    cells = cells.str.strip("'").str.replace(ZONE, r"\1", regex=True)  # without the zone's name
    values = pd.to_datetime(cells, format=format, errors="coerce", utc=True)
    is_a_century_late = ("%y" in format) & (values.dt.year >= FIRST_SHORT_YEAR + 100)
    return values.mask(is_a_century_late, values - pd.DateOffset(years=100))


def periods(cells: pd.Series, pattern: str) -> pd.Series:
    """Read periods, such as quarters, as the dates on which they start."""
    return period_starts(cells.str.strip("'"), pattern).dt.tz_localize("UTC")


def joined(groups: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Return each row's group, after joining any groups that hold copies of the same row."""
    size = len(groups)
    links = coo_array((np.ones(size), (groups, copies + size)), shape=(2 * size, 2 * size))
    return pd.factorize(csgraph.connected_components(links, directed=False)[1][groups])[0]
