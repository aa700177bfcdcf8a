"""Prefixes of networks, such as 10.0.0.0/8 and 2001:db8::/32, and of strings of digits."""

import re
from ipaddress import IPv6Address

from olddog_implants.schema.digit_prefixes import MAX_DEPTH
from olddog_implants.schema.notation import IPV6_BITS, WORD_BITS, dotted, parse_dotted, parse_ipv6

from .cell_text import CellError

_PREFIX = re.compile(
    r"(?:([0-9]{1,9}(?:\.[0-9]{1,9}){3})|([0-9a-fA-F]{0,4}:[0-9a-fA-F:.]{1,44})) ?/ ?([0-9]{1,3})"
)
_DIGITS = re.compile(r"\+?([0-9]+)[*xX%…]*")
_DIGIT_RANGE = re.compile(r"\+?([0-9]+)(?:\.\.|[-–—]|to)\+?([0-9]+)")
_GROUPING = re.compile(r"[ ()]|(?<=[0-9])\.(?=[0-9])")
_DIALLED = re.compile(r"\+[0-9]+(?:-[0-9]+)+")


def is_prefix(text: str) -> bool:
    return bool(_PREFIX.search(text))


def prefix_ends(text: str) -> tuple[int, int] | tuple[IPv6Address, IPv6Address] | None:
    """A prefix's first and last address, or None if the text is no prefix."""
    match = _PREFIX.fullmatch(text)
    if match is None:
        return None
    ipv4, ipv6, length = match[1], match[2], int(match[3])
    first, bits = (parse_dotted(ipv4), WORD_BITS) if ipv4 else (parse_ipv6(ipv6), IPV6_BITS)
    if first is None and ipv6:
        return None
    if first is None or length > bits:
        parts = "its parts are at most 255, and its length" if ipv4 else "its length is"
        raise CellError(f"is not a prefix: {parts} at most {bits}")
    rest = (1 << bits - length) - 1
    if first & rest:
        meant = dotted(first & ~rest) if ipv4 else IPv6Address(first & ~rest)
        raise CellError(f"has bits set past its length: the prefix is {meant}/{length}")
    return (first, first | rest) if ipv4 else (IPv6Address(first), IPv6Address(first | rest))


def digit_prefixes(text: str) -> tuple[range, int]:
    """The prefixes that `555`, `+44 20`, `555*` or `51-55` spell, as numbers, and their length."""
    text = _GROUPING.sub("", text)
    if _DIALLED.fullmatch(text):
        parts = text[1:].split("-")
        if len(parts) == 2 and len(parts[0]) == len(parts[1]) and parts[0] <= parts[1]:
            raise CellError("could be one prefix or a range; write a blank or .. for the dash")
        text = "".join(parts)
    match = _DIGITS.fullmatch(text) or _DIGIT_RANGE.fullmatch(text)
    first, last = (match[1], match.groups()[-1]) if match else ("", "")
    if not first or len(first) != len(last) or first > last:
        raise CellError(
            "is not a prefix of digits, nor a rising range of two that are equally long; "
            "leave out a dash that only groups digits"
        )
    if len(first) > MAX_DEPTH:
        raise CellError(f"has more than {MAX_DEPTH} digits")
    return range(int(first), int(last) + 1), len(first)
