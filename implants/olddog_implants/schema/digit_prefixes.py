"""Digit strings as codes of four bits a digit, so that those with one prefix are one range.

The first digit stands as it is, in the top bits. Each further one is raised by 1, and 0 ends the
string. Only the first `depth` digits count. A code that no string has acts as its start does.
"""

from .notation import MAX_FIELD_BITS

DIGIT_BITS = 4
MAX_DEPTH = MAX_FIELD_BITS // DIGIT_BITS


def span(digits: str, depth: int) -> tuple[int, int]:
    """The string's own code, and the last code of those that start with it."""
    nibbles = digits[0] + "".join(f"{int(digit) + 1:x}" for digit in digits[1:depth])
    return int(nibbles.ljust(depth, "0"), 16), int(nibbles.ljust(depth, "f"), 16)


def spell(code: int, depth: int) -> str:
    nibbles = f"{code:0{depth}x}"
    digits = nibbles[0]
    for nibble in nibbles[1:]:
        if nibble in "0bcdef":
            break
        digits += str(int(nibble, 16) - 1)
    return digits


def strings_before(code: int, depth: int) -> int:
    """How many strings of 1 to `depth` digits have a smaller code."""
    count = 0
    for place in range(depth):
        left = DIGIT_BITS * (depth - place - 1)
        nibble, code = divmod(code, 1 << left)
        if place and not nibble:
            return count + (code > 0)
        digit = nibble - bool(place)
        count += bool(place) + min(digit, 10) * int("1" * (depth - place))
        if digit > 9:
            break
    return count
