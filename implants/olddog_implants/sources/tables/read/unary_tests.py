"""The shapes of DMN's simple unary tests: lists, `not(…)`, quotes, comparisons and intervals.

Only text is taken apart here. What a name or an end means is the caller's business.
"""

import re
from functools import cache
from typing import NamedTuple

from .cell_text import CellError

DASH = "-"

_NEGATION = re.compile(r"not ?\((.*)\)|(?:!=|<>|≠) ?(.+)", re.IGNORECASE | re.DOTALL)
_QUOTED = r'"(?:[^"\\]|\\.)*+"|“[^“”]*+”'
_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|(["'\\]))""")
_COMPARISON = re.compile(r"([<>]=?) ?([^<>=]+)")
_INTERVAL = re.compile(r"([\[(\]]) ?([^.].*?|\..+?) ?\.\. ?(.+?) ?([\[)\]])")


class Test(NamedTuple):
    """`text` has lost its quotes and their escapes, if it was `quoted`."""

    text: str
    quoted: bool = False


class Tests(NamedTuple):
    """A value passes if it passes one of the items or, if they are `negated`, none."""

    items: list[Test]
    negated: bool = False


class Bounds(NamedTuple):
    """The ends of a range, as text. An empty one is open, and a strict one is left out."""

    low: str
    high: str
    strict_low: bool = False
    strict_high: bool = False


def negated_part(cell: str) -> str | None:
    """What `not(…)` or `!=…` negates."""
    match = _NEGATION.fullmatch(cell)
    # In `not(a)|not(b)`, the first bracket closes early.
    if not match or re.match(r"[^(\[]*\) ?[|,;] ?not ?\(", match[1] or "", re.IGNORECASE):
        return None
    return (match[1] or match[2] or "").strip()


def read_tests(cell: str, separators: str = ",") -> Tests:
    """Split at each separator that is outside quotes and has no backslash before it."""
    inner = negated_part(cell)
    pieces = _item_pattern(separators).findall(f"{cell if inner is None else inner}{separators[0]}")
    items = [_test(piece.strip(), separators) for piece in pieces]
    if any(not item.quoted and negated_part(item.text) is not None for item in items):
        raise CellError("has a negation inside it; write one for the whole cell, as not(a, b)")
    return Tests(items, inner is not None)


def read_bounds(test: str) -> Bounds | None:
    """A comparison such as `<=5`, or an interval such as `[1..5)` or `]1..5[`."""
    if match := _COMPARISON.fullmatch(test):
        strict, end = len(match[1]) == 1, match[2].strip()
        return Bounds("", end, False, strict) if test[0] == "<" else Bounds(end, "", strict)
    if match := _INTERVAL.fullmatch(test):
        return Bounds(match[2], match[3], match[1] != "[", match[4] != "]")
    return None


@cache
def _item_pattern(separators: str) -> re.Pattern[str]:
    mark = f"[{re.escape(separators)}]"
    return re.compile(rf"( *+(?:{_QUOTED}) *+|(?:\\{mark}(?!\Z)|(?!{mark}).)*+){mark}", re.DOTALL)


def _test(piece: str, separators: str) -> Test:
    if not re.fullmatch(_QUOTED, piece):
        return Test(re.sub(rf"\\([{re.escape(separators)}])", r"\1", piece))
    return Test(_ESCAPE.sub(lambda match: match[2] or chr(int(match[1], 16)), piece[1:-1]), True)
