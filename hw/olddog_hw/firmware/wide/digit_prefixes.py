"""A string of digits, to the code that `schema/digit_prefixes.py` describes."""

from olddog_hw.compiler.intrinsics import byte, inline
from olddog_hw.memory.memory_map import NUMBER

from ..kernel import faults
from ..kernel.output import fail


@inline
def parse_digit_string(start: int, end: int, depth: int) -> None:
    """Into `NUMBER`, which must be 0."""
    if byte[start] == ord("+"):
        start += 1
    if start >= end:
        fail(faults.SYNTAX)
    for at in range(start, end):
        digit = byte[at] - ord("0")
        if digit > 9:
            fail(faults.SYNTAX)
        if at != start:
            digit += 1
        if depth:
            depth -= 1
            place = NUMBER + (depth >> 1)
            byte[place] = byte[place] | digit << (depth & 1) * 4
