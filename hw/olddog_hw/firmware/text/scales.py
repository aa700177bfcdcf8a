"""Fields on a scale: signs, fixed decimals and dates. Steps are kept as a size and a sign."""

from olddog_hw.compiler.intrinsics import byte, send, word
from olddog_hw.memory.records import ScaleRecord

from ..kernel import faults
from ..kernel.output import fail
from .characters import find_unescaped
from .dates import parse_date, send_date
from .numbers import MALFORMED, TOO_BIG, parse_decimal, parse_dotted, push_digit, send_digits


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


def parse_on_scale(scale: int, top: int, start: int, end: int) -> int:
    if word[scale + ScaleRecord.IS_DATE]:
        return code_of(scale, top, parse_date(start, end), False)
    places = word[scale + ScaleRecord.PLACES]
    size, status = parse_dotted(start, end)
    if status != MALFORMED and not places:
        return code_of(scale, top, size, False)
    sign = byte[start] if start < end else 0
    if sign in (ord("-"), ord("+")):
        start += 1
    size, status = parse_size(start, end, places)
    if status == TOO_BIG:
        return beyond(scale, top, sign == ord("-"))
    return code_of(scale, top, size, sign == ord("-") and size != 0)


def send_on_scale(scale: int, code: int) -> None:
    minimum = word[scale + ScaleRecord.MINIMUM_SIZE]
    if not word[scale + ScaleRecord.MINIMUM_NEGATIVE]:
        size = code + minimum
    elif code >= minimum:
        size = code - minimum
    else:
        send(ord("-"))
        size = minimum - code
    if word[scale + ScaleRecord.IS_DATE]:
        send_date(size)
    else:
        places = word[scale + ScaleRecord.PLACES]
        send_digits(size, places + 1, places)
