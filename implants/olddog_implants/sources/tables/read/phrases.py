"""Ranges as people word them: `over 5`, `5 or more`, `between 5 and 10`, `5 to under 10`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .unary_tests import Bounds, read_bounds

_BEFORE = {
    ">=": "=>|at least|not? (?:less|fewer) than|not (?:under|below|before)|on or after|"
    "(?:greater|more) than or equal to|starting (?:at|from)|from|since|"
    "min(?:imum)?\\.?(?= .?[0-9])",
    "<=": "=<|at most|not? (?:more|greater) than|not (?:over|above|after|exceeding)|on or before|"
    "less than or equal to|up to and including|through|thru|max(?:imum)?\\.?(?= .?[0-9])",
    ">": "over|above|after|exceeding|(?:more|greater|older|later|higher|longer) than",
    "<": "under|below|before|(?:less|fewer|younger|earlier|lower|shorter) than",
    # These leave it to `--exclusive-end` whether the end counts.
    "..": "up ?to|until|till|to",
}
_MORE = "more|above|over|up(?:wards?)?|higher|greater|later|older|longer|after|beyond|onwards?"
_LESS = "less|fewer|below|under|lower|earlier|younger|shorter|before"
# The dash in `under-18` is no minus sign.
_WORDS_BEFORE = re.compile(
    "|".join(f"((?<![a-z])(?:{words})(?![a-z-]))" for words in _BEFORE.values()), re.IGNORECASE
)
# The unit may follow, as in `5 or more items`.
_WORDS_AFTER = re.compile(
    rf"(.*?[^ ])(?:( ?\+|[ -]plus| onwards?| minimum| (?:and|or|&) (?:{_MORE}))"
    rf"| max(?:imum)?\.?| (?:and|or|&) (?:{_LESS}))((?: |(?<=\+))[^0-9]*)?",
    re.IGNORECASE,
)
_NO_END = re.compile(
    rf"[+-]?(?:inf(?:inity)?|∞)|\+|(?:(?:and|or|&) )?(?:{_MORE})|no (?:upper )?limit|unlimited"
    r"|max(?:imum)?|open|present|ongoing",
    re.IGNORECASE,
)
_BETWEEN = re.compile(r"between (.+) (?:and|&) (.+)", re.IGNORECASE)
# As mathematics and pandas write an interval.
_PAIR = re.compile(r"([\[(\]])([^;]+);([^;]+)([\[)\]])|([\[(\]])([^,]+),([^,]+)([\[)\]])")
_JOINT = re.compile(r"(?:\b(?:and|but) )?\.\.|[-~～〜‐‑‒]|(?:,|&|\band|\bbut)? ?(?=<)")
_SIDE = re.compile(r"([<>]=?)? ?(.*)")


class Phrase(NamedTuple):
    """`loose_end` is for a range that does not say whether its end counts, as `5-10` does not."""

    bounds: Bounds
    loose_end: bool = False


def phrases(text: str) -> Iterator[Phrase]:
    """Each way to cut the text into two ends. The caller takes the first whose ends are values."""
    # First, so that the word in `5 plus` is not taken for a unit.
    if match := _WORDS_AFTER.fullmatch(text):
        end = match[1] + (match[3] or "")
        yield Phrase(Bounds(end, "") if match[2] else Bounds("", end))
    yield Phrase(Bounds(text, text))
    if match := _PAIR.fullmatch(text):
        opening, low, high, closing = (part.strip() for part in match.groups() if part)
        yield Phrase(_opened(Bounds(low, high, opening != "[", closing != "]")))
    if match := _BETWEEN.fullmatch(text):
        yield Phrase(Bounds(match[1], match[2]), loose_end=True)
    for spelling in dict.fromkeys([text, _WORDS_BEFORE.sub(_operator, text)]):
        # `5 to` lacks its end, where `5..` leaves it open.
        if spelling.endswith("..") and spelling != text:
            continue
        if bounds := read_bounds(spelling):
            yield Phrase(_opened(bounds))
        yield from _joined(spelling)


def _operator(match: re.Match[str]) -> str:
    return list(_BEFORE)[(match.lastindex or 0) - 1]


def _joined(text: str) -> Iterator[Phrase]:
    """A dash is also a minus sign and a part of a date, so each joint is tried."""
    for joint in _JOINT.finditer(text):
        above, low = _side(text[: joint.start()])
        below, high = _side(text[joint.end() :])
        if above.startswith("<") or below.startswith(">"):
            continue
        if (above and not low) or (below and not high):
            continue
        # `5, <10` is a list, and `5-` or `-5` is no range.
        if joint[0] == ".." or (low and high and (above or not joint[0].startswith(","))):
            yield Phrase(_opened(Bounds(low, high, above == ">", below == "<")), not below)


def _side(text: str) -> tuple[str, str]:
    match = _SIDE.match(text.strip())
    return (match[1] or "", match[2]) if match else ("", "")


def _opened(bounds: Bounds) -> Bounds:
    low = "" if bounds.low.lower() in ("-inf", "-infinity", "-∞") else bounds.low
    is_open = _NO_END.fullmatch(bounds.high) and not bounds.high.startswith("-")
    return bounds._replace(low=low, high="" if is_open else bounds.high)
