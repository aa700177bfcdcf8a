"""Sets of one field's codes, as automata that read its bits in a diagram's order."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

REJECTED = -1

# For each of a field's address bits, `table[state, value]` is the next state, or `REJECTED`.
# It starts and ends in state 0, and every state can reach the end.
Domain = dict[int, NDArray[np.int64]]

_EITHER = np.array([[0, 0]], np.int64)
_ONLY = np.array([[0, REJECTED]], np.int64), np.array([[REJECTED, 0]], np.int64)


def cube(bits: Sequence[int], fixed: int, free: int = 0) -> Domain:
    """The addresses that equal `fixed` outside the mask `free`."""
    return {bit: _EITHER if free >> bit & 1 else _ONLY[fixed >> bit & 1] for bit in bits}


def listed(bits: Sequence[int], addresses: NDArray[np.int64]) -> Domain:
    """The smallest automaton for at least one address. `bits` are in the diagram's order."""
    prefixes = np.zeros_like(addresses)
    for bit in bits:
        prefixes = prefixes << 1 | addresses >> bit & 1
    prefixes = np.sort(prefixes)
    states = np.zeros_like(prefixes)
    domain = {}
    for bit in reversed(bits):
        starts = np.diff(prefixes >> 1, prepend=-1) != 0
        rows = np.full((starts.sum(), 2), REJECTED, np.int64)
        rows[np.cumsum(starts) - 1, prefixes & 1] = states
        keys = (rows[:, 0] + 1) << 32 | rows[:, 1] + 1
        _, firsts, states = np.unique(keys, return_index=True, return_inverse=True)
        domain[bit], prefixes = rows[firsts], prefixes[starts] >> 1
    return domain
