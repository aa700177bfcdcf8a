"""Lays out words, text and indexes in the forms that the firmware reads."""

import struct
from collections.abc import Iterable, Mapping
from enum import IntEnum

from .records import key_hash


class Heap:
    """Each method appends something on a word boundary, and gives its address."""

    def __init__(self, start: int) -> None:
        self._start = start
        self.content = bytearray()

    def add(self, data: bytes) -> int:
        address = self._start + len(self.content)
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

    def index(self, entries: Iterable[tuple[int, int]]) -> int:
        ordered = sorted(entries)
        return self.words([len(ordered), *(word for entry in ordered for word in entry)])

    def symbols(self, values: Mapping[str, int]) -> int:
        """An index from text, matched exactly, to a word."""
        keys = {text.encode(): value for text, value in values.items()}
        return self.index(
            (key_hash(key), self.add(pack_words([value, len(key)]) + key))
            for key, value in keys.items()
        )


def pack_words(words: Iterable[int]) -> bytes:
    listed = list(words)
    return struct.pack(f"<{len(listed)}I", *listed)


def unpack_words(data: bytes) -> list[int]:
    return list(struct.unpack(f"<{len(data) // 4}I", data))
