"""Parquet."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from demn.errors import DemnError, reported
from demn.files.sheet import Row, Sheet, check_unpacked_size, keyed_row

_DAMAGED = "The Parquet file is damaged or cut short."
_READING_ERRORS = pa.ArrowException, OSError, ValueError, OverflowError


def parquet_sheet(file: BinaryIO, *, limited: bool) -> Sheet:
    with reported(_DAMAGED, *_READING_ERRORS):
        parquet = ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        if len(set(parquet.schema_arrow.names)) < len(parquet.schema_arrow.names):
            raise DemnError("Two columns have the same name: rename one.")
        if limited:
            _check_declared_size(parquet.metadata)
            # A repeated text is stored once, so weigh the repeats before making them.
            paths = [column.path for column in parquet.schema]
            table = ParquetFile(file, read_dictionary=paths).read(use_threads=False)
            check_unpacked_size(sum(_size(part) for column in table for part in column.chunks))
    return Sheet(lambda: _rows(parquet), keyed=True)


def _check_declared_size(metadata: Any) -> None:
    size = 0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for n in range(group.num_columns):
            chunk, width = group.column(n), max(8, metadata.schema.column(n).length)
            size += max(chunk.total_uncompressed_size, chunk.num_values * width)
            check_unpacked_size(size)


def _size(array: Any) -> int:
    if isinstance(array, pa.DictionaryArray):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_size, array.flatten()))
    if pa.types.is_nested(array.type):
        return _size(array.values)
    return array.nbytes


def _rows(parquet: Any) -> Iterator[Row]:
    with reported(_DAMAGED, *_READING_ERRORS):
        batches = parquet.iter_batches(batch_size=256, use_threads=False)
        records = (record for batch in batches for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield keyed_row(number, record)
