"""A Parquet file, through Arrow. Its sizes are checked before its values are unpacked."""

import re
from collections.abc import Iterator
from typing import Any

from olddog_implants.support.extras import require

from ..read.cell_text import Unreadable
from ..read.grid import Grid, HeaderSearch
from .frames import TypedColumn, arrow_values, grid_of_columns
from .limits import check_size, reading

_MAGIC = b"PAR1"
_UNNAMED_INDEX = re.compile(r"__index_level_[0-9]+__")
_NESTED = Unreadable("holds a nested value, which is not a cell; convert it to text")


def is_parquet(data: bytes) -> bool:
    return data.startswith(_MAGIC) and data.endswith(_MAGIC)


def read_parquet(data: bytes, search: HeaderSearch) -> Grid:
    require(f"{search.name}: reading Parquet", "parquet", ["pyarrow"])
    with reading(search.name, "Parquet file"):
        columns = list(_columns(_read_table(search.name, data)))
    return grid_of_columns(columns, search)


def _read_table(name: str, data: bytes) -> Any:
    from pyarrow import BufferReader
    from pyarrow.parquet import ParquetFile

    metadata = ParquetFile(BufferReader(data)).metadata
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    leaves = [metadata.schema.column(index) for index in range(metadata.num_columns)]
    chunks = [(group.column(at), leaf) for group in groups for at, leaf in enumerate(leaves)]
    check_size(
        name,
        rows=sum(group.num_rows for group in groups),
        cells=sum(chunk.num_values for chunk, _ in chunks),
        unpacked=sum(
            max(chunk.total_uncompressed_size, chunk.num_values * leaf.length)
            for chunk, leaf in chunks
        ),
        nesting=max((leaf.max_definition_level for leaf in leaves), default=0),
    )
    # A text is stored once however many rows hold it, and stays so until it has been measured.
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    table = ParquetFile(BufferReader(data), read_dictionary=texts).read(use_threads=False)
    arrays = (array for column in table.columns for array in column.chunks)
    check_size(name, unpacked=sum(map(_text_bytes, arrays)))
    return table


def _text_bytes(array: Any) -> int:
    from pyarrow import compute, types

    if types.is_dictionary(array.type):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return int(compute.sum(lengths).as_py() or 0)
    return _text_bytes(array.flatten()) if _is_list(array.type) else 0


def _is_list(kind: Any) -> bool:
    from pyarrow import types

    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def _columns(table: Any) -> Iterator[TypedColumn]:
    """pandas stores a frame's index last, or if it is a range, only in the file's notes."""
    from pyarrow import types

    indices = (table.schema.pandas_metadata or {}).get("index_columns", [])
    for index in indices:
        if isinstance(index, dict) and index["name"] is not None:
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == table.num_rows:
                yield str(index["name"]), numbers
    columns = zip(table.column_names, table.columns, strict=True)
    for name, column in sorted(columns, key=lambda named: named[0] not in indices):
        unnamed = _UNNAMED_INDEX.fullmatch(name)
        if types.is_nested(column.type.value_type if _is_list(column.type) else column.type):
            yield name, [_NESTED] * table.num_rows
        elif not (unnamed and types.is_integer(column.type)):
            yield "" if unnamed else name, arrow_values(column)
