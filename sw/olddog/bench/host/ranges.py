"""Random lists of IP address ranges."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SHAPES = ("sorted", "shuffled", "overlapping", "many-answers")

Rows = NDArray[np.int64]


def make_rows(shape: str, count: int) -> Rows:
    """Start, end and answer. As in real lists, most ranges end on a /24 and the rest anywhere."""
    random = np.random.default_rng(count)
    cuts = random.choice((1 << 24) - 1, count + 1, replace=False) << 8
    cuts = np.sort(cuts + random.integers(256, size=count + 1) * (random.random(count + 1) < 0.1))
    starts, ends = cuts[:-1], cuts[1:] - 1
    if shape == "overlapping":
        # Mostly a few neighbours wide, and now and then thousands.
        reach = np.minimum(np.arange(count) + random.zipf(2.0, count), count - 1)
        ends = ends[reach]
    answers = random.integers(1, 65_536 if shape == "many-answers" else 250, count)
    rows = np.stack([starts, ends, answers], axis=1)
    return rows if shape == "sorted" else random.permutation(rows)


def write_rows(rows: Rows, table: Path) -> None:
    np.savetxt(table, rows, "%d", ",", header="start,end,answer", comments="")
