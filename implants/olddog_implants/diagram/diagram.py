"""The decision diagram that devices walk: one path a read, with the outputs on the edges."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..schema.notation import WORD_BITS
from .words import Words, kind_for

TERMINAL = 0
# The `covered_mask` of a diagram with up to 32 output bits.
COVERED = 1 << WORD_BITS


class Reading(NamedTuple):
    word: int
    covered: bool


@dataclass(frozen=True, eq=False)
class Diagram:
    """Node `n` tests address bit `bit[n]`. On 0 the walk goes to `low[n]`. On 1 it goes to
    `high[n]` and XORs `toggle[n]` into a result that starts as `root_toggle`.

    Node 0 is the terminal, and all zeros. Children come before their parents, and test bits
    that stand later in `order`. An address that is not covered holds the word 0.

    A result is a word of `word_bits`, which is never less than 32, and above it whether a rule
    covers the address. `toggle` is `uint64` for 32 bits, and holds Python's integers for more.
    """

    order: tuple[int, ...]
    root: int
    root_toggle: int
    bit: NDArray[np.uint8]
    low: NDArray[np.uint32]
    high: NDArray[np.uint32]
    toggle: Words
    word_bits: int = WORD_BITS

    @property
    def covered_mask(self) -> int:
        return 1 << self.word_bits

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
        return self.reading(result)

    def reading(self, result: int) -> Reading:
        """A walk's result, or a toggle, taken apart."""
        covered = 1 << self.word_bits
        return Reading(result & (covered - 1), result >= covered)

    @cached_property
    def edges(self) -> tuple[NDArray[np.intp], Words]:
        """Child and toggle of edge `2 * node + branch`."""
        children = np.stack([self.low, self.high], axis=1).astype(np.intp).ravel()
        return children, np.stack([np.zeros_like(self.toggle), self.toggle], axis=1).ravel()

    @cached_property
    def facts(self) -> int:
        """The exact number of covered addresses."""
        everything = 1 << len(self.order)
        flips = self.toggle >= self.covered_mask
        # For each node, the addresses on which the walk from it flips the covered bit.
        flipped: Words = np.zeros(len(self.bit), kind_for(len(self.order)))
        for bit in reversed(self.order):
            level = self.level(bit)
            high = flipped[self.high[level]]
            high[flips[level]] = everything - high[flips[level]]
            flipped[level] = (flipped[self.low[level]] + high) // 2
        count = int(flipped[self.root])
        return everything - count if self.root_toggle & self.covered_mask else count


def word_bits_for(output_bits: int) -> int:
    return max(WORD_BITS, output_bits)


def padded(results: Words, output_bits: int) -> Words:
    """As a diagram holds them, from results whose covered bit stands just above the outputs."""
    if output_bits > WORD_BITS:
        return results.astype(object, copy=False)
    return _move_top_bit(results, output_bits, WORD_BITS)


def packed(results: Words, output_bits: int) -> Words:
    """The inverse of `padded`."""
    return results if output_bits > WORD_BITS else _move_top_bit(results, WORD_BITS, output_bits)


def _move_top_bit(words: NDArray[np.uint64], old: int, new: int) -> NDArray[np.uint64]:
    moved: NDArray[np.uint64] = words >> np.uint64(old) << np.uint64(new)
    return words & np.uint64((1 << old) - 1) | moved
