"""Following a relation's brackets up to its operator."""

from olddog_hw.compiler.intrinsics import byte, inline, rarely
from olddog_hw.language.syntax import Glyph

from ..kernel.conversation import AFTER_DIGITS, ESCAPING, IDLE, IN_NAMES, NAMES
from ..kernel.state import Host, Relation
from ..text.characters import BLANK, KINDS, LINE_END
from .dotted import close_word, open_word, take_in_word
from .keys import open_names, take_in_names
from .relations import operate


@inline
def operator_after_dash(character: int) -> int:
    if character == ord(">"):
        return Glyph.ARROW
    if Host.ascii and character == ord("#"):
        return Glyph.CODE_OF
    return Glyph.NAME_OF if Host.ascii and character == ord(":") else 0


def bracket_byte(character: int) -> None:
    """Take a byte that is no part of a glyph, while a relation is under way."""
    kind = byte[KINDS + character]
    if rarely(kind == LINE_END):
        Relation.state = IDLE
    elif Relation.state <= AFTER_DIGITS:
        take_in_word(character, kind)
    elif Relation.state <= ESCAPING:
        take_in_names(character, kind)
    elif Relation.after_dash:
        operate(operator_after_dash(character))
    elif character == ord("-"):
        Relation.after_dash = True
    elif not kind & BLANK and character != ord("*"):
        Relation.state = IDLE


@inline
def bracket_glyph(glyph: int, spelled: int) -> None:
    if rarely(glyph == Glyph.OPEN_WORD):
        Relation.after_dash = False
        open_word()
    elif rarely(glyph == Glyph.OPEN_NAMES):
        Relation.after_dash = False
        open_names()
    elif rarely(Relation.state == IN_NAMES):
        if rarely(glyph != Glyph.CLOSE_NAMES):
            # Every glyph that can stand here has three bytes in either notation.
            take_in_names(spelled >> 16, 0)
            take_in_names(spelled >> 8 & 0xFF, 0)
            take_in_names(spelled & 0xFF, 0)
        else:
            Relation.state = NAMES
    elif rarely(Relation.state <= AFTER_DIGITS):
        if rarely(glyph != Glyph.CLOSE_WORD or Relation.state == IDLE):
            Relation.state = IDLE
        else:
            close_word()
    else:
        if rarely(Relation.after_dash):
            glyph = 0
        operate(glyph)
