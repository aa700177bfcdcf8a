"""With no manifest: numbers that may be codes, versions or thresholds, and units that differ."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from olddog_implants.schema.fields import Field
from olddog_implants.support.messages import shown

from ..read.table import Column
from ..read.unary_tests import negated_part
from .numbers import lists_values

LOWER_BOUND = re.compile(
    r"(?<![a-z])(min|minimum|at.?least|over|above|threshold|from|since|start(s|ing)?|effective"
    r"|(or|and|&).(more|up|later|older|higher)|onwards?|lower.?(bound|limit)|floor.(of|amount)"
    r"|(price|qty|quantity|weight).?breaks?|ab|as.of|vanaf|desde|partir)(?![a-z])|[>≥]|\+\)?( |$)"
)
UPPER_BOUND = re.compile(
    r"(?<![a-z])(max|maximum|up.?to|at.?most|under|below|until|(less|fewer).than|or.(less|fewer)"
    r"|not.(over|exceeding)|upper.?(bound|limit)|bis|hasta)(?![a-z])|[<≤]"
)
_VERSION = re.compile(r"(?<![a-z])(version|ver|release|firmware|sdk|section|clause)s?(?![a-z])")
_CODES = re.compile(r"zip|post.?(al|code)|phone|(?<![a-z])(tel|sku|part|isbn|season|id)(?![a-z])")
_PREFIXES = re.compile(r"(?<![a-z])(prefix(es)?|(starts|begins).?with|iin)(?!.?len|[a-z])")
_THINGS = re.compile(r"(s|people|children|staff|pax)$|/", re.IGNORECASE)
_FACTORS = re.compile(r"\b(lakh|lac|crore|dozen|hundred|thousand|[mb]illion|odd|even)s?\b", re.I)
_ROUTE = re.compile(r"from\W+to\b", re.IGNORECASE)
_DIGITS = re.compile(r"\+?[0-9]+")
_VALUE = re.compile(r"[^\w<>]?[0-9]")
_PLAIN = re.compile(r"[0-9]{1,60}(?:\.[0-9]{1,60})?")
_ALTERNATIVES = re.compile(r" ?[|;] ?|, ")
_GROUPED_MONEY = re.compile(r"[$£¥₹€] ?[0-9]{1,3},(?!0)[0-9]{3}")
_DASHED = re.compile(r"([0-9]{1,40})[-–]([0-9]{1,40})")
_DECIMAL = re.compile(r"(?<![0-9.])([0-9]+)\.([0-9]+)(?![0-9]|\.[0-9])")


def doubt_numbers(column: Column) -> None:
    options, numerals = column.options, column.numerals
    if len(numerals.written_units) > 1 and not numerals.named_unit:
        first, second, *_ = numerals.written_units.values()
        column.doubt(
            [second],
            f"is not in the unit of {shown(first)}, so all are converted, and a query must give "
            f"{numerals.unit}; pick the unit with --unit {options.name}=UNIT",
        )
    words = [text for unit, text in numerals.written_units.items() if not unit.kind]
    if words and not (options.unit or options.kind or _counts_things(column)):
        column.doubt(
            words,
            f"has a word that is taken for a unit, so that it changes no number; if it is one, "
            f"pass --unit {options.name}=UNIT, and otherwise write the cell without it",
        )
    if options.lists and not column.table.options.decimal:
        grouped = [text for text in column.texts if _GROUPED_MONEY.search(text)]
        column.doubt(grouped, "is split at its comma; if that sets off thousands, pass --decimal .")
    if options.kind or options.threshold or options.exclusive_end or len(column.headers) == 2:
        return
    settle = f"settle it with --type {options.name}=number or --type {options.name}=name"
    column.doubt(_code_shapes(column), f"is read as a range, but may be a code; {settle}")
    column.doubt(_versions(column), f"is read as a decimal, so that 3.10 is 3.1; {settle}")
    column.doubt(_respelled(column), f"spells a number that is also spelled otherwise; {settle}")


def doubt_header(field: Field, column: Column, inputs: Sequence[Field]) -> None:
    """Single values under a header such as `min_qty` are likelier to be bounds."""
    name = field.name
    is_a_route = name == "from" and any(other.name == "to" for other in inputs)
    if column.options.kind or len(column.headers) == 2 or is_a_route:
        return
    words = header_words(column)
    if _PREFIXES.search(words) and column.texts and all(map(_DIGITS.fullmatch, column.texts)):
        remark = f"for the longest prefix pass --type {name}=prefix, and otherwise {name}=number"
        column.doubt(column.texts[:1], f"matches no longer number; {remark}")
    if UPPER_BOUND.search(words):
        advice = "for upper bounds write <=10 in rising order, and for lower ones pass --threshold"
    elif LOWER_BOUND.search(words):
        advice = f"if they are lower bounds, pass --threshold {shown(name)}"
    else:
        return
    if field.vocabulary:
        are_values = 2 * sum(bool(_VALUE.match(text)) for text in column.texts) > len(column.texts)
    else:
        are_values = lists_values(column)
    if are_values:
        column.table.doubt(
            column.table.lines[0],
            f"column {shown(name)} matches its numbers exactly; {advice}; --range pairs it with "
            "another column, and --type keeps it as it is",
        )


def _counts_things(column: Column) -> bool:
    """`items` and `g/km` are units, where `odd`, `lakh` and `exclusive` change a range."""
    words = (unit.symbol for text in column.texts for unit in column.numerals.units_in(text))
    return any(_THINGS.search(word) and not _FACTORS.search(word) for word in words)


def header_words(column: Column) -> str:
    """In lower case. A corner that names both sides of a route says nothing of bounds."""
    corner = "" if _ROUTE.search(column.options.heading) else column.options.heading
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{corner} {column.headers[0]}".strip()).lower()


def _code_shapes(column: Column) -> list[str]:
    """Dashed cells that are unlike bands: postcodes, telephone numbers, seasons or scores."""
    dashed = {match[0]: match.groups() for match in map(_DASHED.fullmatch, column.texts) if match}
    ranges = sorted((int(low), int(high), text) for text, (low, high) in dashed.items())
    names_codes = _CODES.search(column.options.name.lower())
    are_years = all(1900 <= low <= 2200 for low, _, _ in ranges)
    if (are_years or names_codes) and all(low == high - 1 for low, high, _ in ranges):
        return list(dashed)
    edges = {edge for low, high, _ in ranges for edge in (low - 1, high + 1)}
    odd = [
        text
        for low, high, text in ranges
        if low not in edges and high not in edges and _is_code(text, bool(names_codes))
    ]
    if odd or len(dashed) < sum(cell not in column.anything for cell in column.cells):
        return odd
    # Bands follow or hold each other, and do not cross.
    return [b[2] for a, b in pairwise(ranges) if a[0] < b[0] < a[1] < b[1] and not _is_band(b[:2])]


def _is_code(text: str, is_named_so: bool) -> bool:
    low, high = re.split("[-–]", text)
    is_round = low[-1] in "01" or high[-1] in "09"
    if len(low) == len(high):
        return is_named_so and not is_round
    is_padded = any(len(end) > 1 and end[0] == "0" for end in (low, high))
    return is_padded or (len(low) > 2 and (is_named_so or not is_round))


def _is_band(ends: tuple[int, int]) -> bool:
    return ends[0] % 5 in (0, 1) and ends[1] % 5 in (0, 4)


def _versions(column: Column) -> list[str]:
    """Cells such as 3.10 beside 3.9, or beside a 3.1 that is meant as another."""
    dotted = (text for text in column.texts if "." in text)
    found = [(text, match) for text in dotted for match in _DECIMAL.finditer(text)]
    if _VERSION.search(column.options.name.lower()):
        return [text for text, _ in found]
    tenths = {match[1] for _, match in found if match[2] in set("23456789")}
    return [text for text, match in found if match[2] == "10" and match[1] in tenths]


def _respelled(column: Column) -> list[str]:
    """Alternatives such as 007 and 1.20, where another cell has 7 or 1.2."""
    first: dict[Decimal, str] = {}
    return [
        text
        for text in (column.texts if not all(map(_PLAIN.fullmatch, column.texts)) else ())
        for piece in _ALTERNATIVES.split(negated_part(text) or text)
        if _PLAIN.fullmatch(piece) and first.setdefault(Decimal(piece), piece) != piece
    ]
