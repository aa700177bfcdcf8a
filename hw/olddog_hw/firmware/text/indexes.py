"""Finding things in the sorted indexes that `Heap` lays out."""

from olddog_hw.compiler.intrinsics import byte, inline, rarely, word
from olddog_hw.memory.memory_map import KEY
from olddog_hw.memory.records import Entry, Symbol

from .characters import BACKSLASH, BLANK, CAPITAL, KINDS, same_bytes


@inline
def end_of(index: int) -> int:
    return index + 4 + word[index] * Entry.SIZE


@inline
def first_not_below(key: int, low: int, high: int) -> int:
    while low < high:
        middle = low + ((high - low) >> 1 & -Entry.SIZE)
        if word[middle + Entry.KEY] < key:
            low = middle + Entry.SIZE
        else:
            high = middle
    return low


def find_value(index: int, key: int) -> int:
    """The value under a key, or 0."""
    end = end_of(index)
    entry = first_not_below(key, index + 4, end)
    if entry < end and word[entry + Entry.KEY] == key:
        return word[entry + Entry.VALUE]
    return 0


def find_symbol(index: int, start: int, end: int) -> int:
    """The `Symbol` with exactly this text, or 0."""
    key = 0
    for at in range(start, end):
        key = key * 33 + byte[at]
    last = end_of(index)
    for entry in range(first_not_below(key, index + 4, last), last, Entry.SIZE):
        if word[entry + Entry.KEY] != key:
            break
        symbol = word[entry + Entry.VALUE]
        if word[symbol + Symbol.LENGTH] == end - start:
            if same_bytes(start, end, symbol + Symbol.TEXT):
                return symbol
    return 0


def make_key(start: int, end: int) -> int:
    """Put a name at `KEY` without its blanks, escapes and capitals. Gives the key's end."""
    into = KEY
    while start < end:
        character = byte[start]
        start += 1
        kind = byte[KINDS + character]
        if rarely(kind >= CAPITAL):
            if kind == BACKSLASH:
                if start == end:
                    break
                character = byte[start]
                start += 1
                kind = byte[KINDS + character]
            if kind & BLANK:
                continue
            if kind & CAPITAL:
                character += ord("a") - ord("A")
        byte[into] = character
        into += 1
    return into


def find_named(index: int, start: int, end: int) -> int:
    """The address that an index holds for a name, or 0."""
    symbol = find_symbol(index, KEY, make_key(start, end))
    return word[symbol + Symbol.VALUE] if symbol else 0
