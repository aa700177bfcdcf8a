"""Chooses how to walk a diagram for many addresses at once."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .diagram import Diagram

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

    def read_many(self, addresses: NDArray[np.uint32], kind: type = np.uint64) -> NDArray[Any]:
        """The 33-bit result for each address of a flat array. `np.uint32` drops the covered bit."""
        diagram = self._diagram
        results: NDArray[Any] = np.empty(len(addresses), kind)
        before, self._asked = self._asked, self._asked + len(addresses)
        if before < _WALKS_FOR_TABLES + diagram.nodes <= self._asked:
            from .strides import Strides

            self.strides = Strides.of(diagram)
        if self.strides is None:
            _walk_into(diagram, addresses, results)
            return results
        from .strides_c import compiled_reader

        if compiled := compiled_reader():
            compiled(self.strides, addresses, results)
        else:
            self.strides.read_into(addresses, results)
        return results


def _walk_into(diagram: Diagram, addresses: NDArray[np.uint32], results: NDArray[Any]) -> None:
    children, toggles = diagram.edges
    # Small batches keep the temporaries in the processor's cache.
    for start in range(0, len(addresses), _BATCH):
        batch = addresses[start : start + _BATCH]
        node = np.full(len(batch), diagram.root, np.intp)
        result = np.full(len(batch), diagram.root_toggle, np.uint64)
        while node.any():
            edge = 2 * node + (batch >> diagram.bit.take(node) & 1)
            result ^= toggles.take(edge)
            node = children.take(edge)
        results[start : start + _BATCH] = result
