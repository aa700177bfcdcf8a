"""Builds BDDs from arrays, a level at a time, with one call to oxidd for each distinct node."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .space import Bdd, Space

# Twice a BDD's number, plus one for its complement. 0 is false and 1 is true.
Literals = NDArray[np.int64]


class BulkBuilder:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._bdds = [space.false]

    def bdd(self, literal: int) -> Bdd:
        return ~self._bdds[literal >> 1] if literal & 1 else self._bdds[literal >> 1]

    def choose(self, condition: Bdd, high: NDArray[Any], low: NDArray[Any]) -> Literals:
        """For each pair of literals, that of the BDD `high if condition else low`."""
        differ = np.flatnonzero(low != high)
        chosen = low.astype(np.int64)
        inverted = chosen[differ] & 1
        pairs = (high[differ] ^ inverted) << 32 | chosen[differ] ^ inverted
        distinct, ranks = np.unique(pairs, return_inverse=True)
        chosen[differ] = 2 * (len(self._bdds) + ranks) | inverted
        self._space.collect_garbage()
        self._bdds += [
            condition.ite(self.bdd(pair >> 32), self.bdd(pair & 0xFFFF_FFFF))
            for pair in distinct.tolist()
        ]
        return chosen
