"""Which sheet holds the table, and what its merged cells stand for."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from olddog_implants.errors import OlddogError

from ...read.cell_text import Unreadable, loose_key
from ...read.grid import Grid, HeaderSearch, Row, SeveralTablesError
from ..header_rows import MERGED_ACROSS, join_header_rows
from ..limits import check_size

UNCALCULATED = Unreadable(
    "holds a formula with no saved result; recalculate the workbook in a spreadsheet and save it"
)


class Merge(NamedTuple):
    """The first row and column count from 0, and the last ones are left out."""

    top: int
    bottom: int
    left: int
    right: int


class Sheet(NamedTuple):
    """`merges` is asked after `rows`, and need only cover the rows that were taken."""

    title: str
    visible: bool
    rows: Callable[[], Iterable[list[str]]]
    merges: Callable[[], Iterable[Merge]]
    struck_lines: Callable[[], Iterable[int]] = tuple


def read_table(sheets: Sequence[Sheet], search: HeaderSearch) -> Grid:
    sheet = _choose(sheets, search)
    rows = _rows(sheet, search)
    line = join_header_rows(rows, search)
    header = rows[line - 1] if line else search.find(rows[: search.lines])
    above, below = rows[: max(header.line - 1, 0)], rows[header.line :]
    for row in below if search.options.matrix else ():
        for index, cell in enumerate(row.cells):
            if cell is MERGED_ACROSS and index > 1:
                row.cells[index] = row.cells[index - 1]
    struck = (line for line in sheet.struck_lines() if line > header.line)
    doubts = [
        f"{search.name}:{line}: text is struck out in this row, but is read like any other; "
        "delete it, or remove the line through it"
        for line in islice(struck, 1)
    ]
    return Grid(search.name, header, below, above, None, doubts=doubts, sheet=sheet.title)


def _choose(sheets: Sequence[Sheet], search: HeaderSearch) -> Sheet:
    name, chosen = search.name, search.options.sheet
    if not sheets:
        raise OlddogError(f"{name}: the workbook has no sheet of cells")
    if chosen:
        fitting = [sheet for sheet in sheets if loose_key(sheet.title) == loose_key(chosen)]
        if not fitting:
            raise OlddogError(f"{name}: no sheet is {chosen!r}, only {_titles(sheets)}")
        return fitting[0]
    visible = [sheet for sheet in sheets if sheet.visible] or sheets
    fitting = [sheet for sheet in visible if len(visible) == 1 or _could_hold(sheet, search)]
    if len(fitting) > 1:
        raise SeveralTablesError(
            f"{name}: the table could be on {_titles(fitting)}; pick one with --sheet",
            "sheet",
            [sheet.title for sheet in fitting],
        )
    return (fitting or visible)[0]


def _titles(sheets: Sequence[Sheet]) -> str:
    return ", ".join(repr(sheet.title) for sheet in sheets)


def _could_hold(sheet: Sheet, search: HeaderSearch) -> bool:
    head = _rows(sheet, search, search.lines + 1)
    if search.options.header:
        return any(any(row.cells) for row in head)
    return bool(join_header_rows(head, search)) or any(map(search.fits, head))


def _rows(sheet: Sheet, search: HeaderSearch, count: int | None = None) -> list[Row]:
    rows, size = [], 0
    for line, cells in enumerate(islice(sheet.rows(), count), 1):
        size += len(cells)
        check_size(search.name, rows=line, cells=size)
        rows.append(Row(line, cells))
    size = 0
    for top, bottom, left, right in sheet.merges():
        size += len(merged := rows[top:bottom]) * right
        check_size(search.name, cells=size)
        _fill_merged(merged, left, right)
    return rows


def _fill_merged(merged: list[Row], left: int, right: int) -> None:
    """A cell that is merged downwards stands in each of its rows."""
    first = merged[0].cells[left : left + 1] if merged else []
    if any(first):
        for row in merged:
            row.cells.extend([""] * (left - len(row.cells)))
            row.cells[left:right] = first + [MERGED_ACROSS] * (right - left - 1)
