"""What each operator answers."""

from olddog_hw.compiler.intrinsics import address_of, trail, word
from olddog_hw.isa import TRAIL_COVERED_AT
from olddog_hw.language.syntax import ASCII_SPELLING, MAX_TEXT_BYTES, Glyph
from olddog_hw.memory.memory_map import BRACKET, KEY
from olddog_hw.memory.records import FieldRecord, MountRecord

from ..kernel import faults
from ..kernel.address_space import find_live, read_mount
from ..kernel.conversation import IDLE
from ..kernel.output import fail, finish, send_text
from ..kernel.routines import load
from ..kernel.state import Forcing, Host, Relation, Selected
from ..text.characters import find_unescaped, is_text
from ..text.indexes import make_key
from ..text.names import find_in_any, first_with_vocabulary, send_names
from ..text.numbers import send_dotted
from .terms import extract, parse_terms, send_terms

# `Relation.state` inside a bracket...
IN_WORD = 1
IN_DOTTED = 2
IN_NAMES = 3
ESCAPING = 4
# ...after a `⟨…⟩`, whose word is `Relation.value`...
WORD = 5
READ_WORD = 6
BAD_WORD = 7
# ...and after a `⟦…⟧`.
NAMES = 8
FORCED = 9
FORCED_STATE = 10


def operate(operator: int) -> None:
    """End the relation. This returns only if the operator and its left side are prose."""
    left = Relation.state
    Relation.state = IDLE
    Relation.after_dash = False
    if left >= NAMES:
        if operator == Glyph.ARROW:
            named_arrow(left)
        if operator == Glyph.CODE_OF:
            open_word()
            check_names(left)
            field, code = find_in_any(BRACKET, Relation.cursor)
            force_word(WORD, code << word[field + FieldRecord.SHIFT])
    elif left >= WORD:
        if operator == Glyph.ARROW:
            open_word()
            check_word(left)
            force_word(READ_WORD, load(Relation.value))
        if operator == Glyph.NAME_OF:
            name_of(left)


def open_word() -> None:
    send_text(address_of(" " + ASCII_SPELLING["⟨"]) if Host.ascii else address_of(" ⟨"))
    Forcing.closing = address_of(ASCII_SPELLING["⟩"]) if Host.ascii else address_of("⟩")


def open_names() -> None:
    send_text(address_of(" " + ASCII_SPELLING["⟦"]) if Host.ascii else address_of(" ⟦"))
    Forcing.closing = address_of(ASCII_SPELLING["⟧"]) if Host.ascii else address_of("⟧")
    Relation.state = FORCED


def check_word(left: int) -> None:
    if left == BAD_WORD:
        fail(faults.SYNTAX)


def check_names(left: int) -> None:
    if left != NAMES:
        fail(faults.SYNTAX)
    if Relation.cursor > BRACKET + MAX_TEXT_BYTES:
        fail(faults.SIZE)


def force_word(state: int, value: int) -> None:
    Relation.state = state
    Relation.value = value
    send_dotted(value)
    finish()


def name_of(left: int) -> None:
    open_names()
    check_word(left)
    side = MountRecord.OUTPUTS if left == READ_WORD else MountRecord.INPUTS
    field = first_with_vocabulary(word[Selected.mount + side])
    if field:
        vocabulary = word[field + FieldRecord.VOCABULARY]
        if send_names(vocabulary, extract(field, Relation.value), address_of("")):
            finish()
    fail(faults.NAME)


def named_arrow(left: int) -> None:
    open_names()
    mount = Selected.mount
    address = Relation.value
    if left != FORCED_STATE:
        check_names(left)
        end = Relation.cursor
        if find_unescaped(ord(":"), BRACKET, end) == end:
            if is_text(KEY, make_key(BRACKET, end), address_of("state")):
                force_state()
        address = parse_terms(BRACKET, end)
    value = read_mount(mount, address)
    if trail() >> TRAIL_COVERED_AT == word[mount + MountRecord.ROOT_COVERED]:
        fail(faults.UNKNOWN)
    send_terms(word[mount + MountRecord.OUTPUTS], word[mount + MountRecord.FIELDS_END], value)
    finish()


def force_state() -> None:
    live = find_live(0)
    inputs = word[Selected.mount + MountRecord.INPUTS]
    if not live or not inputs:
        fail(faults.ADDRESS)
    Relation.state = FORCED_STATE
    Relation.value = word[live]
    send_terms(inputs, word[Selected.mount + MountRecord.OUTPUTS], Relation.value)
    finish()
