"""A wide diagram as walks of at most 32 nodes, each on a word of the address.

The variable order is cut into *bands* of 32 levels. An edge that leaves a band leads to a *stop*,
a node whose edges both lead back to itself, so that the walk ends on it. The next band's walk
starts at the node after the stop. That is the edge's own child, or its stop in the next band.

A node has room for 32 output bits, so each *slice* of 32 gets a diagram of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from olddog_implants.diagram.diagram import TERMINAL, Diagram
from olddog_implants.schema.notation import WORD_BITS, WORD_MAX


class Move(NamedTuple):
    """The bits under `mask` of one of the address's words, rotated left."""

    word: int
    mask: int
    rotation: int


@dataclass(frozen=True)
class Bands:
    """`moves` make each band's word. For each address bit, `band` and `place` say where it goes."""

    moves: list[list[Move]]
    band: NDArray[np.intp]
    place: NDArray[np.uint8]

    @staticmethod
    def of(order: Sequence[int]) -> "Bands":
        """Counted from the bottom, the bands of the plain order are the address's own words."""
        ends = reversed(range(len(order), 0, -WORD_BITS))
        moves = [list(_moves(order[max(end - WORD_BITS, 0) : end])) for end in ends]
        band, place = np.zeros(len(order), np.intp), np.zeros(len(order), np.uint8)
        for index, some in enumerate(moves):
            for word, mask, rotation in some:
                for bit in (bit for bit in range(WORD_BITS) if mask >> bit & 1):
                    band[word * WORD_BITS + bit] = index
                    place[word * WORD_BITS + bit] = (bit + rotation) % WORD_BITS
        return Bands(moves, band, place)


def _moves(bits: Sequence[int]) -> Iterator[Move]:
    """Each move takes as many bits as it can to places that are still free."""
    taken = 0
    for word in sorted({bit // WORD_BITS for bit in bits}):
        waiting = sum(1 << bit % WORD_BITS for bit in bits if bit // WORD_BITS == word)
        while waiting:
            fitting = [waiting & ~_rotated(taken, -by) for by in range(WORD_BITS)]
            mask = max(fitting, key=int.bit_count)
            yield Move(word, mask, fitting.index(mask))
            taken, waiting = taken | _rotated(mask, fitting.index(mask)), waiting & ~mask


def _rotated(word: int, by: int) -> int:
    by %= WORD_BITS
    return (word << by | word >> WORD_BITS - by) & WORD_MAX


def slices(diagram: Diagram) -> Iterator[Diagram]:
    """From the lowest outputs up. The first one alone has the covered bit."""
    if diagram.word_bits == WORD_BITS:
        yield diagram
        return
    toggles = np.append(diagram.toggle, np.array([diagram.root_toggle], object))
    covered = toggles >> diagram.word_bits << WORD_BITS
    toggles = toggles & diagram.covered_mask - 1
    for shift in range(0, diagram.word_bits, WORD_BITS):
        own = (toggles >> shift & WORD_MAX | (0 if shift else covered)).astype(np.uint64)
        yield _reduced(
            replace(diagram, toggle=own[:-1], root_toggle=int(own[-1]), word_bits=WORD_BITS)
        )


def _reduced(diagram: Diagram) -> Diagram:
    """Without the nodes that only other slices need."""
    new = np.zeros(diagram.nodes + 1, np.uint64)
    levels, count = [np.zeros((1, 4), np.uint64)], 1
    for bit in reversed(diagram.order):
        old = diagram.level(bit)
        low, high, toggle = new[diagram.low[old]], new[diagram.high[old]], diagram.toggle[old]
        tests = (low != high) | (toggle != 0)
        rows = np.stack([np.full_like(low, bit), low, high, toggle], axis=1)[tests]
        distinct, ranks = np.unique(rows, axis=0, return_inverse=True)
        new[old], new[old[tests]] = low, count + ranks.ravel()
        levels.append(distinct)
        count += len(distinct)
    bits, lows, highs, toggles = np.concatenate(levels).T
    return replace(
        diagram,
        root=int(new[diagram.root]),
        bit=bits.astype(np.uint8),
        low=lows.astype(np.uint32),
        high=highs.astype(np.uint32),
        toggle=toggles,
    )


def with_stops(diagram: Diagram, bands: Bands) -> Diagram:
    """One slice as the walker needs it, where `bit` is a place in the word of the node's band."""
    band = bands.band[diagram.bit]
    band[TERMINAL] = 0
    earliest = band.copy()
    earliest[diagram.root] = 0
    for children in diagram.low, diagram.high:
        np.minimum.at(earliest, children[1:], band[1:])
    numbers = np.cumsum(band - earliest + 1) - 1

    def seen_from(source: NDArray[np.intp] | int, children: NDArray[np.uint32]) -> NDArray[np.intp]:
        return np.where(children == TERMINAL, TERMINAL, numbers[children] - band[children] + source)

    low = np.arange(numbers[-1] + 1, dtype=np.uint32)
    high, bit, toggle = low.copy(), np.zeros_like(low, np.uint8), np.zeros_like(low, np.uint64)
    low[numbers], high[numbers] = seen_from(band, diagram.low), seen_from(band, diagram.high)
    bit[numbers], toggle[numbers] = bands.place[diagram.bit], diagram.toggle
    root = int(seen_from(0, np.array(diagram.root, np.uint32)))
    return replace(diagram, root=root, bit=bit, low=low, high=high, toggle=toggle)
