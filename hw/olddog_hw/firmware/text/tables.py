"""Finding things in the hash tables that `Heap` lays out."""

from olddog_hw.compiler.intrinsics import byte, inline, word
from olddog_hw.memory.records import FILLER


@inline
def fill_key(end: int) -> int:
    """As `records.name_symbol`, for a key that starts on a word boundary. Gives its new end."""
    filler = FILLER[0]
    byte[end] = filler
    byte[end + 1] = filler
    byte[end + 2] = filler
    byte[end + 3] = filler
    return end + 4 & ~3


def find(table: int, start: int, end: int) -> int:
    """The address of what exactly these words stand for, or 0. The hash only says where to look."""
    slot = 0
    at = start
    while True:  # as `records.key_hash`
        slot += word[at]
        slot += slot << 9
        slot ^= slot >> 13
        at += 4
        if at == end:
            break
    mask = word[table]
    table += 4
    while True:
        slot &= mask
        symbol = word[table + slot]
        if not symbol:
            return 0
        offset = symbol - start
        at = start
        while word[at] == word[at + offset]:
            at += 4
            if at == end:
                return at + offset
        slot += 4
