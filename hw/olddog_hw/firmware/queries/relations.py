"""What each operator answers."""

from typing import NoReturn

from olddog_hw.compiler.intrinsics import (
    address_of,
    built_with,
    byte,
    inline,
    rarely,
    send,
    trail,
    word,
)
from olddog_hw.isa import TRAIL_COVERED_AT
from olddog_hw.language.parts import Part
from olddog_hw.language.syntax import ASCII_SPELLING, Glyph
from olddog_hw.memory.memory_map import BRACKET
from olddog_hw.memory.records import FieldRecord, MountRecord

from ..kernel import faults
from ..kernel.address_space import find_live, read, read_mount
from ..kernel.conversation import BAD_WORD, FORCED, FORCED_STATE, IDLE, NAMES, READ_WORD, WORD
from ..kernel.output import fail, finish, send_text
from ..kernel.routines import refuse_wide
from ..kernel.state import Forcing, Host, Query, Relation, Selected
from ..text.names import find_in_any, first_with_vocabulary, send_names
from ..text.numbers import send_dotted
from ..wide.answer import answer_wide
from .keys import join_pieces
from .spelling import extract, send_terms
from .terms import end_piece, whole_address

_STAT = int.from_bytes(b"stat", "little")


def operate(operator: int) -> None:
    """After a whole left side. This returns only if the operator and its left side are prose."""
    left = Relation.state
    Relation.state = IDLE
    Relation.after_dash = False
    if rarely(operator != Glyph.ARROW):
        if operator == Glyph.CODE_OF and left >= NAMES:
            code_of(left)
        if operator == Glyph.NAME_OF and left < NAMES:
            name_of(left)
        return
    if left >= NAMES:
        named_arrow(left)
    dotted_arrow(left)


@inline
def open_bracket(opening: int, closing: int, in_ascii: str, closing_in_ascii: str) -> None:
    if rarely(Host.ascii):
        send_text(address_of(in_ascii))
        Forcing.closing = address_of(closing_in_ascii)
    else:
        send(ord(" "))
        send(Glyph.OPEN_WORD >> 16)
        send(Glyph.OPEN_WORD >> 8 & 0xFF)
        send(opening)
        Forcing.closing = closing


@inline
def open_word() -> None:
    open_bracket(
        Glyph.OPEN_WORD & 0xFF,
        Glyph.CLOSE_WORD & 0xFF,
        " " + ASCII_SPELLING["⟨"],
        ASCII_SPELLING["⟩"],
    )


def open_names() -> None:
    open_bracket(
        Glyph.OPEN_NAMES & 0xFF,
        Glyph.CLOSE_NAMES & 0xFF,
        " " + ASCII_SPELLING["⟦"],
        ASCII_SPELLING["⟧"],
    )
    Relation.state = FORCED


@inline
def check_word(left: int) -> None:
    if left == BAD_WORD:
        fail(faults.SYNTAX)


@inline
def check_names(left: int) -> None:
    if left != NAMES:
        fail(faults.SYNTAX)
    if Relation.cursor > Query.limit:
        fail(faults.SIZE)


@inline
def force_word(state: int, value: int) -> NoReturn:
    Relation.state = state
    Relation.value = value
    send_dotted(value)
    finish()


@inline
def dotted_arrow(left: int) -> None:
    open_word()
    check_word(left)
    value, fault = read(Relation.value)
    if fault:
        fail(fault)
    force_word(READ_WORD, value)


@inline
def code_of(left: int) -> None:
    open_word()
    check_names(left)
    refuse_wide()
    field, code = find_in_any(BRACKET, join_pieces())
    force_word(WORD, code << word[field + FieldRecord.SHIFT])


@inline
def name_of(left: int) -> None:
    open_names()
    check_word(left)
    refuse_wide()
    side = MountRecord.OUTPUTS if left == READ_WORD else MountRecord.INPUTS
    field = first_with_vocabulary(word[Selected.mount + side])
    if field:
        if send_names(word[field + FieldRecord.VOCABULARY], extract(field, Relation.value), 0):
            finish()
    fail(faults.NAME)


def named_arrow(left: int) -> NoReturn:
    open_names()
    if rarely(left == FORCED_STATE):
        mount = Selected.mount
        address = Relation.value
    else:
        check_names(left)
        if Query.fault:
            fail(Query.fault)
        if rarely(Relation.cursor == BRACKET + len("state")):
            if word[BRACKET] == _STAT and byte[BRACKET + 4] == ord("e"):
                force_state()
        end_piece(ord(";"))
        if built_with(Part.WIDE) and Query.wide:
            answer_wide()
        mount = Query.mount
        address = whole_address()
    value = read_mount(mount, address)
    if trail() >> TRAIL_COVERED_AT == word[mount + MountRecord.ROOT_COVERED]:
        fail(faults.UNKNOWN)
    send_terms(word[mount + MountRecord.OUTPUTS], word[mount + MountRecord.FIELDS_END], value)
    finish()


@inline
def force_state() -> NoReturn:
    refuse_wide()
    live = find_live(0)
    inputs = word[Selected.mount + MountRecord.INPUTS]
    if not live or not inputs:
        fail(faults.ADDRESS)
    Relation.state = FORCED_STATE
    Relation.value = word[live]
    send_terms(inputs, word[Selected.mount + MountRecord.OUTPUTS], Relation.value)
    finish()
