"""A file's rows of text, and which of them is the header."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from olddog_implants.errors import OlddogError
from olddog_implants.support.messages import shown

from .cell_text import clean, loose_key
from .options import TableOptions

HEADER_SEARCH_LINES = 200
_RIVAL_HEADER_LINES = 10


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """`rows` are those below the header. A spreadsheet has no separator."""

    name: str
    header: Row
    rows: list[Row]
    above: list[Row]
    separator: str | None
    warnings: list[str] = field(default_factory=list)


def head_lines(options: TableOptions) -> int:
    """How far down the header can be."""
    return options.header_line or HEADER_SEARCH_LINES


def is_header(row: Row, wanted: Sequence[str]) -> bool:
    keys = _keys(row)
    return len(keys) > 1 and all(loose_key(name) in keys for name in wanted)


def find_header(
    name: str, head: Iterable[Row], wanted: Sequence[str], options: TableOptions
) -> Row:
    """The first row that names every wanted column. Titles may stand above it."""
    if options.header:
        rows = [Row(options.header_line or 0, list(options.header))]
    else:
        rows = [row for row in head if options.header_line in (None, row.line) and _keys(row)]
    found = sorted((row for row in rows if is_header(row, wanted)), key=lambda row: row.line)
    if not found:
        raise _no_header(name, rows, wanted, options)
    near = [row for row in found if row.line <= found[0].line + _RIVAL_HEADER_LINES]
    header = max(near, key=lambda row: len(_keys(row)))
    for rival in near:
        if len(_keys(rival)) == len(_keys(header)) and _keys(rival) != _keys(header):
            raise OlddogError(
                f"{name}:{header.line}: this line and line {rival.line} both look like the "
                "header; say which is with --header-line"
            )
    return header


def _keys(row: Row) -> set[str]:
    return {loose_key(clean(cell)) for cell in row.cells} - {""}


def _no_header(
    name: str, rows: list[Row], wanted: Sequence[str], options: TableOptions
) -> OlddogError:
    if not rows:
        where = f":{options.header_line}: the line" if options.header_line else ": the table"
        return OlddogError(f"{name}{where} is empty")
    keys = {loose_key(column) for column in wanted}
    best = max(rows, key=lambda row: (len(_keys(row) & keys), len(_keys(row)) > 1, -row.line))
    missing = [column for column in wanted if loose_key(column) not in _keys(best)]
    if not missing:
        return OlddogError(
            f"{name}:{best.line}: a table needs an input column and an output column"
        )
    present = ", ".join(shown(clean(cell)) for cell in best.cells[:12] if clean(cell))
    advice = "" if _keys(best) & keys else "; if the file has no header, give one with --header"
    return OlddogError(
        f"{name}:{best.line or 1}: the header has no column {shown(missing[0])}, "
        f"only {present}{advice}"
    )
