"""The names in an answering instruction."""

from olddog_hw.compiler.intrinsics import address_of, byte, rarely, word
from olddog_hw.memory.memory_map import KEY
from olddog_hw.memory.records import VocabularyRecord

from ..kernel import faults
from ..kernel.output import fail
from ..text.characters import BACKSLASH, BLANK, CAPITAL, KINDS, find_unescaped, is_text
from ..text.tables import fill_key, find


def make_key(start: int, end: int) -> int:
    """Put a name at `KEY` without its blanks, escapes and capitals. Gives the key's end."""
    into = KEY
    while start < end:
        character = byte[start]
        start += 1
        if rarely(byte[KINDS + character] == BACKSLASH):
            if start == end:
                break
            character = byte[start]
            start += 1
        kind = byte[KINDS + character]
        if kind & CAPITAL:
            character += ord("a") - ord("A")
        if not kind & BLANK:
            byte[into] = character
            into += 1
    return fill_key(into)


def find_named(table: int, start: int, end: int) -> int:
    """The word that a table holds for a name."""
    found = find(table, KEY, make_key(start, end))
    if not found:
        fail(faults.NAME)
    return word[found]


def parse_names(vocabulary: int, start: int, end: int) -> int:
    """The code of one name, or the mask of a list of flags."""
    codes = word[vocabulary + VocabularyRecord.CODES_BY_NAME]
    if not word[vocabulary + VocabularyRecord.IS_FLAGS]:
        return find_named(codes, start, end)
    key_end = make_key(start, end)
    if byte[KEY] == ord(" ") or is_text(KEY, key_end, address_of("none    ")):
        return 0
    mask = 0
    while start <= end:
        comma = find_unescaped(ord(","), start, end)
        mask |= find_named(codes, start, comma)
        start = comma + 1
    return mask
