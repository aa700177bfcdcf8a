"""The text in `⟦ ⟧`, which becomes keys as it arrives: no blanks, no escapes and no capitals.

Each *piece*, such as a field's name or one flag, starts on a word boundary and is looked up as soon
as its separator comes. `∈` needs the whole text as one key, so the pieces and separators stay.
"""

from olddog_hw.compiler.intrinsics import byte, inline, rarely, receive
from olddog_hw.language.syntax import GLYPH_LEAD, MAX_TEXT_BYTES
from olddog_hw.memory.memory_map import BRACKET
from olddog_hw.memory.records import FILLER

from ..kernel.conversation import ESCAPING, IN_NAMES
from ..kernel.state import Query, Relation, Selected
from ..text.characters import BACKSLASH, BLANK, CAPITAL
from ..text.tables import fill_key
from .terms import end_piece, start_query


@inline
def open_names() -> None:
    Relation.state = IN_NAMES
    Relation.cursor = BRACKET
    Query.limit = BRACKET + MAX_TEXT_BYTES
    Query.piece = BRACKET
    Query.gap = BRACKET
    Query.fault = 0
    start_query(Selected.mount)


@inline
def keep(character: int) -> None:
    byte[Relation.cursor] = character
    Relation.cursor += 1


@inline
def drop_blank() -> None:
    Query.limit -= 1
    if Query.gap == Query.piece:
        Query.gap = Relation.cursor


@inline
def pass_names() -> int:
    """Take letters, digits, spaces and separators, and give the first other symbol."""
    while True:
        symbol = receive()
        if Relation.cursor >= Query.limit:
            return symbol
        if rarely(symbol >= ord("a")):
            # Two bytes a turn, since a turn costs three clocks.
            while symbol < GLYPH_LEAD:
                keep(symbol)
                symbol = receive()
                if symbol < ord("a") or symbol >= GLYPH_LEAD:
                    break
                keep(symbol)
                symbol = receive()
                if symbol < ord("a") or Relation.cursor >= Query.limit:
                    break
            if symbol >= GLYPH_LEAD or Relation.cursor >= Query.limit:
                return symbol
        if rarely(symbol == ord(" ")):
            drop_blank()
            continue
        if rarely(symbol in (Query.separator, ord(";"))):
            if Query.fault:
                return symbol
            end_piece(symbol)
            continue
        if rarely(symbol - ord("A") >= 26):
            if symbol - ord("-") > ord("9") - ord("-"):
                return symbol
            keep(symbol)
            continue
        keep(symbol + (ord("a") - ord("A")))


def take_in_names(character: int, kind: int) -> None:
    is_plain = Relation.state - IN_NAMES
    Relation.state = IN_NAMES
    if kind & BACKSLASH and not is_plain:
        Relation.state = ESCAPING
        Query.gap = 0
        kind = BLANK
    if Relation.cursor > Query.limit:
        return
    if kind & BLANK:
        drop_blank()
    elif not is_plain | Query.fault and character in (Query.separator, ord(";")):
        end_piece(character)
    else:
        keep(character + (ord("a") - ord("A")) if kind & CAPITAL else character)


@inline
def join_pieces() -> int:
    """Make one key of all the text, and give its end."""
    end = Relation.cursor
    Relation.cursor = BRACKET
    for at in range(BRACKET, end):
        character = byte[at]
        if character != FILLER[0]:
            keep(character)
    return fill_key(Relation.cursor)
