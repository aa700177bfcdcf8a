"""Numbers past a word, read and written. The one at hand is at `NUMBER`."""

from olddog_hw.compiler.intrinsics import byte, inline, send, word
from olddog_hw.memory.memory_map import DIGITS, NUMBER, WIDE_ADDRESS
from olddog_hw.memory.records import (
    CODE_BYTES,
    NUMBER_BYTES,
    FieldRecord,
    ScaleRecord,
    WideFieldRecord,
)

from ..kernel import faults
from ..kernel.output import fail
from ..text.numbers import MALFORMED, parse_decimal, parse_dotted
from ..text.scales import beyond, bound_of, check_bound, parse_size
from .address import clear, deposit
from .digit_prefixes import parse_digit_string
from .ipv6 import parse_ipv6

_SIGN = NUMBER + NUMBER_BYTES - 1


def add(flip: int, other: int) -> None:
    """Add the number at `other`. With `flip` 255, negate first."""
    carry = flip & 1
    for at in range(0, NUMBER_BYTES):
        carry += (byte[NUMBER + at] ^ flip) + byte[other + at]
        byte[NUMBER + at] = carry
        carry >>= 8


def passes(mask: int) -> int:
    """Whether it has a bit outside the number at `mask`."""
    outside = 0
    for at in range(0, NUMBER_BYTES, 4):
        outside |= word[NUMBER + at] & ~word[mask + at]
    return outside


def take_digits(start: int, end: int, places: int) -> None:
    """Of a valid number. One far past any field stops growing."""
    length = NUMBER
    is_fraction = False
    while length < NUMBER + CODE_BYTES + 2:
        if start >= end:
            is_fraction = True
        carry = byte[start] - ord("0") if start < end else 0
        start += 1
        if carry > 9:
            is_fraction = True
            continue
        if is_fraction:
            if not places:
                return
            places -= 1
        for at in range(NUMBER, length):
            carry += byte[at] * 10
            byte[at] = carry
            carry >>= 8
        if carry:
            byte[length] = carry
            length += 1


def parse_wide_number(field: int, start: int, end: int) -> None:
    """Put its code into the address."""
    clear(NUMBER, NUMBER + NUMBER_BYTES)
    wide = word[field + FieldRecord.WIDE]
    top = word[wide + WideFieldRecord.TOP]
    scale = word[field + FieldRecord.SCALE]
    if scale:
        parse_on_scale(scale, wide, start, end)
    else:
        _, status = parse_decimal(start, end)
        if status != MALFORMED:
            take_digits(start, end, 0)
        elif byte[top + CODE_BYTES - 1] > 0x7F:  # it has all 128 bits
            if not parse_ipv6(start, end):
                fail(faults.SYNTAX)
        else:
            value, status = parse_dotted(start, end)
            word[NUMBER] = value
            if status == MALFORMED:
                fail(faults.SYNTAX)
        if passes(top):
            fail(faults.RANGE)
    deposit(WIDE_ADDRESS, NUMBER)


@inline
def parse_on_scale(scale: int, wide: int, start: int, end: int) -> None:
    bound = bound_of(start, end)
    if bound:
        start += 2
    places = word[scale + ScaleRecord.PLACES]
    value, status = parse_dotted(start, end)
    sign = byte[start]
    if word[scale + ScaleRecord.KIND]:  # no date or time is wide
        parse_digit_string(start, end, places)
    elif status != MALFORMED and not places:
        word[NUMBER] = value
    else:
        if sign in (ord("-"), ord("+")):
            start += 1
        parse_size(start, end, places)
        take_digits(start, end, places)
    add(0xFF if sign == ord("-") else 0, word[wide + WideFieldRecord.MINUS_MINIMUM])
    top = word[wide + WideFieldRecord.TOP]
    is_outside = passes(top)
    fill = beyond(scale, 0xFFFFFFFF, byte[_SIGN] > 0x7F) if is_outside else 0
    ones = 0
    zeros = 0
    for at in range(0, NUMBER_BYTES, 4):
        part = fill & word[top + at] if is_outside else word[NUMBER + at]
        word[NUMBER + at] = part
        ones |= part
        zeros |= part ^ word[top + at]
    check_bound(scale, bound, ones, zeros)


def send_wide_number(field: int) -> None:
    """Of the code at `NUMBER`."""
    wide = word[field + FieldRecord.WIDE]
    add(0, word[wide + WideFieldRecord.MINIMUM])
    if byte[_SIGN] >> 7:
        send(ord("-"))
        clear(DIGITS, DIGITS + NUMBER_BYTES)
        add(0xFF, DIGITS)
    scale = word[field + FieldRecord.SCALE]
    point = DIGITS + (word[scale + ScaleRecord.PLACES] if scale else 0)
    digits_end = DIGITS
    highest = NUMBER + CODE_BYTES - 1
    while highest >= NUMBER or digits_end <= point:
        rest = 0
        at = highest
        while at >= NUMBER:
            rest = rest << 8 | byte[at]
            tenth = rest * 3277 >> 15  # exact below 16,389
            byte[at] = tenth
            rest -= tenth * 10
            at -= 1
        byte[digits_end] = rest + ord("0")
        digits_end += 1
        while highest >= NUMBER and not byte[highest]:
            highest -= 1
    while digits_end != DIGITS:
        if digits_end == point:
            send(ord("."))
        digits_end -= 1
        send(byte[digits_end])
