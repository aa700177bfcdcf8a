"""Number fields, plain or on a scale with signs, decimals, dates or times.

Steps are a size and a sign.
"""

from olddog_hw.compiler.intrinsics import address_of, built_with, byte, inline, send, word
from olddog_hw.language.parts import Part
from olddog_hw.memory.records import FieldRecord, ScaleKind, ScaleRecord
from olddog_implants.schema.scale import AT_LEAST, AT_MOST

from ..kernel import faults
from ..kernel.output import fail, send_text
from .characters import find_unescaped
from .dates import parse_date, send_date
from .numbers import (
    MALFORMED,
    TOO_BIG,
    parse_decimal,
    parse_dotted,
    push_digit,
    send_decimal,
    send_digits,
)
from .times import parse_time, send_time


def parse_size(start: int, end: int, places: int) -> tuple[int, int]:
    """The steps in digits with or without a point, and FITS or TOO_BIG."""
    point = find_unescaped(ord("."), start, end)
    size, status = parse_decimal(start, point)
    _, fraction_status = parse_decimal(point + 1, end)
    if status == MALFORMED or (point < end and fraction_status == MALFORMED):
        fail(faults.SYNTAX)
    finer = point + 1 + places
    for at in range(point + 1, finer):
        size, status = push_digit(size, byte[at] - ord("0") if at < end else 0, status)
    for at in range(finer, end):
        if byte[at] != ord("0"):
            fail(faults.RANGE)
    return size, status


def beyond(scale: int, top: int, below: bool) -> int:
    if not word[scale + (ScaleRecord.OPEN_BELOW if below else ScaleRecord.OPEN_ABOVE)]:
        fail(faults.RANGE)
    return 0 if below else top


def code_of(scale: int, top: int, size: int, negative: bool) -> int:
    minimum = word[scale + ScaleRecord.MINIMUM_SIZE]
    if not word[scale + ScaleRecord.MINIMUM_NEGATIVE]:
        if negative or size < minimum:
            return beyond(scale, top, True)
        code = size - minimum
    elif negative:
        if size > minimum:
            return beyond(scale, top, True)
        code = minimum - size
    else:
        code = size + minimum
        if code < size:
            return beyond(scale, top, False)
    return beyond(scale, top, False) if code > top else code


def bound_of(start: int, end: int) -> int:
    """The first byte of a `>=` or `<=` that the text starts with, or 0."""
    if start + 1 < end and byte[start + 1] == ord("=") and byte[start] in (ord(">"), ord("<")):
        return byte[start]
    return 0


def check_bound(scale: int, bound: int, ones: int, zeros: int) -> None:
    """A bound is for an open end. `ones` and `zeros` say whether the code has any such bits."""
    if bound == ord(">") and (zeros or not word[scale + ScaleRecord.OPEN_ABOVE]):
        fail(faults.RANGE)
    if bound == ord("<") and (ones or not word[scale + ScaleRecord.OPEN_BELOW]):
        fail(faults.RANGE)


def parse_number(field: int, start: int, end: int) -> int:
    """The code of a number, a date or a time, which has no blanks around it."""
    top = word[field + FieldRecord.TOP]
    scale = word[field + FieldRecord.SCALE]
    if scale:
        bound = bound_of(start, end)
        code = parse_on_scale(scale, top, start + 2 if bound else start, end)
        check_bound(scale, bound, code, code ^ top)
        return code
    code, status = parse_decimal(start, end)
    if status == MALFORMED:
        code, status = parse_dotted(start, end)
    if status == MALFORMED:
        fail(faults.SYNTAX)
    if status == TOO_BIG or code > top:
        fail(faults.RANGE)
    return code


@inline
def parse_on_scale(scale: int, top: int, start: int, end: int) -> int:
    if word[scale + ScaleRecord.KIND]:
        if built_with(Part.WIDE) and word[scale + ScaleRecord.KIND] == ScaleKind.TIME:
            return parse_time(start, end, word[scale + ScaleRecord.PLACES])
        return code_of(scale, top, parse_date(start, end), False)
    places = word[scale + ScaleRecord.PLACES]
    size, status = parse_dotted(start, end)
    if status != MALFORMED and not places:
        return code_of(scale, top, size, False)
    sign = byte[start]
    if sign in (ord("-"), ord("+")):
        start += 1
    size, status = parse_size(start, end, places)
    if status == TOO_BIG:
        return beyond(scale, top, sign == ord("-"))
    return code_of(scale, top, size, sign == ord("-") and size != 0)


def send_number(field: int, code: int) -> None:
    scale = word[field + FieldRecord.SCALE]
    if not scale:
        send_decimal(code)
        return
    if code == word[field + FieldRecord.TOP] and word[scale + ScaleRecord.OPEN_ABOVE]:
        send_text(address_of(AT_LEAST))
    if not code and word[scale + ScaleRecord.OPEN_BELOW]:
        send_text(address_of(AT_MOST))
    minimum = word[scale + ScaleRecord.MINIMUM_SIZE]
    if not word[scale + ScaleRecord.MINIMUM_NEGATIVE]:
        size = code + minimum
    elif code >= minimum:
        size = code - minimum
    else:
        send(ord("-"))
        size = minimum - code
    if word[scale + ScaleRecord.KIND]:
        if built_with(Part.WIDE) and word[scale + ScaleRecord.KIND] == ScaleKind.TIME:
            send_time(size, word[scale + ScaleRecord.PLACES])
        else:
            send_date(size)
    else:
        places = word[scale + ScaleRecord.PLACES]
        send_digits(size, places + 1, places)
