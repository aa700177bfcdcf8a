"""Following a relation's brackets up to its operator."""

from olddog_hw.compiler.intrinsics import byte, inline, rarely, receive
from olddog_hw.language.syntax import MAX_TEXT_BYTES, Glyph
from olddog_hw.memory.memory_map import BRACKET

from ..kernel.conversation import IDLE
from ..kernel.state import Host, Line, Relation
from ..microcode.lines import IN_COMMENT, line_byte, plain_line_byte
from ..text.characters import BACKSLASH, BLANK, DIGIT, KINDS, LINE_END, NOTABLE, skip_blanks
from ..text.numbers import parse_dotted
from .relations import BAD_WORD, ESCAPING, IN_DOTTED, IN_NAMES, IN_WORD, NAMES, WORD, operate

# With runs of blanks cut to one, anything this long is no word.
_LONGER_THAN_A_WORD = 24


@inline
def keep_in_names(character: int) -> None:
    byte[Relation.cursor] = character
    if Relation.cursor <= BRACKET + MAX_TEXT_BYTES:
        Relation.cursor += 1


@inline
def pass_names() -> int:
    """Keep the ordinary bytes inside `⟦ ⟧`, and give the first other symbol."""
    symbol = receive()
    while not byte[KINDS + symbol] & (NOTABLE | LINE_END | BACKSLASH):
        # To the microcode, all after a query's first `;` is a comment.
        if rarely(Host.microcode and Line.mode != IN_COMMENT):
            line_byte(symbol)
        keep_in_names(symbol)
        symbol = receive()
    return symbol


@inline
def pass_digits() -> int:
    """Keep the digits and dots inside `⟨ ⟩`, and give the first other symbol."""
    symbol = receive()
    while Relation.cursor < BRACKET + _LONGER_THAN_A_WORD:
        if rarely(not ord("0") <= symbol <= ord("9")):
            if symbol != ord("."):
                break
            Relation.state = IN_DOTTED
        if Host.microcode:
            plain_line_byte(symbol)
        byte[Relation.cursor] = symbol
        Relation.cursor += 1
        symbol = receive()
    return symbol


@inline
def take_in_word(character: int, kind: int) -> None:
    if kind & BLANK:
        if Relation.cursor == BRACKET or byte[Relation.cursor - 1] == ord(" "):
            return
        character = ord(" ")
    elif character == ord("."):
        Relation.state = IN_DOTTED
    elif not kind & DIGIT and character != ord("#"):
        Relation.state = IDLE
    if Relation.cursor < BRACKET + _LONGER_THAN_A_WORD:
        byte[Relation.cursor] = character
        Relation.cursor += 1


@inline
def close_word() -> None:
    start = BRACKET
    if rarely(byte[start] == ord("#")):
        start = skip_blanks(start + 1, Relation.cursor)
    end = Relation.cursor
    if rarely(byte[end - 1] == ord(" ")):
        end -= 1
    Relation.value, valid = parse_dotted(start, end)
    Relation.state = WORD if valid else BAD_WORD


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
    if kind & LINE_END:
        Relation.state = IDLE
    elif Relation.state in (IN_WORD, IN_DOTTED):
        take_in_word(character, kind)
    elif Relation.state in (IN_NAMES, ESCAPING):
        keep_in_names(character)
        escapes = kind & BACKSLASH and Relation.state == IN_NAMES
        Relation.state = ESCAPING if escapes else IN_NAMES
    elif Relation.after_dash:
        operate(operator_after_dash(character))
    elif character == ord("-"):
        Relation.after_dash = True
    elif not kind & BLANK and character != ord("*"):
        Relation.state = IDLE


@inline
def bracket_glyph(glyph: int, spelled: int) -> None:
    if glyph in (Glyph.OPEN_WORD, Glyph.OPEN_NAMES):
        Relation.state = IN_WORD if glyph == Glyph.OPEN_WORD else IN_NAMES
        Relation.cursor = BRACKET
        Relation.after_dash = False
    elif Relation.state == IN_NAMES:
        if glyph == Glyph.CLOSE_NAMES:
            Relation.state = NAMES
        else:
            # Every glyph that can stand here has three bytes in either notation.
            keep_in_names(spelled >> 16)
            keep_in_names(spelled >> 8)
            keep_in_names(spelled)
    elif Relation.state == IN_DOTTED and glyph == Glyph.CLOSE_WORD:
        close_word()
    else:
        operate(0 if Relation.after_dash else glyph)
