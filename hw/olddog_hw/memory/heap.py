"""Lays out words, text and tables in the forms that the firmware reads."""

import struct
from collections.abc import Iterable, Mapping
from enum import IntEnum

from .records import key_hash


class Heap:
    """Each method appends something on a word boundary, and gives its address."""

    def __init__(self, start: int) -> None:
        self._start = start
        self.content = bytearray()
        self._symbols: dict[bytes, int] = {}

    @property
    def end(self) -> int:
        return self._start + len(self.content)

    def add(self, data: bytes) -> int:
        address = self.end
        self.content += data + bytes(-len(data) % 4)
        return address

    def words(self, words: Iterable[int]) -> int:
        return self.add(pack_words(words))

    def text(self, text: str) -> int:
        return self.add(text.encode() + b"\0")

    def records(self, layout: type[IntEnum], records: Iterable[Mapping[str, int]]) -> int:
        """Records side by side. Each gives every member of the layout, by name."""
        members = [member.name for member in layout if member.name != "SIZE"]
        return self.words(record[member] for record in records for member in members)

    def table(self, meanings: Mapping[bytes, bytes]) -> int:
        """At least a third of its slots stay empty. Tables share the symbols that they can."""
        slots = [0] * (1 << (len(meanings) * 3 // 2).bit_length())
        for key, meaning in meanings.items():
            slot = key_hash(unpack_words(key)) // 4 % len(slots)
            while slots[slot]:
                slot = (slot + 1) % len(slots)
            if key + meaning not in self._symbols:
                self._symbols[key + meaning] = self.add(key + meaning)
            slots[slot] = self._symbols[key + meaning]
        return self.words([4 * (len(slots) - 1), *slots])


def pack_words(words: Iterable[int]) -> bytes:
    listed = list(words)
    return struct.pack(f"<{len(listed)}I", *listed)


def unpack_words(data: bytes) -> list[int]:
    return list(struct.unpack(f"<{len(data) // 4}I", data))
