"""IP addresses, and what only looks like one. No part of either is a number, a time or a name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from olddog_implants.schema.notation import IPV6_BITS, WORD_BITS, parse_dotted, parse_ipv6

# A colon before it is a label's, as in `src:fe80::1`, unless the label could be a group.
_LABEL = r"(?![0-9a-f]{1,4}:)[^\W\d]\w*:(?!:[^:])"
_WITH_COLONS = re.compile(
    rf"(?<![\w:.%])(?:{_LABEL})?((?:[0-9a-f]{{1,8}}|(?=\w*\d)\w{{1,5}}(?=::))?:(?:[\w:%]|\.(?=\w))*)(/\d{{1,3}}\b)?",
    re.I,
)
_DOTTED = re.compile(r"(?<![\w.])([0-9]{1,4}(?:\.[0-9]{1,4}){3,})(?!\w|\.\d)(/\d\d?\b)?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:\.[0-9]{3})+")
_THREE_GROUPS = re.compile(r"(?=.*[a-f])[0-9a-f]+:[0-9a-f]+:[0-9a-f]+", re.I)


class Address(NamedTuple):
    """With no `value`, it is malformed, or a network: it is not one address."""

    start: int
    end: int
    bits: int
    value: int | None


def find_addresses(text: str, *, expected: bool = False) -> list[Address]:
    """1.000.000.000 is a number, unless addresses are `expected`."""
    found = list(_with_colons(text)) if ":" in text else []
    for match in _DOTTED.finditer(text):
        value = None if match[2] or _has_octal(match[1]) else parse_dotted(match[1])
        is_inside = any(each.start <= match.start() < each.end for each in found)
        is_a_number = value is None and not expected and _THOUSANDS.fullmatch(match[0])
        if not (is_inside or is_a_number):
            found.append(Address(*match.span(), WORD_BITS, value))
    return sorted(found, key=lambda each: each.start)


def _with_colons(text: str) -> Iterator[Address]:
    for match in _WITH_COLONS.finditer(text):
        written = re.sub(r"(?<!:):$", "", match[1])
        if "::" in written or written.count(":") > 2 or _THREE_GROUPS.fullmatch(written):
            end = match.end() if match[2] else match.start(1) + len(written)
            yield Address(match.start(1), end, IPV6_BITS, None if match[2] else parse_ipv6(written))


def _has_octal(dotted: str) -> bool:
    """Programs disagree on what 010.0.0.1 is."""
    return any(part != str(int(part)) for part in dotted.split("."))
