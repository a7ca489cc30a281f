"""Measure a Parquet file before it is unpacked, since a small file can stand for a huge table."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .... import limits
from ....notices import InputError, quoted
from ...table import as_labels
from ..frames import with_long_numbers
from ..refusals import Damaged

_NUMBER_BYTES = 8
_FEWEST_ROWS = 32  # in a batch; fewer would take minutes in a long table
_MOST_ROWS = 1_000


@contextmanager
def _faults_explained() -> Iterator[None]:
    """Explain the faults of a call of Arrow, which reports bytes that make no sense as an OSError."""
    try:
        yield
    except (pa.ArrowInvalid, OSError, UnicodeDecodeError) as error:
        raise Damaged("its Parquet content is cut short or garbled") from error
    except pa.ArrowNotImplementedError as error:
        raise InputError(
            f"The Parquet file uses a feature that Foldwise cannot read: {quoted(error)}. Save the table as CSV."
        ) from error


def _open(data: bytes, as_dictionaries: list[str] | None = None) -> pq.ParquetFile:
    with _faults_explained():
        return pq.ParquetFile(pa.BufferReader(data), read_dictionary=as_dictionaries)


def _stored_columns(file: pq.ParquetFile) -> list[pq.ColumnSchema]:
    """Return the columns as stored. A list or a record is stored as a column for each of its fields."""
    return [file.schema.column(position) for position in range(file.metadata.num_columns)]


def _group_bytes(file: pq.ParquetFile) -> list[int]:
    """Return the size of each row group. Arrow ends the process if asked about one column of a garbled group."""
    return [file.metadata.row_group(group).total_byte_size for group in range(file.metadata.num_row_groups)]


def _declared_bytes(file: pq.ParquetFile) -> int:
    """Return what the file says that it unpacks to, counting a repeated text only once."""
    row_bytes = sum(max(column.length, _NUMBER_BYTES) for column in _stored_columns(file))
    return max(file.metadata.num_rows * row_bytes, sum(_group_bytes(file)))


def _written_out(array: pa.Array) -> int:
    """Return the bytes of an array's values, counting a value from a dictionary as often as it is used."""
    if isinstance(array, pa.StructArray):
        return sum(_written_out(field) for field in array.flatten())
    if pa.types.is_nested(array.type):
        return _written_out(array.values)
    if isinstance(array, pa.DictionaryArray):
        with _faults_explained():
            array.validate(full=True)
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    return int(array.nbytes)


def _as_dictionaries(data: bytes, paths: list[str]) -> pa.Table | None:
    """Return the columns of text with their repeats not written out, or None if their storage rules this out."""
    file = _open(data, paths)
    with _faults_explained(), suppress(OSError):  # if it is damage, reading in batches meets it again
        return file.read(paths, use_threads=False)
    return None


def _in_batches(file: pq.ParquetFile, path: str) -> Iterator[pa.Array]:
    """Yield a column in batches.

    No value is longer than the row group that stores it, which tells how many rows are safe to write out.
    """
    longest = max([1, *_group_bytes(file)])
    rows = int(np.clip(limits.TEXT_BYTES // longest, _FEWEST_ROWS, _MOST_ROWS))
    with _faults_explained():
        for batch in file.iter_batches(rows, columns=[path], use_threads=False):
            yield from batch.columns


def _text_arrays(data: bytes) -> Iterator[pa.Array]:
    """Yield all text and lists of a file, whose size it does not declare, in pieces that are safe to hold in memory."""
    file = _open(data)
    texts = []
    others = []
    for column in _stored_columns(file):
        is_bytes = column.physical_type == "BYTE_ARRAY"
        if is_bytes and column.logical_type.type in ("STRING", "NONE"):
            texts.append(column.path)
        elif is_bytes or column.max_repetition_level > 0:
            others.append(column.path)
    table = _as_dictionaries(data, texts)
    if table is None:
        others += texts
    else:
        yield from (chunk for column in table.columns for chunk in column.chunks)
    for path in others:
        yield from _in_batches(file, path)


def _unpack(file: pq.ParquetFile) -> pa.Table:
    with _faults_explained():
        table = file.read(use_threads=False)
        table.validate(full=True)
    return table


def open_parquet(data: bytes) -> pa.Table:
    """Read Parquet, refusing one that unpacks too far before the memory is spent."""
    file = _open(data)
    limits.require_unpacked(_declared_bytes(file))
    for size in accumulate(map(_written_out, _text_arrays(data))):
        limits.require_unpacked(size)
    return _unpack(file)


def _is_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or pa.types.is_fixed_size_binary(kind)


def as_written(table: Any) -> pd.DataFrame:
    """Return the columns of an Arrow table, with the types that pandas noted and Parquet itself does not keep."""
    frame = with_long_numbers(table.replace_schema_metadata().to_pandas(use_threads=False), table)
    for about in (table.schema.pandas_metadata or {}).get("columns", []):
        name = about.get("field_name")
        if list(frame).count(name) != 1:
            continue
        if about["pandas_type"] == "categorical" and frame[name].dtype != "category":
            frame[name] = pd.Categorical(frame[name], ordered=about["metadata"]["ordered"])
        if about["numpy_type"].startswith("period[") and frame[name].dtype.kind in "if":
            ordinals = frame[name].dropna().astype("int64")
            periods = pd.PeriodIndex.from_ordinals(ordinals, freq=about["numpy_type"][7:-1])
            frame[name] = pd.Series(periods, ordinals.index)
    for name in frame.select_dtypes("timedelta"):
        frame[name] = frame[name].dt.total_seconds()
    for name in frame.columns[[isinstance(dtype, pd.PeriodDtype) for dtype in frame.dtypes]]:
        frame[name] = frame[name].dt.to_timestamp()
    return frame


def _to_pandas(table: pa.Table) -> tuple[pd.DataFrame, list[str]]:
    """Return a table as a DataFrame, and the columns of its index.

    Parquet can hold values that Python cannot, such as a day in the year 10000, and pandas' notes can be garbled.
    """
    try:
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        return as_written(table), [name for name in index if name in table.column_names]
    except (ValueError, OverflowError, KeyError, pa.ArrowNotImplementedError) as error:
        raise InputError(
            f"A value in the Parquet file could not be converted: {quoted(error)}. Correct it, or remove its column."
        ) from error


def parquet_frame(data: bytes) -> tuple[pd.DataFrame, list[str]]:
    """Read a user's Parquet file within the limits. Return it, and the columns that were a DataFrame's index."""
    file = _open(data)
    limits.require_shape(file.metadata.num_rows, file.metadata.num_columns)
    limits.require_unpacked(_declared_bytes(file))
    for size in accumulate(map(_written_out, _text_arrays(data))):
        limits.require_unpacked(size)
        limits.require_text(size)
    table = _unpack(file)
    frame, index = _to_pandas(table)
    for position, kind in enumerate(table.schema.types):
        if pa.types.is_decimal(kind) and kind.scale > 0:  # whole ones may be codes, too long for a float
            frame.isetitem(position, frame.iloc[:, position].astype(float))
        elif pa.types.is_nested(kind) or _is_bytes(kind):
            frame.isetitem(position, as_labels(frame.iloc[:, position]))
    return frame, index
