"""Formats that declare their own columns: ARFF and Parquet."""

import io
import re

import arff
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .. import limits
from ..notices import InputError, quoted
from .cells import tidy
from .delimited import as_utf8
from .layout import unique_names
from .table import Reading, ReadOptions

_ATTRIBUTE = r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""
# Unlike Weka, liac-arff knows no dates, cuts an integer attribute's 1.7 to 1, and wants a space after a keyword.
ARFF_REPAIRS = [
    (_ATTRIBUTE + r"date\b.*$", r"\1string"),
    (_ATTRIBUTE + r"integer\b", r"\1real"),
    (r"(?im)^(\s*@(?:attribute|relation))\t", r"\1 "),
]
_DECLARED_DATE = r"""(?im)^\s*@attribute\s+('[^']*'|"[^"]*"|\S+)\s+date[ \t]+['"]?([yMdHms/.: -]+)['"]?\s*$"""
_JAVA_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S"}


def _declared_dates(text: str) -> dict[str, str]:
    """Formats with a field that is not listed here are guessed from the cells, like a CSV file's."""
    return {
        name.strip("'\""): re.sub(r"([a-zA-Z])\1*", lambda field: _JAVA_FIELDS[field[0]], form.strip())
        for name, form in re.findall(_DECLARED_DATE, text)
        if all(field[0] in _JAVA_FIELDS for field in re.finditer(r"([a-zA-Z])\1*", form))
    }


def _named(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    reading.width = frame.shape[1]
    reading.kept_columns = list(range(reading.width))
    return frame.set_axis(unique_names([tidy(str(name)) for name in frame.columns], reading), axis=1)


def read_arff(data: bytes, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    reading.assumed.append("Weka ARFF")
    text = as_utf8(data, options, reading).decode()
    limits.require_shape(text.count("\n"), len(re.findall(r"(?im)^\s*@attribute", text)))
    reading.declared_dates = _declared_dates(text)
    for pattern, replacement in ARFF_REPAIRS:
        text = re.sub(pattern, replacement, text)
    try:
        parsed = arff.loads(text)
    except arff.ArffException as error:
        raise InputError(f"The ARFF file breaks its format: {quoted(error)} Correct that line and try again.") from None
    frame = pd.DataFrame(parsed["data"], columns=[name for name, _ in parsed["attributes"]], dtype=object)
    numeric = ("NUMERIC", "REAL")
    return _named(
        frame.astype({name: float if kind in numeric else "str" for name, kind in parsed["attributes"]}), reading
    )


def open_parquet(data: bytes) -> pa.Table:
    """Read Parquet, refusing one that unpacks too far before the memory is spent."""
    metadata = pq.read_metadata(io.BytesIO(data))
    if metadata.num_rows * metadata.num_columns * 8 > limits.UNPACKED_BYTES:
        limits.require_unpacked(metadata.num_rows * metadata.num_columns * 8)
    limits.require_unpacked(sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups)))
    # Repeated strings are stored once, so their true size shows only in their dictionary form.
    schema = metadata.schema.to_arrow_schema()
    strings = [field.name for field in schema if field.type in (pa.string(), pa.large_string(), pa.binary())]
    table = pq.ParquetFile(io.BytesIO(data), read_dictionary=strings).read()
    table.validate(full=True)
    chunks = [chunk for column in table.columns if pa.types.is_dictionary(column.type) for chunk in column.chunks]
    texts = [chunk for chunk in chunks if not pa.types.is_primitive(chunk.type.value_type)]
    limits.require_unpacked(
        sum(pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in texts)
    )
    return table.cast(schema)


def read_parquet(data: bytes, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    reading.assumed.append("Parquet")
    metadata = pq.read_metadata(io.BytesIO(data))
    limits.require_shape(metadata.num_rows, metadata.num_columns)
    table = open_parquet(data)
    frame = _named(table.to_pandas(ignore_metadata=True), reading)
    for name, kind in zip(frame.columns, table.schema.types):
        if pa.types.is_decimal(kind) and kind.scale > 0:  # whole ones may be codes, too long for a float
            frame[name] = frame[name].astype(float)
    for name in frame.select_dtypes("datetimetz"):
        frame[name] = frame[name].dt.tz_convert(None)
    return frame
