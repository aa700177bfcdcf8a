"""Ranks several continuations with few passes through the weights."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

_WORTH_A_PASS = 0.02


def path_probabilities(
    logits: Callable[[Sequence[int]], NDArray[np.float32]],
    start: Sequence[int],
    paths: Sequence[Sequence[int]],
) -> list[float]:
    """Each path of tokens is followed until no other path shares it.

    Paths that are still together when they have become improbable share what is left.
    """
    probabilities = [0.0] * len(paths)

    def follow(members: list[int], depth: int, share: float) -> None:
        going_on = [member for member in members if len(paths[member]) > depth]
        if not going_on or (depth and (len(members) == 1 or share < _WORTH_A_PASS)):
            for member in members:
                probabilities[member] = share / len(members)
            return
        scores = logits([*start, *paths[going_on[0]][:depth]])
        odds = np.exp(scores - scores.max())
        odds /= odds.sum()
        branches = defaultdict(list)
        for member in going_on:
            branches[paths[member][depth]].append(member)
        for member in set(members) - set(going_on):
            probabilities[member] = share * max(1 - float(odds[list(branches)].sum()), 0)
        for token, some in branches.items():
            follow(some, depth + 1, share * float(odds[token]))

    follow(list(range(len(paths))), 0, 1.0)
    return probabilities
