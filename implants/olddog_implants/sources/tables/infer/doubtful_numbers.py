"""With no manifest: numbers that may be codes, versions or thresholds, and units that differ."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from olddog_implants.schema.fields import Field
from olddog_implants.support.messages import shown

from ..read.table import Column
from .numbers import lists_values

LOWER_BOUND = re.compile(
    r"(?<![a-z])(min|minimum|at.?least|over|above|threshold|from|since|start(s|ing)?|effective"
    r"|(or|and|&).(more|up|later|older|higher)|onwards?|lower.?(bound|limit)|floor.(of|amount)"
    r"|(price|qty|quantity|weight).?breaks?|ab|vanaf|desde|partir)(?![a-z])|[>≥]|\+\)?$"
)
UPPER_BOUND = re.compile(
    r"(?<![a-z])(max|maximum|up.?to|at.?most|under|below|until|(less|fewer).than|or.(less|fewer)"
    r"|not.(over|exceeding)|upper.?(bound|limit)|bis|hasta)(?![a-z])|[<≤]"
)
_VERSION = re.compile(r"(?<![a-z])(version|ver|release|firmware|sdk|section|clause)s?(?![a-z])")
_CODES = re.compile(r"zip|post.?(al|code)|phone|(?<![a-z])(tel|sku|part|isbn|season|id)(?![a-z])")
_VALUE = re.compile(r"[^\w<>]?[0-9]")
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
    if options.kind or options.threshold or options.exclusive_end or len(column.headers) == 2:
        return
    settle = f"settle it with --type {options.name}=number or --type {options.name}=name"
    column.doubt(_code_shapes(column), f"is read as a range, but may be a code; {settle}")
    column.doubt(_versions(column), f"is read as a decimal, so that 3.10 is 3.1; {settle}")


def doubt_header(field: Field, column: Column, inputs: Sequence[Field]) -> None:
    """Single values under a header such as `min_qty` are likelier to be bounds."""
    name = field.name
    is_a_route = name == "from" and any(other.name == "to" for other in inputs)
    if column.options.kind or len(column.headers) == 2 or is_a_route:
        return
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.headers[0]).lower()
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


def _code_shapes(column: Column) -> list[str]:
    """Dashed cells that are unlike bands: postcodes, telephone numbers, seasons or scores."""
    dashed = {match[0]: match.groups() for match in map(_DASHED.fullmatch, column.texts) if match}
    ranges = sorted((int(low), int(high), text) for text, (low, high) in dashed.items())
    if ranges and all(1900 <= low == high - 1 <= 2200 for low, high, _ in ranges):
        return list(dashed)
    edges = {edge for low, high, _ in ranges for edge in (low - 1, high + 1)}
    names_codes = _CODES.search(column.options.name.lower())
    odd = []
    for text, (low, high) in dashed.items():
        is_padded = any(len(end) > 1 and end[0] == "0" for end in (low, high))
        is_round = low[-1] in "01" or high[-1] in "09"
        is_code = is_padded or (len(low) > 2 and (names_codes or not is_round))
        if len(low) != len(high) and is_code and not {int(low), int(high)} & edges:
            odd.append(text)
    if odd or len(column.texts) < len(column.cells) or len(dashed) < len(column.texts):
        return odd
    # Bands follow or hold each other, and do not cross.
    return [b[2] for a, b in pairwise(ranges) if a[0] < b[0] < a[1] < b[1] and not _is_band(b[:2])]


def _is_band(ends: tuple[int, int]) -> bool:
    return ends[0] % 5 in (0, 1) and ends[1] % 5 in (0, 4)


def _versions(column: Column) -> list[str]:
    """Cells such as 3.10 beside 3.9, or beside a 3.1 that is meant as another."""
    found = [(text, match) for text in column.texts for match in _DECIMAL.finditer(text)]
    if _VERSION.search(column.options.name.lower()):
        return [text for text, _ in found]
    tenths = defaultdict(set)
    for _, match in found:
        if len(match[2]) == 1:
            tenths[match[1]].add(match[2])
    is_listed = lists_values(column) if tenths else False
    return [
        text
        for text, match in found
        if match[2] == "10" and tenths[match[1]] - ({"0"} if is_listed else {"0", "1"})
    ]
