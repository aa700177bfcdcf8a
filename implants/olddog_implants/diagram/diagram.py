"""The decision diagram that devices walk: one path a read, with the outputs on the edges."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TERMINAL = 0
# A walk yields 33 bits: the word, and above it whether a rule covers the address.
COVERED = 1 << 32


class Reading(NamedTuple):
    word: int
    covered: bool


@dataclass(frozen=True, eq=False)
class Diagram:
    """Node `n` tests address bit `bit[n]`. On 0 the walk goes to `low[n]`. On 1 it goes to
    `high[n]` and XORs `toggle[n]` into a result that starts as `root_toggle`.

    Node 0 is the terminal, and all zeros. Children come before their parents, and test bits
    that stand later in `order`. An address that is not covered holds the word 0.
    """

    order: tuple[int, ...]
    root: int
    root_toggle: int
    bit: NDArray[np.uint8]
    low: NDArray[np.uint32]
    high: NDArray[np.uint32]
    toggle: NDArray[np.uint64]

    @property
    def nodes(self) -> int:
        """How many there are, the terminal aside."""
        return len(self.bit) - 1

    def level(self, bit: int) -> NDArray[np.intp]:
        """The nodes that test this address bit."""
        return np.flatnonzero(self.bit[1:] == bit) + 1

    def read(self, address: int) -> Reading:
        node, result = self.root, self.root_toggle
        while node != TERMINAL:
            if address >> self.bit.item(node) & 1:
                result ^= self.toggle.item(node)
                node = self.high.item(node)
            else:
                node = self.low.item(node)
        return Reading(result & (COVERED - 1), bool(result & COVERED))

    @cached_property
    def edges(self) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
        """Child and toggle of edge `2 * node + branch`."""
        children = np.stack([self.low, self.high], axis=1).astype(np.intp).ravel()
        return children, np.stack([np.zeros_like(self.toggle), self.toggle], axis=1).ravel()

    @cached_property
    def facts(self) -> int:
        """The exact number of covered addresses."""
        everything = 1 << len(self.order)
        flips = self.toggle >= COVERED
        # For each node, the addresses on which the walk from it flips the covered bit.
        flipped = np.zeros(len(self.bit), np.int64)
        for bit in reversed(self.order):
            level = self.level(bit)
            high = flipped[self.high[level]]
            high = np.where(flips[level], everything - high, high)
            flipped[level] = (flipped[self.low[level]] + high) // 2
        count = int(flipped[self.root])
        return everything - count if self.root_toggle & COVERED else count
