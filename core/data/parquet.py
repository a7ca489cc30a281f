"""Parquet, measured before it is unpacked: a small file can stand for a huge table."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .. import limits
from ..notices import InputError, quoted
from .refusals import Damaged
from .table import as_labels

_NUMBER_BYTES = 8


@contextmanager
def _faults_explained() -> Iterator[None]:
    """Around a call of Arrow, which reports bytes that make no sense as an OSError."""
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


def _stored_columns(file: pq.ParquetFile) -> Iterator[tuple[pq.ColumnSchema, list[pq.ColumnChunkMetaData]]]:
    """Each column with its piece of every row group. A list or a record is stored as a column for each field."""
    with _faults_explained():
        groups = [file.metadata.row_group(group) for group in range(file.metadata.num_row_groups)]
    if any(group.num_columns != file.metadata.num_columns for group in groups):
        raise Damaged("its Parquet content is cut short or garbled")
    for position in range(file.metadata.num_columns):
        with _faults_explained():
            stored = file.schema.column(position), [group.column(position) for group in groups]
        yield stored


def _declared_bytes(file: pq.ParquetFile) -> int:
    """What the file says that it unpacks to, counting a repeated text only once."""
    size = 0
    for column, pieces in _stored_columns(file):
        values = sum(piece.num_values for piece in pieces)
        stored = sum(piece.total_uncompressed_size for piece in pieces)
        size += max(stored, values * max(column.length, _NUMBER_BYTES))
    return size


def _written_out(array: pa.Array) -> int:
    """The bytes of an array's values, counting a value from a dictionary as often as it is used."""
    if isinstance(array, pa.StructArray):
        return sum(_written_out(field) for field in array.flatten())
    if pa.types.is_nested(array.type):
        return _written_out(array.values)
    if isinstance(array, pa.DictionaryArray):
        with _faults_explained():
            array.validate(full=True)
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    return int(array.nbytes)


def _fits_a_dictionary(column: pq.ColumnSchema, pieces: list[pq.ColumnChunkMetaData]) -> bool:
    """Whether Arrow can read a column of text without writing out its repeats."""
    is_delta = any(encoding.startswith("DELTA") for piece in pieces for encoding in piece.encodings)
    return column.logical_type.type in ("STRING", "NONE") and not is_delta


def _text_arrays(data: bytes) -> Iterator[pa.Array]:
    """All text of a file, in pieces that are safe to hold in memory."""
    file = _open(data)
    dictionaries = []
    for column, pieces in _stored_columns(file):
        if column.physical_type != "BYTE_ARRAY":
            continue
        with _faults_explained():
            if _fits_a_dictionary(column, pieces):
                dictionaries.append(column.path)
                continue
            # No value is longer than the piece that stores it, so this many rows are safe to write out.
            longest = max([1, *(piece.total_uncompressed_size for piece in pieces)])
            rows = min(limits.TEXT_BYTES // longest + 1, 10_000)
            for batch in file.iter_batches(rows, columns=[column.path], use_threads=False):
                yield from batch.columns
    file = _open(data, dictionaries)
    with _faults_explained():
        for batch in file.iter_batches(limits.ROWS, columns=dictionaries, use_threads=False):
            yield from batch.columns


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


def parquet_frame(data: bytes) -> pd.DataFrame:
    """A user's Parquet file, within the limits for a table."""
    file = _open(data)
    limits.require_shape(file.metadata.num_rows, file.metadata.num_columns)
    limits.require_unpacked(_declared_bytes(file))
    for size in accumulate(map(_written_out, _text_arrays(data))):
        limits.require_unpacked(size)
        limits.require_text(size)
    table = _unpack(file)
    with _faults_explained():
        frame = table.replace_schema_metadata().to_pandas(use_threads=False)
    for position, kind in enumerate(table.schema.types):
        if pa.types.is_decimal(kind) and kind.scale > 0:  # whole ones may be codes, too long for a float
            frame.isetitem(position, frame.iloc[:, position].astype(float))
        elif pa.types.is_dictionary(kind) or pa.types.is_nested(kind) or _is_bytes(kind):
            frame.isetitem(position, as_labels(frame.iloc[:, position]))
    return frame
