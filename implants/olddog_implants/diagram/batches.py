"""Chooses how to walk a diagram for many addresses at once."""

from typing import TYPE_CHECKING

import numpy as np

from ..schema.notation import WORD_BITS
from .diagram import Diagram
from .words import Words, kind_for, to_octets

if TYPE_CHECKING:
    from .strides import Strides

_BATCH = 1 << 14
# Making strided tables takes about as long as this many plain walks, and one more for each node.
_WALKS_FOR_TABLES = 100_000


class BatchReader:
    """For one diagram. It walks plainly until that has cost as much as making tables would."""

    def __init__(self, diagram: Diagram) -> None:
        self.strides: Strides | None = None
        self._diagram = diagram
        self._asked = 0

    def read_many(self, addresses: Words, kind: type = np.uint64) -> Words:
        """The result for each address of a flat array. `np.uint32` drops the covered bit.

        Words of more than 32 bits are Python's integers, whatever the kind.
        """
        diagram = self._diagram
        if max(len(diagram.order), diagram.word_bits) > WORD_BITS:
            wide = read_each(diagram, addresses.astype(kind_for(len(diagram.order))))
            if wide.dtype == object:
                return wide if kind is np.uint64 else wide % diagram.covered_mask
            return wide.astype(kind)
        addresses = addresses.astype(np.uint32, copy=False)
        before, self._asked = self._asked, self._asked + len(addresses)
        if before < _WALKS_FOR_TABLES + diagram.nodes <= self._asked:
            from .strides import Strides

            self.strides = Strides.of(diagram)
        if self.strides is None:
            return read_each(diagram, addresses).astype(kind, copy=False)
        from .strides_c import compiled_reader

        results: Words = np.empty(len(addresses), kind)
        if compiled := compiled_reader():
            compiled(self.strides, addresses, results)
        else:
            self.strides.read_into(addresses, results)
        return results


def read_each(diagram: Diagram, addresses: Words) -> Words:
    """The result at each address, for any widths, with no strided tables to prepare first."""
    if addresses.dtype == object:
        return _read_wide(diagram, addresses)
    children, toggles = diagram.edges
    results = np.full(len(addresses), diagram.root_toggle, toggles.dtype)
    # Small batches keep the temporaries in the processor's cache.
    for start in range(0, len(addresses), _BATCH):
        batch, result = addresses[start : start + _BATCH], results[start : start + _BATCH]
        node = np.full(len(batch), diagram.root, np.intp)
        while node.any():
            edge = 2 * node + (batch >> diagram.bit.take(node) & 1)
            edge = edge.astype(np.intp, copy=False)
            result ^= toggles.take(edge)
            node = children.take(edge)
    return results


def _read_wide(diagram: Diagram, addresses: Words) -> Words:
    """Arithmetic on Python's integers is slow, so the addresses are taken apart first."""
    children, toggles = diagram.edges
    bits, size = diagram.bit.astype(np.intp), len(diagram.order) // 8 + 1
    toggling = toggles != 0
    results = np.full(len(addresses), diagram.root_toggle, toggles.dtype)
    for start in range(0, len(addresses), _BATCH):
        octets = to_octets(addresses[start : start + _BATCH], size)
        values = np.unpackbits(octets, axis=1, bitorder="little").ravel()
        firsts = np.arange(len(octets)) * (8 * size)
        node = np.full(len(octets), diagram.root, np.intp)
        while len(node):
            edge = 2 * node + values.take(firsts + bits.take(node))
            changed = np.flatnonzero(toggling.take(edge))
            results[start + firsts[changed] // (8 * size)] ^= toggles.take(edge[changed])
            node = children.take(edge)
            if not node.all():
                firsts, node = firsts[node > 0], node[node > 0]
    return results
