"""Frames to bytes and back, as `olddog_hw.protocol.link` has them."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

from olddog_hw.protocol.link import CRC_BYTES, END, PREFIX, START

_SPELLED = [bytes([s] if s < PREFIX else [PREFIX + (s >> 7), s & 0x7F]) for s in range(512)]


class Frame(NamedTuple):
    kind: int
    sequence: int
    symbols: list[int]


def frame_bytes(kind: int, sequence: int, symbols: Iterable[int] = ()) -> bytes:
    checked = bytes([kind, sequence]) + b"".join(_SPELLED[s] for s in symbols) + bytes([END])
    return bytes([START]) + checked + zlib.crc32(checked).to_bytes(CRC_BYTES, "little")


class FrameReader:
    """Finds frames in bytes that may be damaged, or may be a terminal's."""

    def __init__(self) -> None:
        self._held = b""

    def take(self, data: bytes) -> list[Frame | None]:
        """The frames that these bytes complete, with None for a damaged one."""
        held, frames = self._held + data, list[Frame | None]()
        while 0 <= (end := held.find(END)) < len(held) - CRC_BYTES:
            start = held.rfind(START, 0, end)
            checked, crc = held[start + 1 : end + 1], held[end + 1 : end + 1 + CRC_BYTES]
            if (
                start >= 0
                and len(checked) > 2
                and zlib.crc32(checked) == int.from_bytes(crc, "little")
            ):
                frames.append(Frame(checked[0], checked[1], _symbols(checked[2:-1])))
                held = held[end + 1 + CRC_BYTES :]
            else:
                # What stands where the CRC should be may be the next frame's start.
                frames += [None] * (start >= 0)
                held = held[end + 1 :]
        self._held = held[held.find(START) :] if START in held else b""
        return frames


def _symbols(body: bytes) -> list[int]:
    symbols, top = [], 0
    for byte in body:
        if byte >= PREFIX:
            top = (byte - PREFIX) << 7
        else:
            symbols.append(top | byte)
            top = 0
    return symbols
