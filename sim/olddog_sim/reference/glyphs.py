"""Bytes to units, a unit being a glyph or any other single byte; and glyphs back to text."""

import re
from collections.abc import Callable, Iterator

from olddog_hw.language.syntax import ASCII_SPELLING, Glyph

LINE_ENDS = b"\r\n"
BLANKS = b" \t`"

_GLYPHS = {glyph.to_bytes(3): glyph for glyph in Glyph}
# `<`, `>` and the operators are glyphs only in their places, which the relations know.
_WITH_ASCII = _GLYPHS | {ASCII_SPELLING[each].encode(): _GLYPHS[each.encode()] for each in "⟦⟧✨"}
_BEGINNINGS, _ASCII_BEGINNINGS = (
    {each[:length] for each in glyphs for length in (1, 2)} for glyphs in (_GLYPHS, _WITH_ASCII)
)


def as_text(data: bytes | bytearray) -> str:
    """A model may write bytes that are no UTF-8. They stay distinct, and match no name."""
    return data.decode("utf-8", "surrogateescape")


def in_ascii(forced: str) -> str:
    """Forced text in the ASCII notation. Glyphs inside names stay, and `[` and `]` are escaped."""
    match = re.fullmatch(r"( ?)([⟨⟦✨]?)(.*?)([⟩⟧]|…?\n)", forced, re.DOTALL)
    assert match
    blank, opening, inside, closing = match.groups()
    inside = re.sub(r"[\[\]]", r"\\\g<0>", inside)
    spelling = str.maketrans(ASCII_SPELLING)
    return blank + opening.translate(spelling) + inside + closing.translate(spelling)


class GlyphReader:
    def __init__(self) -> None:
        self.pending = b""

    def take(
        self, byte: int, ascii: bool, escaped: Callable[[], bool]
    ) -> Iterator[tuple[int, bytes]]:
        """The units that this byte completes, each with its bytes."""
        glyphs, beginnings = (_WITH_ASCII, _ASCII_BEGINNINGS) if ascii else (_GLYPHS, _BEGINNINGS)
        started, self.pending = self.pending + bytes([byte]), b""
        while started:
            if not escaped() and started in glyphs:
                yield glyphs[started], started
                return
            if not escaped() and started in beginnings:
                self.pending = started
                return
            yield started[0], started[:1]
            started = started[1:]
