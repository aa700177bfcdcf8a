"""The quick way to BDDs for rules on one input that is not flags, such as an address list.

Such rules make a step function of the address, so who wins where is settled by one sweep. The
output bits are then built bottom-up and together, with one call into oxidd for each node.
"""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from olddog_implants.bdd.from_arrays import BulkBuilder
from olddog_implants.bdd.space import Bdd, Function, Space

from .progress import with_progress
from .rules import Rule

# A row for each number, and a column for each of its bits from the lowest.
Bits = NDArray[np.uint8]

_NO_RULE = -1
# Bounds the memory: no more steps times output bits than this are built together.
_ENTRIES_HELD = 1 << 22


def ranges_to_bdd(
    space: Space, output_bits: int, rules: Sequence[Rule]
) -> tuple[Function, set[int]]:
    """The function, and the rows that answer at least one address."""
    starts, winners = _sweep(rules, 1 << len(space.bits))
    # The last entry is the one that `_NO_RULE` picks.
    words = [*(rule.word | 1 << output_bits for rule in rules), 0]
    results = _bits(words, output_bits + 1)[winners]
    places = _bits(starts, len(space.bits))
    forks = np.array([(one ^ other).bit_length() - 1 for one, other in pairwise(starts)] + [-1])
    together = max(_ENTRIES_HELD // len(starts), 1)
    *outputs, covered = (
        bdd
        for bit in range(0, output_bits + 1, together)
        for bdd in _steps_to_bdds(space, places, forks, results[:, bit : bit + together])
    )
    live_rows = {rules[winner].row for winner in set(winners) - {_NO_RULE}}
    return Function(space, outputs, covered), live_rows


def _bits(numbers: Sequence[int], width: int) -> Bits:
    size = (width + 7) // 8
    octets = np.frombuffer(b"".join(n.to_bytes(size, "little") for n in numbers), np.uint8)
    return np.unpackbits(octets.reshape(-1, size), axis=1, count=width, bitorder="little")


def _sweep(rules: Sequence[Rule], size: int) -> tuple[list[int], list[int]]:
    """Where each stretch of addresses starts, and the first rule that matches it."""
    waiting = [
        (low, rank, high) for rank, rule in enumerate(rules) for low, high in rule.conditions[0]
    ]
    waiting.sort(reverse=True)
    starts = sorted(
        {0, *(low for low, _, _ in waiting), *(high + 1 for _, _, high in waiting)} - {size}
    )
    begun: list[tuple[int, int]] = []
    winners = []
    for start in starts:
        while waiting and waiting[-1][0] == start:
            heappush(begun, waiting.pop()[1:])
        while begun and begun[0][1] < start:
            heappop(begun)
        winners.append(begun[0][0] if begun else _NO_RULE)
    return starts, winners


def _steps_to_bdds(space: Space, starts: Bits, forks: NDArray[np.intp], values: Bits) -> list[Bdd]:
    """A BDD for each column of `values`, whose rows hold from each start to the next.

    `forks` has the top bit in which each start differs from the next. Each pass doubles the
    aligned blocks of addresses. Only blocks that hold a start are kept: the others are constant.
    """
    builder = BulkBuilder(space)
    first = last = np.arange(len(starts))
    blocks = values.astype(np.int64)
    for level, bit in enumerate(with_progress(space.bits, "bits")):
        joins_next = forks[last] == level
        lower = np.flatnonzero(~np.roll(joins_next, 1))
        upper = lower + joins_next[lower]
        first, last = first[lower], last[upper]
        low, high = blocks[lower], blocks[upper]
        no_low, no_high = starts[first, level] == 1, starts[last, level] == 0
        low[no_low], high[no_high] = values[first[no_low] - 1], values[last[no_high]]
        blocks = builder.choose(bit, high.ravel(), low.ravel()).reshape(low.shape)
    return [builder.bdd(literal) for literal in blocks[0].tolist()]
