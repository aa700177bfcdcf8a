"""Walks of a diagram on every address of a region at once, a level at a time.

A region has one `Domain` for each field. Walks that reach the same node, in the same state of
every domain, go on as one, so the cost follows the diagram's size and not the region's.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .diagram import Diagram
from .domains import REJECTED, Domain
from .words import Words, kind_for

Integers = NDArray[np.int64]


def changes(diagram: Diagram, region: Sequence[Domain], mask: int, fixed: int) -> bool:
    """Whether some address of the region reads differently once its `mask` bits are `fixed`."""
    # A column is a pair of walks: each domain's state, then the node of either walk.
    walks = np.array([[0]] * len(region) + [[diagram.root]] * 2)
    differences = np.zeros(1, diagram.toggle.dtype)
    unread = mask
    for bit in diagram.order:
        walks, parents, values = _branch(region, bit, walks)
        others = np.full_like(values, fixed >> bit & 1) if mask >> bit & 1 else values
        walks[-2], toggles = _step(diagram, bit, walks[-2], values)
        walks[-1], other_toggles = _step(diagram, bit, walks[-1], others)
        differences = differences[parents] ^ toggles ^ other_toggles
        order, starts = _group(walks)
        differences = differences[order]
        # Pairs that merge share their future, so they cannot both end with no difference.
        if (differences[1:] != differences[:-1])[~starts[1:]].any():
            return True
        walks, differences = walks[:, order[starts]], differences[starts]
        unread &= ~(1 << bit)
        if not unread:
            apart = walks[-2] != walks[-1]
            if differences[~apart].any():
                return True
            walks, differences = walks[:, apart], differences[apart]
            if not apart.any():
                break
    return False


def covered_addresses(diagram: Diagram, region: Sequence[Domain], count: int) -> Words:
    """`count` of the region's covered addresses, evenly spread over them. Empty if it has none."""
    # A column is a walk: each domain's state, then its node and its covered bit.
    covered, kind = diagram.covered_mask, kind_for(len(diagram.order))
    walks = np.array([[0]] * len(region) + [[diagram.root], [diagram.root_toggle // covered]])
    paths: Words = np.ones(1, kind)
    levels = []
    for bit in diagram.order:
        walks, parents, values = _branch(region, bit, walks)
        walks[-2], toggles = _step(diagram, bit, walks[-2], values)
        walks[-1] ^= toggles >= covered
        order, starts = _group(walks)
        weights = paths[parents[order]]
        before = np.cumsum(weights) - weights
        levels.append((bit, parents[order], values[order], before, before[starts]))
        walks, paths = walks[:, order[starts]], np.add.reduceat(weights, np.flatnonzero(starts))
    ends = np.flatnonzero(walks[-1])
    if not len(ends):
        return np.zeros(0, kind)
    # The paths into each walk are numbered, so a number leads back to the root along one of them.
    ranks = (np.arange(count, dtype=object) * int(paths[ends[0]]) // count).astype(kind)
    current = np.full(count, ends[0])
    addresses: Words = np.zeros(count, kind)
    for bit, parents, values, before, firsts in reversed(levels):
        ranks = ranks + firsts[current]
        edges = np.searchsorted(before, ranks, side="right") - 1
        addresses |= values[edges].astype(kind, copy=False) << bit
        current, ranks = parents[edges], ranks - before[edges]
    return addresses


def constant_reading(diagram: Diagram, fixed: int, free: int) -> int | None:
    """What every address that equals `fixed` outside `free` reads, or None if they differ."""
    results: dict[int, int] = {}
    waiting = [(diagram.root, diagram.root_toggle)]
    while waiting:
        node, result = waiting.pop()
        if node in results:
            if results[node] != result:
                return None
            continue
        results[node] = result
        if node:
            mask = 1 << diagram.bit.item(node)
            if (free | ~fixed) & mask:
                waiting.append((diagram.low.item(node), result))
            if (free | fixed) & mask:
                waiting.append((diagram.high.item(node), result ^ diagram.toggle.item(node)))
    return results[0]


def _branch(
    region: Sequence[Domain], bit: int, walks: Integers
) -> tuple[Integers, Integers, Integers]:
    """A walk for each value of the bit that the region allows, with its parent and that value."""
    row = next(row for row, domain in enumerate(region) if bit in domain)
    states = region[row][bit][walks[row]]
    parents, values = np.nonzero(states != REJECTED)
    branched = walks[:, parents]
    branched[row] = states[parents, values]
    return branched, parents, values


def _step(diagram: Diagram, bit: int, nodes: Integers, values: Integers) -> tuple[Integers, Words]:
    """Each walk's next node and toggle. One whose node tests a later bit stays where it is."""
    children, toggles = diagram.edges
    tested, edges = diagram.bit[nodes] == bit, 2 * nodes + values
    return np.where(tested, children[edges], nodes), toggles[edges * tested]


def _group(walks: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """An order that puts equal columns side by side, and where in it each run of them starts."""
    varying = walks[(walks != walks[:, :1]).any(axis=1)]
    order = np.lexsort(varying) if len(varying) else np.arange(walks.shape[1])
    return order, np.diff(varying[:, order], prepend=-1).any(axis=0) | (order == order[0])
