"""Arrays of unsigned numbers of any width: machine integers where those do, else Python's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Words = NDArray[Any]

_MACHINE_BYTES = 8


def kind_for(bits: int) -> type:
    """The type of array that holds numbers of this width, and the sum of any two."""
    return np.int64 if bits < 63 else object


def to_octets(words: Words, size: int) -> NDArray[np.uint8]:
    """A row of `size` bytes for each number, the least significant first."""
    if words.dtype != object and size <= _MACHINE_BYTES:
        return words.astype("<u8").view(np.uint8).reshape(-1, _MACHINE_BYTES)[:, :size]
    joined = b"".join([word.to_bytes(size, "little") for word in words.tolist()])
    return np.frombuffer(joined, np.uint8).reshape(-1, size)


def from_octets(rows: NDArray[np.uint8]) -> Words:
    """The inverse of `to_octets`: `uint64` for up to eight bytes a row."""
    count, size = rows.shape
    if size <= _MACHINE_BYTES:
        padded = np.zeros((count, _MACHINE_BYTES), np.uint8)
        padded[:, :size] = rows
        return padded.view("<u8").ravel()
    pieces = np.ascontiguousarray(rows).view(f"V{size}").ravel().tolist()
    return np.array([int.from_bytes(piece, "little") for piece in pieces], object)


def sortable(words: Words) -> Words:
    """Machine integers that compare with each other as the words do."""
    if words.dtype != object:
        return words
    values = words.tolist()
    ranks = {value: rank for rank, value in enumerate(sorted(set(values)))}
    return np.fromiter(map(ranks.__getitem__, values), np.int64, len(values))
