"""Shrinks a diagram by moving each variable to its best level (Rudell's sifting).

It works on the diagram itself, with the outputs on the edges, since that is the size that counts.
Effort is counted in nodes, never in time, so the same diagram always gives the same result.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..diagram.diagram import TERMINAL, Diagram
from ..diagram.words import Words, sortable

# A variable stops moving once the diagram has grown by this factor over the best place so far.
_MAX_GROWTH = 1.3
# Sifting ends after this many entries were rewritten, which takes some seconds.
_MAX_EFFORT = 60_000_000
# It ends sooner after this many entries, and this many turns, with no real progress.
_PATIENCE = 2_000_000
_PATIENCE_TURNS = 2
_PROGRESS = 0.97
# A swap's fixed cost, in entries.
_SWAP_EFFORT = 300
# An entry whose toggle is one of Python's integers costs as much as this many others.
_WIDE_EFFORT = 3
_RUN_LENGTHS = (1, 2, 4, 8)
# Wider than this, a diagram is left alone: one swap would take too much memory.
_MAX_ENTRIES = 8_000_000

Indices = NDArray[np.intp]


class _Level(NamedTuple):
    """Every walk passes one entry of each level, so that a swap touches two levels only.

    Children are indices into the next level. An entry that is no node just passes the walk on.
    """

    bit: int
    low: Indices
    high: Indices
    toggle: Words
    nodes: int


Levels = tuple[_Level, ...]


def sift(diagram: Diagram) -> Diagram:
    """The same function in an order that needs no more nodes, and usually fewer."""
    levels = _to_levels(diagram)
    if levels is None:
        return diagram
    sifter = _Sifter(levels)
    sifter.run()
    return _to_diagram(sifter.best, diagram)


def reorder(diagram: Diagram, order: Sequence[int]) -> Diagram:
    """The same function in the given order. If it grows too wide on the way, it stays as it is."""
    levels = _to_levels(diagram) if tuple(order) != diagram.order else None
    if levels is None:
        return diagram
    moving = list(levels)
    for goal, bit in enumerate(order):
        for at in reversed(range(goal, [level.bit for level in moving].index(bit))):
            moving[at : at + 2] = _swap(*moving[at : at + 2])
            if sum(len(level.low) for level in moving) > _MAX_ENTRIES:
                return diagram
    return _to_diagram(tuple(moving), diagram)


class _Sifter:
    def __init__(self, levels: Levels) -> None:
        self.best = levels
        self.effort = 0
        self._entry_effort = _WIDE_EFFORT if levels[0].toggle.dtype == object else 1

    def run(self) -> None:
        size, effort, idle = _size(self.best), 0, 0
        for home, length in self._turns():
            self._place(home, length)
            idle += 1
            if _size(self.best) < size * _PROGRESS:
                size, effort, idle = _size(self.best), self.effort, 0
            stalled = idle >= _PATIENCE_TURNS and self.effort - effort > _PATIENCE
            if stalled or self.effort > _MAX_EFFORT:
                return

    def _turns(self) -> Iterator[tuple[int, int]]:
        """Runs of levels to move, by start and length, those with the most nodes first.

        Single variables go round while that gains. Longer runs then free what belongs together
        but is in the wrong place.
        """
        attempt = 0
        while attempt < len(_RUN_LENGTHS):
            size, length = _size(self.best), _RUN_LENGTHS[attempt]
            waiting = {level.bit for level in self.best if level.nodes}
            while waiting:
                homes = (at for at, level in enumerate(self.best) if level.bit in waiting)
                home = max(homes, key=lambda at: self.best[at].nodes)
                waiting.remove(self.best[home].bit)
                if home + length <= len(self.best):
                    yield home, length
            attempt = 0 if _size(self.best) < size * _PROGRESS else attempt + 1

    def _place(self, home: int, length: int) -> None:
        start = self.best
        # A run moves one place when its neighbour is swapped all the way through it.
        upward = [range(at - 1, at + length - 1) for at in range(home, 0, -1)]
        downward = [range(at + length - 1, at - 1, -1) for at in range(home, len(start) - length)]
        for moves in (upward, downward):
            levels, least = start, _size(start)
            for swaps in moves:
                levels = self._after(levels, swaps)
                size = _size(levels)
                least = min(least, size)
                if size < _size(self.best):
                    self.best = levels
                if size > least * _MAX_GROWTH or self.effort > _MAX_EFFORT:
                    break

    def _after(self, levels: Levels, swaps: range) -> Levels:
        for at in swaps:
            upper, lower = levels[at : at + 2]
            self.effort += (len(upper.low) + len(lower.low)) * self._entry_effort + _SWAP_EFFORT
            levels = (*levels[:at], *_swap(upper, lower), *levels[at + 2 :])
        return levels


def _size(levels: Levels) -> int:
    return sum(level.nodes for level in levels)


def _is_node(low: Indices, high: Indices, toggle: Words) -> NDArray[np.bool_]:
    tests: NDArray[np.bool_] = (low != high) | (toggle != 0)
    return tests


def _level(bit: int, low: Indices, high: Indices, toggle: Words) -> _Level:
    return _Level(bit, low, high, toggle, int(np.count_nonzero(_is_node(low, high, toggle))))


def _swap(upper: _Level, lower: _Level) -> tuple[_Level, _Level]:
    """Exchange two neighbours. The upper entries keep their indices, so their parents stand."""
    count = len(upper.low)
    # What each upper entry does once the lower variable is 0, then once it is 1.
    low = np.concatenate([lower.low[upper.low], lower.high[upper.low]])
    high = np.concatenate([lower.low[upper.high], lower.high[upper.high]])
    hoisted = lower.toggle[upper.low]
    toggle = np.concatenate([upper.toggle, upper.toggle ^ lower.toggle[upper.high] ^ hoisted])
    kept, child = _distinct(low, high, toggle)
    return (
        _level(lower.bit, child[:count], child[count:], hoisted),
        _level(upper.bit, low[kept], high[kept], toggle[kept]),
    )


def _distinct(low: Indices, high: Indices, toggle: Words) -> tuple[Indices, Indices]:
    """The index of one of each distinct triple, and each triple's rank among those."""
    toggle = sortable(toggle)
    width = int(max(low.max(), high.max())) + 1
    key, span = low * width + high, int(toggle.max()) + 1
    if width * width * span >> 63:
        key = np.unique(key, return_inverse=True)[1]
    ranks = np.unique(key * span + toggle.astype(np.intp), return_inverse=True)[1]
    kept = np.empty(ranks.max() + 1, np.intp)
    kept[ranks] = np.arange(len(ranks))
    return kept, ranks


def _to_levels(diagram: Diagram) -> Levels | None:
    levels, entries, nodes = [], 0, np.array([diagram.root])
    for bit in diagram.order:
        entries += len(nodes)
        if entries > _MAX_ENTRIES:
            return None
        tests = (diagram.bit[nodes] == bit) & (nodes != TERMINAL)
        toggle = np.where(tests, diagram.toggle[nodes], 0)
        children = [np.where(tests, child[nodes], nodes) for child in (diagram.low, diagram.high)]
        nodes, ranks = np.unique(np.concatenate(children), return_inverse=True)
        levels.append(_level(bit, ranks[: len(tests)], ranks[len(tests) :], toggle))
    return tuple(levels)


def _to_diagram(levels: Levels, original: Diagram) -> Diagram:
    """Nodes are numbered as `bdd_to_diagram` numbers them."""
    total = _size(levels) + 1
    bits, toggles = np.zeros(total, np.uint8), np.zeros(total, original.toggle.dtype)
    lows, highs = np.zeros(total, np.uint32), np.zeros(total, np.uint32)
    numbers, count = np.array([TERMINAL]), 1
    for level in reversed(levels):
        low, high = numbers[level.low], numbers[level.high]
        nodes = np.flatnonzero(_is_node(low, high, level.toggle))
        nodes = nodes[np.lexsort((sortable(level.toggle[nodes]), high[nodes], low[nodes]))]
        new = np.arange(count, count + len(nodes))
        bits[new], toggles[new] = level.bit, level.toggle[nodes]
        lows[new], highs[new] = low[nodes], high[nodes]
        numbers, count = low, count + len(nodes)
        numbers[nodes] = new
    order = tuple(level.bit for level in levels)
    return replace(
        original, order=order, root=int(numbers[0]), bit=bits, low=lows, high=highs, toggle=toggles
    )
