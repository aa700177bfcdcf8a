"""`field: value; field: value`, to an address. A fault waits in `Query.fault` for the arrow."""

from olddog_hw.compiler.intrinsics import Late, built_with, byte, inline, rarely, word
from olddog_hw.language.parts import Part
from olddog_hw.memory.memory_map import BRACKET
from olddog_hw.memory.records import UNLISTED_SYMBOL, FieldRecord, Header, MountRecord, name_symbol
from olddog_implants.schema.terms import NOT_GIVEN

from ..kernel import faults
from ..kernel.conversation import DIRECTORY
from ..kernel.output import fail
from ..kernel.state import Query, Relation
from ..text.scales import parse_number
from ..text.tables import fill_key, find
from ..wide.address import add_code, add_name, claim_wide, clear_address
from ..wide.numbers import parse_wide_number

_NOT_GIVEN, _EMPTY, _NONE = (
    int.from_bytes(name_symbol(name)[:4], "little") for name in (NOT_GIVEN, "", "none")
)
_UNLISTED = Late(lambda heap, _: heap.add(UNLISTED_SYMBOL))


@inline
def start_query(mount: int) -> None:
    Query.mount = mount
    Query.address = 0
    Query.given = 0
    Query.separator = ord(":")
    Query.names = word[mount + MountRecord.INPUTS_BY_NAME]
    if built_with(Part.WIDE):
        Query.wide = word[mount + MountRecord.WIDE]
        if rarely(Query.wide):
            clear_address()


def end_piece(separator: int) -> None:
    """The piece is a field's name, an implant's, or a value. `;` also stands for the end."""
    start = Query.piece
    end = Relation.cursor
    following = fill_key(end)
    names = Query.names
    if rarely(separator == ord(";")):
        if Query.separator == ord(":"):
            names = word[DIRECTORY + Header.MOUNTS_BY_NAME] if start == BRACKET else 0
    found = 0
    if names:
        found = find(names, start, following)
    head = word[start]
    gap = Query.gap
    byte[end] = separator
    Query.limit += following - end - 1
    Relation.cursor = following
    Query.piece = following
    Query.gap = following

    if Query.separator == ord(":"):
        if not found:
            fail(faults.FIELD)
        if rarely(separator != ord(":")):
            start_query(word[found])
        else:
            start_value(word[found])
        return
    if rarely(not found):
        take_unlisted(start, end, head, gap, separator)
    elif rarely(built_with(Part.WIDE) and Query.wide):
        add_name(found)
    else:
        Query.address |= word[found] << Query.shift
    if separator == ord(";"):
        Query.separator = ord(":")
        Query.names = word[Query.mount + MountRecord.INPUTS_BY_NAME]


@inline
def start_value(field: int) -> None:
    Query.field = field
    Query.value_start = Query.piece
    Query.shift = word[field + FieldRecord.SHIFT]
    Query.names = word[field + FieldRecord.CODES_BY_NAME]
    Query.separator = word[field + FieldRecord.SEPARATOR]
    if rarely(built_with(Part.WIDE) and Query.wide):
        claim_wide()
    else:
        bits = word[field + FieldRecord.TOP] << Query.shift
        if Query.given & bits:
            fail(faults.FIELD)
        Query.given |= bits


def unlisted_code() -> int:
    return find(Query.names, _UNLISTED, _UNLISTED + 4)


@inline
def take_unlisted(start: int, end: int, head: int, gap: int, separator: int) -> None:
    """A number, no flags, or any name where the field takes those.

    `head` is the key's first word.
    """
    if head == _NOT_GIVEN:
        fail(faults.MISSING)
    if built_with(Part.WIDE) and Query.names and head != _EMPTY and unlisted_code():
        code = unlisted_code()
        if Query.wide:
            add_name(code)
        else:
            Query.address |= word[code] << Query.shift
    elif Query.names:
        if Query.separator == separator or start != Query.value_start:
            fail(faults.NAME)
        if head != _EMPTY and (head != _NONE or end != start + 4):
            fail(faults.NAME)
    elif gap not in (start, end):
        fail(faults.SYNTAX)
    elif built_with(Part.WIDE) and word[Query.field + FieldRecord.WIDE]:
        parse_wide_number(Query.field, start, end)
    elif built_with(Part.WIDE) and Query.wide:
        add_code(parse_number(Query.field, start, end))
    else:
        Query.address |= parse_number(Query.field, start, end) << Query.shift


@inline
def whole_address() -> int:
    """With the defaults of what the query left out."""
    left_out = ~Query.given
    if word[Query.mount + MountRecord.REQUIRED] & left_out:
        fail(faults.FIELD)
    return Query.address | word[Query.mount + MountRecord.DEFAULTS] & left_out
