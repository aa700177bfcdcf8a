"""Putting a wide query's fields together."""

from olddog_hw.compiler.intrinsics import inline, word
from olddog_hw.memory.memory_map import NUMBER, WIDE_ADDRESS, WIDE_GIVEN, WIDE_OUTPUTS
from olddog_hw.memory.records import CODE_BYTES, FieldRecord, WideFieldRecord, WideMountRecord
from olddog_implants.schema.notation import MAX_SIDE_BITS, WORD_BITS

from ..kernel import faults
from ..kernel.output import fail
from ..kernel.state import Query


def clear(start: int, end: int) -> None:
    for at in range(start, end, 4):
        word[at] = 0


@inline
def clear_address() -> None:
    """With the bits that are given, and the bands' words."""
    clear(WIDE_ADDRESS, WIDE_OUTPUTS)


def deposit(side: int, code: int) -> int:
    """OR the code at this address into the query's field. Gives the bits that were set before."""
    end = code + (CODE_BYTES if word[Query.field + FieldRecord.WIDE] else 4)
    side += Query.shift >> 5 << 2
    shift = Query.shift & WORD_BITS - 1
    carried = 0
    clashes = 0
    while code <= end:
        part = word[code] if code < end else 0
        bits = part << shift | carried
        carried = part >> WORD_BITS - shift
        clashes |= word[side] & bits
        word[side] = word[side] | bits
        side += 4
        code += 4
    return clashes


def claim_wide() -> None:
    """Note that the query gives this field, which it may do once."""
    wide = word[Query.field + FieldRecord.WIDE]
    top = word[wide + WideFieldRecord.TOP] if wide else Query.field + FieldRecord.TOP
    if deposit(WIDE_GIVEN, top):
        fail(faults.FIELD)


@inline
def add_name(code: int) -> None:
    deposit(WIDE_ADDRESS, code)


@inline
def add_code(code: int) -> None:
    """Of a field that is not wide itself."""
    word[NUMBER] = code
    deposit(WIDE_ADDRESS, NUMBER)


@inline
def add_defaults() -> None:
    required = word[Query.wide + WideMountRecord.REQUIRED]
    defaults = word[Query.wide + WideMountRecord.DEFAULTS]
    for at in range(0, MAX_SIDE_BITS // 8, 4):
        left_out = ~word[WIDE_GIVEN + at]
        if word[required + at] & left_out:
            fail(faults.FIELD)
        word[WIDE_ADDRESS + at] = word[WIDE_ADDRESS + at] | word[defaults + at] & left_out
