"""Decimal and dotted numbers, read and written."""

from olddog_hw.compiler.intrinsics import Late, byte, inline, rarely, send, word

MALFORMED = 0
FITS = 1
TOO_BIG = 2

_POWERS_OF_TEN = Late(lambda heap, _: heap.words(10**power for power in range(10)))


@inline
def push_digit(value: int, digit: int, status: int) -> tuple[int, int]:
    pushed = value * 10 + digit
    if value > 0xFFFFFFFF // 10 or pushed < digit:
        return 0, TOO_BIG
    return pushed, status


def parse_decimal(start: int, end: int) -> tuple[int, int]:
    """The value, and MALFORMED, FITS or TOO_BIG."""
    if start >= end:
        return 0, MALFORMED
    value = 0
    status = FITS
    for at in range(start, end):
        digit = byte[at] - ord("0")
        if digit > 9:
            return 0, MALFORMED
        value, status = push_digit(value, digit, status)
    return value, status


def parse_dotted(start: int, end: int) -> tuple[int, int]:
    """The word, and MALFORMED or FITS."""
    value = 0
    for _ in range(0, 4):
        octet = byte[start] - ord("0")
        if start >= end or octet > 9:
            return 0, MALFORMED
        too_far = start + 3
        start += 1
        while start < end and byte[start] != ord("."):
            digit = byte[start] - ord("0")
            octet = octet * 10 + digit
            if digit > 9 or start == too_far or octet > 255:
                return 0, MALFORMED
            start += 1
        value = value << 8 | octet
        start += 1
    if start <= end:
        return 0, MALFORMED
    return value, FITS


def send_digits(value: int, width: int, places: int) -> None:
    """At least `width` digits, with a point before the last `places`."""
    at = width * 4
    point = places * 4
    while at < 40 and value >= word[_POWERS_OF_TEN + at]:
        at += 4
    while at:
        if at == point:
            send(ord("."))
        at -= 4
        power = word[_POWERS_OF_TEN + at]
        digit = ord("0")
        while value >= power:
            value -= power
            digit += 1
        send(digit)


@inline
def send_decimal(value: int) -> None:
    send_digits(value, 1, 0)


def send_all_but_units(octet: int) -> int:
    """Gives the units of an octet of two or three digits."""
    if rarely(octet >= 200):
        send(ord("2"))
        octet -= 200
    elif octet >= 100:
        send(ord("1"))
        octet -= 100
    digit = ord("0")
    while octet >= 10:
        octet -= 10
        digit += 1
    send(digit)
    return octet


@inline
def send_octet(octet: int) -> None:
    if rarely(octet >= 10):
        octet = send_all_but_units(octet)
    send(octet + ord("0"))


def send_dotted(value: int) -> None:
    send_octet(value >> 24)
    send(ord("."))
    send_octet(value >> 16 & 0xFF)
    send(ord("."))
    send_octet(value >> 8 & 0xFF)
    send(ord("."))
    send_octet(value & 0xFF)
