"""A Parquet file, through Arrow. Its sizes are checked before its values are unpacked."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from olddog_implants.support.extras import require

from ..read.cell_text import Unreadable
from ..read.grid import Grid, HeaderSearch
from .frames import TypedColumn, arrow_values, grid_of_columns, header_text
from .limits import MAX_ROWS, check_size, reading

_MAGIC = b"PAR1"
_FEW_ROWS = 1024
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
    from pyarrow import BufferReader, Table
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
    # Arrow cannot do that for delta encodings, which are measured a batch at a time.
    texts = {leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"}
    texts -= {leaf.path for chunk, leaf in chunks if "DELTA" in "".join(chunk.encodings)}
    file = ParquetFile(BufferReader(data), read_dictionary=list(texts))
    batches, size = [], 0
    # Each batch gets a copy of its dictionaries, so a batch is a whole group where it can be.
    is_packed = any("DELTA_BYTE_ARRAY" in chunk.encodings for chunk, _ in chunks)
    batch_rows = _FEW_ROWS if is_packed else MAX_ROWS
    for index in range(len(groups)):
        for batch in file.iter_batches(batch_rows, row_groups=[index], use_threads=False):
            size += sum(map(_unpacked_bytes, batch.columns))
            check_size(name, unpacked=size)
            batches.append(batch)
    return Table.from_batches(batches, file.schema_arrow)


def _unpacked_bytes(array: Any) -> int:
    from pyarrow import compute, types

    if types.is_dictionary(array.type):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return int(compute.sum(lengths).as_py() or 0)
    return _unpacked_bytes(array.flatten()) if _is_list(array.type) else int(array.nbytes)


def _is_list(kind: Any) -> bool:
    from pyarrow import types

    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def _columns(table: Any) -> Iterator[TypedColumn]:
    """pandas stores a frame's index last, or if it is a range, only in the file's notes."""
    from pyarrow import types

    notes = table.schema.pandas_metadata or {}
    indices = notes.get("index_columns", [])
    for index in indices:
        if isinstance(index, dict) and index["name"] is not None:
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == table.num_rows:
                yield str(index["name"]), numbers
    columns = zip(table.column_names, table.columns, strict=True)
    for name, column in sorted(columns, key=lambda named: named[0] not in indices):
        unnamed = _UNNAMED_INDEX.fullmatch(name)
        if len(notes.get("column_indexes", ())) > 1 and name.startswith("("):
            name = header_text(ast.literal_eval(name))
        if types.is_nested(column.type.value_type if _is_list(column.type) else column.type):
            yield name, [_NESTED] * table.num_rows
        elif not (unnamed and types.is_integer(column.type)):
            yield "" if unnamed else name, arrow_values(column)
