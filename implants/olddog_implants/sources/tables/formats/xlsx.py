"""An xlsx sheet, to the grid that its CSV export would give, with no value rounded."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from olddog_implants.errors import OlddogError
from olddog_implants.support.extras import require
from olddog_implants.support.messages import shown

from ..read.cell_text import Rounded, Unreadable, loose_key
from ..read.grid import Grid, Row, find_header, head_lines, is_header
from ..read.options import TableOptions

MAX_UNPACKED_BYTES = 256 << 20
_MAX_ROWS = 1 << 20
_MAX_CELLS = 20_000_000
_DIGITS = 15

_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s/>]")
_AWAITS_CALCULATION = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_FORMAT_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')

_UNCALCULATED = Unreadable(
    "holds a formula with no saved result; recalculate the workbook in a spreadsheet and save it"
)
_MERGED_ACROSS = Unreadable("is merged with the cell to its left; unmerge them and fill in each")


def read_workbook(name: str, data: bytes, wanted: Sequence[str], options: TableOptions) -> Grid:
    require(f"{name}: reading xlsx", "xlsx", ["openpyxl"])
    try:
        with warnings.catch_warnings():
            # They are about features that would be lost on saving, and nothing is saved.
            warnings.simplefilter("ignore")
            rows = _Workbook(name, data, options).rows_of_the_table(wanted)
    except OlddogError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        cause = shown(str(error) or type(error).__name__)
        raise OlddogError(f"{name}: this is not a whole xlsx workbook: {cause}") from error
    header = find_header(name, rows[: head_lines(options)], wanted, options)
    return Grid(name, header, rows[header.line :], rows[: max(header.line - 1, 0)], None)


class _Workbook:
    def __init__(self, name: str, data: bytes, options: TableOptions) -> None:
        self._name, self._data, self._options = name, data, options
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise self._too_large()
            settings = [entry for entry in archive.namelist() if entry.endswith("workbook.xml")]
            self._awaits_calculation = any(
                _AWAITS_CALCULATION.search(archive.read(entry)) for entry in settings
            )
        self._values = self._open(formulas=False)

    def _open(self, *, formulas: bool) -> Any:
        from openpyxl import load_workbook

        book = load_workbook(io.BytesIO(self._data), read_only=True, data_only=not formulas)
        for sheet in book.worksheets:
            # Some programs record too small a size, which would cut the table short.
            sheet.reset_dimensions()
        return book

    def _too_large(self) -> OlddogError:
        return OlddogError(f"{self._name}: the workbook is too large; save its table as CSV")

    def rows_of_the_table(self, wanted: Sequence[str]) -> list[Row]:
        from openpyxl.utils.cell import range_boundaries

        sheet = self._choose_sheet(wanted)
        rows = self._rows(sheet)
        # A streamed sheet does not report its merged cells, and an unstreamed one is too large.
        with sheet._get_source() as source:
            markup = source.read()
        if _FORMULA.search(markup):
            self._mark_uncalculated(sheet, rows)
        filled = 0
        for reference in _MERGED_RANGE.findall(markup):
            left, top, right, bottom = (end or 1 for end in range_boundaries(reference.decode()))
            filled += len(merged := rows[top - 1 : bottom]) * right
            if filled > _MAX_CELLS:
                raise self._too_large()
            _fill_merged(merged, left, right)
        return rows

    def _choose_sheet(self, wanted: Sequence[str]) -> Any:
        sheets, chosen = self._values.worksheets, self._options.sheet
        if chosen:
            fitting = [sheet for sheet in sheets if loose_key(sheet.title) == loose_key(chosen)]
            if not fitting:
                raise OlddogError(f"{self._name}: no sheet is {chosen!r}, only {_titles(sheets)}")
            return fitting[0]
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
        fitting = [sheet for sheet in visible if self._could_hold(sheet, wanted)]
        if len(fitting) > 1:
            raise OlddogError(
                f"{self._name}: the table could be on {_titles(fitting)}; pick one with --sheet"
            )
        return (fitting or visible)[0]

    def _could_hold(self, sheet: Any, wanted: Sequence[str]) -> bool:
        head = self._rows(sheet, min(head_lines(self._options), _MAX_ROWS))
        if self._options.header:
            return any(any(row.cells) for row in head)
        return any(is_header(row, wanted) for row in head)

    def _rows(self, sheet: Any, count: int | None = None) -> list[Row]:
        rows, size, mark = [], 0, self._options.decimal or "."
        for line, cells in enumerate(sheet.iter_rows(max_row=count), 1):
            size += len(cells)
            if size > _MAX_CELLS or line > _MAX_ROWS:
                raise self._too_large()
            rows.append(Row(line, [_text(cell, mark) for cell in cells]))
        return rows

    def _mark_uncalculated(self, sheet: Any, rows: list[Row]) -> None:
        written = self._open(formulas=True)[sheet.title].iter_rows()
        for row, cells, results in zip(rows, written, sheet.iter_rows(), strict=True):
            for index, (cell, result) in enumerate(zip(cells, results, strict=True)):
                # Libraries that write formulas leave no result, or 0 and a request to recalculate.
                absent = result.value is None and result.data_type != "str"
                stand_in = result.value == 0 and self._awaits_calculation
                if cell.data_type == "f" and (absent or stand_in):
                    row.cells[index] = _UNCALCULATED


def _titles(sheets: Sequence[Any]) -> str:
    return ", ".join(repr(sheet.title) for sheet in sheets)


def _fill_merged(merged: list[Row], left: int, right: int) -> None:
    """A cell that is merged downwards stands in each of its rows."""
    first = merged[0].cells[left - 1 : left] if merged else []
    if any(first):
        for row in merged:
            row.cells.extend([""] * (left - len(row.cells)))
            row.cells[left - 1 : right] = first + [_MERGED_ACROSS] * (right - left)


def _text(cell: Any, decimal_mark: str) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            text = _number(value, cell.number_format or "").replace(".", decimal_mark)
            return Rounded(text) if _may_be_rounded(value) else text
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case datetime.time() if not (value.second or "s" in cell.number_format):
            return value.isoformat("minutes")
        case str():
            from openpyxl.utils.escape import unescape

            return str(unescape(value))
    return str(value)


def _may_be_rounded(value: float) -> bool:
    """Its digits reach past the last one kept, or its decimals end just there."""
    if abs(value) >= 10**_DIGITS:
        return True
    _, digits, exponent = Decimal(f"{value:.{_DIGITS}g}").as_tuple()
    return len(digits) == _DIGITS and exponent != 0


def _number(value: float, number_format: str) -> str:
    """With the zeros and the percent sign that its format adds, and every digit that it has."""
    # A spreadsheet shows 15 digits, which hides the error of binary fractions.
    number = Decimal(value if isinstance(value, int) else f"{value:.{_DIGITS}g}")
    pattern = _FORMAT_LITERALS.sub("", number_format).split(";")[0]
    percent = "%" if "%" in pattern else ""
    whole, _, fraction = f"{number.scaleb(2) if percent else number:f}".partition(".")
    if re.fullmatch("0+", pattern) and number >= 0:
        whole = whole.zfill(len(pattern))
    places = re.search(r"\.(0+)(?![0#]*[eE])", pattern)
    fraction = fraction.rstrip("0").ljust(len(places[1]) if places else 0, "0")
    return f"{whole}.{fraction}{percent}" if fraction else whole + percent
