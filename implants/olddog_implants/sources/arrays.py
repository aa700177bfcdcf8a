"""A numpy array as a source: its indices are the inputs, and its entries the outputs."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..bdd.from_arrays import BulkBuilder
from ..bdd.space import Bdd, Function, Space
from ..compiler.source import Source
from ..errors import OlddogError
from ..schema.fields import Field, Schema
from ..schema.notation import WORD_MAX

MAX_ADDRESS_BITS = 24


class ArraySource(Source):
    """Each axis is an input field. Masked entries, and indices past the end, are not covered."""

    def __init__(
        self, table: NDArray[Any], inputs: list[Field] | None, outputs: list[Field] | None
    ) -> None:
        inputs = _input_fields(table.shape, inputs)
        words = _words(table)
        needed = max(int(words.max()).bit_length(), 1)
        self.schema = Schema(inputs, outputs or [Field("data", needed)])
        if needed > self.schema.output_bits:
            raise OlddogError(
                f"the table holds {words.max()}, "
                f"which does not fit in the outputs' {self.schema.output_bits} bits"
            )
        sizes = [1 << field.bits for field in inputs]
        sizes = [1 << self.schema.input_bits] if table.ndim == 1 else sizes
        padding = [(0, size - length) for size, length in zip(sizes, table.shape, strict=True)]
        self._words = np.pad(words, padding)
        self._covered = np.pad(~np.ma.getmaskarray(table), padding)
        self.name, self.description = "table", ""
        digest = hashlib.sha256(self._words.tobytes() + self._covered.tobytes()).hexdigest()
        self.provenance = {"kind": "array", "shape": list(table.shape), "sha256": digest}

    def build(self, space: Space) -> Function:
        words = _in_walking_order(self._words, space.order)
        columns = ((words >> bit & 1).astype(bool) for bit in range(self.schema.output_bits))
        outputs = [_bdd(space, column) for column in columns]
        return Function(space, outputs, _bdd(space, _in_walking_order(self._covered, space.order)))


def _input_fields(shape: tuple[int, ...], given: list[Field] | None) -> list[Field]:
    if not shape or 0 in shape:
        raise OlddogError(f"a table needs an axis and an entry, and this one has the shape {shape}")
    needed = [max((length - 1).bit_length(), 1) for length in shape]
    names = [f"axis{axis}" for axis in range(len(shape))] if len(shape) > 1 else ["address"]
    fields = given or [Field(name, bits) for name, bits in zip(names, needed, strict=True)]
    widths = [field.bits for field in fields]
    if sum(widths) > MAX_ADDRESS_BITS:
        raise OlddogError(
            f"the table's addresses take {sum(widths)} bits, and an array's limit is "
            f"{MAX_ADDRESS_BITS}: give the knowledge as rules or as a formula"
        )
    # A flat table is indexed by the whole address, however that is cut into fields.
    widths = [sum(widths)] if len(shape) == 1 else widths
    if len(widths) != len(shape) or any(map(int.__lt__, widths, needed)):
        raise OlddogError(f"a table of shape {shape} needs inputs of {needed} bits, not {widths}")
    return fields


def _words(table: NDArray[Any]) -> NDArray[Any]:
    if table.dtype.kind not in "biu":
        raise OlddogError(f"a table must hold integers, not {table.dtype}")
    entries = np.asarray(np.ma.filled(table, 0))
    if entries.min() < 0:
        raise OlddogError(f"the table holds {entries.min()}, but an entry cannot be negative")
    return entries.astype("<u4" if int(entries.max()) <= WORD_MAX else "<u8")


def _in_walking_order(table: NDArray[Any], order: tuple[int, ...]) -> NDArray[Any]:
    """Flat, with the root's variable as the index's top bit."""
    axes = [len(order) - 1 - bit for bit in order]
    return table.reshape((2,) * len(order)).transpose(axes).ravel()


def _bdd(space: Space, values: NDArray[Any]) -> Bdd:
    builder = BulkBuilder(space)
    for bit in reversed(space.order):
        values = builder.choose(space.bits[bit], values[1::2], values[::2])
    return builder.bdd(int(values[0]))
