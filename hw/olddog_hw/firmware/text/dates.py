"""Dates as YYYY-MM-DD, and as day numbers in which 0001-01-01 is 1."""

from olddog_hw.compiler.intrinsics import Late, byte, send

from ..kernel import faults
from ..kernel.output import fail
from ..kernel.routines import quotient
from .characters import DIGIT, common_kind
from .numbers import parse_decimal, send_digits

_MONTH_DAYS = Late(
    lambda heap, _: heap.add(bytes([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]))
)


def days_before(year: int) -> int:
    years = year - 1
    centuries = quotient(years, 100)
    return years * 365 + (years >> 2) - centuries + (centuries >> 2)


def days_in(year: int, month: int) -> int:
    if month == 2:
        return days_before(year + 1) - days_before(year) - (365 - 28)
    return byte[_MONTH_DAYS + month]


def parse_part(start: int, end: int) -> int:
    if not common_kind(start, end) & DIGIT:
        fail(faults.SYNTAX)
    value, _ = parse_decimal(start, end)
    return value


def parse_date(start: int, end: int) -> int:
    if end - start != 10 or byte[start + 4] != ord("-") or byte[start + 7] != ord("-"):
        fail(faults.SYNTAX)
    year = parse_part(start, start + 4)
    month = parse_part(start + 5, start + 7)
    day = parse_part(start + 8, end)
    if not year or not 1 <= month <= 12 or not day or day > days_in(year, month):
        fail(faults.RANGE)
    for earlier in range(1, month):
        day += days_in(year, earlier)
    return days_before(year) + day


def send_date(day: int) -> None:
    year = quotient(day - 1, 366) + 1  # never too late, and at most 21 years early
    while days_before(year + 1) < day:
        year += 1
    day -= days_before(year)
    month = 1
    while day > days_in(year, month):
        day -= days_in(year, month)
        month += 1
    send_digits(year, 4, 0)
    send(ord("-"))
    send_digits(month, 2, 0)
    send(ord("-"))
    send_digits(day, 2, 0)
