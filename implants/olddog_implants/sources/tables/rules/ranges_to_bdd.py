"""The quick way to BDDs for rules on one input that is not flags, such as an address list.

Such rules make a step function of the address, so who wins where is settled by one sweep, and
each output bit is then built bottom-up, with one call into oxidd for each node that it keeps.
"""

from collections.abc import Sequence
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from olddog_implants.bdd.space import Bdd, Function, Space

from .progress import with_progress
from .rules import Rule

Numbers = NDArray[np.int64]

_NO_RULE = -1


def ranges_to_bdd(
    space: Space, output_bits: int, rules: Sequence[Rule]
) -> tuple[Function, set[int]]:
    """The function, and the rows that answer at least one address."""
    starts, winners = _sweep(rules, 1 << len(space.bits))
    # The last entry is the one that `_NO_RULE` picks.
    results = np.array([*(rule.word | 1 << output_bits for rule in rules), 0])[winners]
    *outputs, covered = (
        _steps_to_bdd(space, starts, results >> bit & 1)
        for bit in with_progress(range(output_bits + 1), "bits")
    )
    live_rows = {rules[winner].row for winner in set(winners.tolist()) - {_NO_RULE}}
    return Function(space, outputs, covered), live_rows


def _sweep(rules: Sequence[Rule], size: int) -> tuple[Numbers, Numbers]:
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
    return np.array(starts, np.int64), np.array(winners, np.int64)


def _steps_to_bdd(space: Space, starts: Numbers, values: Numbers) -> Bdd:
    """From each start to the next, the function is `nodes[value]`. Each pass halves the scale."""
    nodes = [space.false, space.true]
    for level, bit in enumerate(space.bits, 1):
        changes = np.diff(values, prepend=-1) != 0
        starts, values = starts[changes], values[changes]
        # An odd start splits its own pair of blocks, and the next pair is whole again.
        pairs = np.sort(np.concatenate([starts >> 1, starts + 1 >> 1]), kind="stable")
        pairs = pairs[(np.diff(pairs, prepend=-1) != 0) & (pairs < 1 << len(space.bits) - level)]
        low, high = (
            values[np.searchsorted(starts, 2 * pairs + half, "right") - 1] for half in (0, 1)
        )
        split, known = low != high, len(nodes)
        children, places = np.unique(high[split] * known + low[split], return_inverse=True)
        space.collect_garbage()
        nodes += [
            bit.ite(nodes[child // known], nodes[child % known]) for child in children.tolist()
        ]
        starts, values = pairs, low
        values[split] = known + places
    return nodes[int(values[0])]
