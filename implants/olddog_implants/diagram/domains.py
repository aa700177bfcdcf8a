"""Sets of one field's codes, as automata that read its bits in a diagram's order."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .words import Words, kind_for

REJECTED = -1

# For each of a field's address bits, `table[state, value]` is the next state, or `REJECTED`.
# It starts and ends in state 0, and every state can reach the end.
Domain = dict[int, NDArray[np.int64]]

_EITHER = np.array([[0, 0]], np.int64)
_ONLY = np.array([[0, REJECTED]], np.int64), np.array([[REJECTED, 0]], np.int64)


def cube(bits: Sequence[int], fixed: int, free: int = 0) -> Domain:
    """The addresses that equal `fixed` outside the mask `free`."""
    return {bit: _EITHER if free >> bit & 1 else _ONLY[fixed >> bit & 1] for bit in bits}


def listed(bits: Sequence[int], addresses: Words) -> Domain:
    """The smallest automaton for at least one address. `bits` are in the diagram's order."""
    prefixes: Words = np.zeros(len(addresses), kind_for(len(bits)))
    for bit in bits:
        prefixes = prefixes << 1 | (addresses >> bit & 1).astype(prefixes.dtype, copy=False)
    prefixes = np.sort(prefixes)
    states = np.zeros(len(prefixes), np.int64)
    domain = {}
    for bit in reversed(bits):
        starts = np.diff(prefixes >> 1, prepend=-1) != 0
        rows = np.full((starts.sum(), 2), REJECTED, np.int64)
        rows[np.cumsum(starts) - 1, (prefixes & 1).astype(np.intp, copy=False)] = states
        domain[bit], states = _merged(rows)
        prefixes = prefixes[starts] >> 1
    return domain


def cubes(bits: Sequence[int], parts: Sequence[tuple[int, int]]) -> Domain:
    """The smallest automaton for at least one `cube`, each given as its `fixed` and `free`."""
    # A state is the set of cubes that the bits so far fit, as a mask.
    fitting, tables = [(1 << len(parts)) - 1], {}
    for bit in bits:
        zero = sum(((free | ~fixed) >> bit & 1) << at for at, (fixed, free) in enumerate(parts))
        one = sum(((free | fixed) >> bit & 1) << at for at, (fixed, free) in enumerate(parts))
        numbers = {0: REJECTED}
        after = [
            numbers.setdefault(fit & by, len(numbers) - 1) for fit in fitting for by in (zero, one)
        ]
        tables[bit], fitting = np.array(after, np.int64).reshape(-1, 2), list(numbers)[1:]
    states = np.zeros(len(fitting), np.int64)
    for bit in reversed(bits):
        rows = np.where(tables[bit] == REJECTED, REJECTED, states[tables[bit]])
        tables[bit], states = _merged(rows)
    return tables


def _merged(rows: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The distinct rows, and each row's place among them."""
    keys = (rows[:, 0] + 1) << 32 | rows[:, 1] + 1
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return rows[firsts], places
