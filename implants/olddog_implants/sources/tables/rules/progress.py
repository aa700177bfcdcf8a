"""A progress bar for long builds, where the `olddog` logger shows progress on a terminal."""

import logging
from collections.abc import Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

_Item = TypeVar("_Item")


def with_progress(items: Sequence[_Item], unit: str) -> Iterable[_Item]:
    # With disable=None, tqdm draws only on a terminal.
    quiet = None if logging.getLogger("olddog.compile").isEnabledFor(logging.INFO) else True
    bar: Iterable[_Item] = tqdm(items, unit=f" {unit}", delay=1, leave=False, disable=quiet)
    return bar
