"""IPv6 addresses, in the three forms of RFC 4291, section 2.2."""

from olddog_hw.compiler.intrinsics import byte, inline
from olddog_hw.memory.memory_map import NUMBER
from olddog_hw.memory.records import CODE_BYTES

from ..text.characters import find_unescaped
from ..text.numbers import MALFORMED, parse_dotted


@inline
def parse_group(start: int, end: int) -> int:
    """Above 0xFFFF if it is not up to four hexadecimal digits, in lower case."""
    value = 0
    for at in range(start, end):
        digit = byte[at] - ord("0")
        if digit > 9:
            digit = byte[at] - ord("a")
            if digit > 5:
                return 0x10000
            digit += 10
        value = value << 4 | digit
    return value if end - start <= 4 else 0x10000


def parse_ipv6(start: int, end: int) -> bool:
    """Into `NUMBER`, which must be 0. It is filled from the top, and what follows `::` is then
    moved to the bottom."""
    filled = NUMBER + CODE_BYTES
    gap = 0
    if byte[start] == ord(":"):
        start += 1
        if byte[start] != ord(":"):
            return False
    while True:
        stop = find_unescaped(ord(":"), start, end)
        if stop == start:
            if gap or start == end:
                return False
            gap = filled
            if stop + 1 == end:
                break
        else:
            value, status = parse_dotted(start, end)
            count = 4
            if status == MALFORMED:
                value = parse_group(start, stop)
                count = 2
                if value > 0xFFFF:
                    return False
            filled -= count
            if filled < NUMBER:
                return False
            for at in range(filled, filled + count):
                byte[at] = value
                value >>= 8
            if stop == end:
                break
        start = stop + 1
    skipped = filled - NUMBER
    for at in range(filled, gap):
        byte[at - skipped] = byte[at]
        byte[at] = 0
    return (gap != 0) == (skipped != 0)
