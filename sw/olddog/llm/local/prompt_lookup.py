"""Guesses a model's next tokens, so that one pass through its weights can confirm several.

A query and its retelling are mostly copied from the prompt. A wrong guess costs only time.
"""

from collections.abc import Sequence

import numpy as np

_LONGEST_MATCH = 8
_LONGEST_DRAFT = 10


def guess_next(tokens: Sequence[int]) -> list[int]:
    """What followed the latest earlier use of the longest ending. A longer match guesses more."""
    known = np.array(tokens)
    ends = np.arange(len(known) - 1)
    matched, latest = 0, 0
    while matched < min(_LONGEST_MATCH, len(known)):
        ends = ends[(ends >= matched) & (known[ends - matched] == known[-1 - matched])]
        if not ends.size:
            break
        matched, latest = matched + 1, int(ends[-1])
    return list(tokens[latest + 1 :][: min(3 * matched, _LONGEST_DRAFT)])
