"""What kind of character each symbol is."""

import string

from olddog_hw.compiler.intrinsics import Late, byte, rarely
from olddog_hw.isa import CONTROL
from olddog_hw.language.syntax import GLYPH_LEAD

# Each loop passes over the kinds below one of these, which takes a single comparison.
DIGIT = 1
IN_LABEL = 2
CAPITAL = 4
BACKSLASH = 8
BLANK = 16
ENDS_WORD = 32
LINE_END = 64
# A command or the start of a glyph, which only the main loop can take.
NOTABLE = 128

_MEMBERS = {
    BLANK: b" \t`",
    DIGIT: string.digits.encode(),
    IN_LABEL: (string.ascii_lowercase + string.digits + "_").encode(),
    CAPITAL: string.ascii_uppercase.encode(),
    BACKSLASH: b"\\",
    ENDS_WORD: b' \t`,;"',
    LINE_END: b"\r\n",
    NOTABLE: [GLYPH_LEAD, *range(CONTROL, 2 * CONTROL)],
}

KINDS = Late(
    lambda heap, _: heap.add(
        bytes(
            sum(kind for kind, members in _MEMBERS.items() if symbol in list(members))
            for symbol in range(2 * CONTROL)
        )
    )
)


def common_kind(start: int, end: int) -> int:
    """The kinds that every byte of a stretch has."""
    kind = 0xFF
    for at in range(start, end):
        kind &= byte[KINDS + byte[at]]
        if not kind:
            break
    return kind


def find_unescaped(wanted: int, start: int, end: int) -> int:
    """The first place of a byte that no backslash makes plain, or else `end`."""
    while start < end:
        character = byte[start]
        if character == wanted:
            return start
        if rarely(character == ord("\\")):
            start += 1
        start += 1
    return end


def same_bytes(start: int, end: int, other: int) -> bool:
    offset = other - start
    for at in range(start, end):
        if byte[at] != byte[at + offset]:
            return False
    return True


def is_text(start: int, end: int, text: int) -> bool:
    for at in range(start, end):
        character = byte[text]
        if not character or character != byte[at]:
            return False
        text += 1
    return not byte[text]


def copy_down(start: int, end: int, into: int) -> int:
    """Gives the end of the copy."""
    for at in range(start, end):
        byte[into] = byte[at]
        into += 1
    return into
