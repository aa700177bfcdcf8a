"""Telling glyphs by their bytes, which are packed into a word with the first one highest."""

from olddog_hw.compiler.intrinsics import inline
from olddog_hw.language.syntax import ASCII_SPELLING, GLYPH_LEAD, Glyph

from ..kernel.conversation import AFTER_DIGITS, IDLE, IN_NAMES
from ..kernel.state import Host, Relation

_OPEN_WORD, _CLOSE_WORD, _OPEN_NAMES, _CLOSE_NAMES, _MARK = (
    int.from_bytes(ASCII_SPELLING[glyph].encode()) for glyph in "⟨⟩⟦⟧✨"
)


@inline
def may_become_glyph(started: int) -> bool:
    if started == GLYPH_LEAD or GLYPH_LEAD << 8 | 0x80 <= started < GLYPH_LEAD << 8 | 0xC0:
        return True
    return Host.ascii != 0 and started in (
        _OPEN_NAMES >> 8,
        _CLOSE_NAMES >> 8,
        _MARK >> 16,
        _MARK >> 8,
    )


@inline
def glyph_of(started: int) -> int:
    """The glyph that these bytes spell here, or 0."""
    if Glyph.OPEN_NAMES <= started <= Glyph.CLOSE_WORD:
        return started
    if started in (Glyph.ARROW, Glyph.CODE_OF, Glyph.NAME_OF, Glyph.MARK):
        return started
    if not Host.ascii:
        return 0
    if started == _OPEN_WORD and Relation.state != IN_NAMES:
        return Glyph.OPEN_WORD
    if started == _CLOSE_WORD and IDLE < Relation.state <= AFTER_DIGITS:
        return Glyph.CLOSE_WORD
    if started == _OPEN_NAMES:
        return Glyph.OPEN_NAMES
    if started == _CLOSE_NAMES:
        return Glyph.CLOSE_NAMES
    return Glyph.MARK if started == _MARK else 0
