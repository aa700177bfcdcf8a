"""The sheets of an xlsx workbook, through openpyxl."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

from olddog_implants.support.extras import require

from .cells import cell_text
from .format_codes import sections_of
from .sheets import UNCALCULATED, Merge, Sheet

_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s/>]")
_AWAITS_CALCULATION = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
# The Strict format has the same elements under other namespaces, which openpyxl does not know.
_STRICT = re.compile(rb"""(?<=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"
# openpyxl's copy of the built-in accounting format lacks its semicolons.
_SECTIONS_RUN_TOGETHER = re.compile(r'(?<=_\)|\\\))(?=_\(["@])')


def xlsx_sheets(name: str, archive: zipfile.ZipFile, data: bytes, mark: str) -> list[Sheet]:
    require(f"{name}: reading xlsx", "xlsx", ["openpyxl"])
    book = _Workbook(archive, data, mark)
    return [
        Sheet(
            sheet.title,
            sheet.sheet_state == "visible",
            partial(book.rows, sheet),
            partial(_merges, sheet),
            partial(_struck_lines, sheet),
        )
        for sheet in book.values.worksheets
    ]


class _Workbook:
    def __init__(self, archive: zipfile.ZipFile, data: bytes, mark: str) -> None:
        entries = [entry for entry in archive.namelist() if entry.endswith("workbook.xml")]
        settings = b"".join(map(archive.read, entries))
        self._awaits_calculation = bool(_AWAITS_CALCULATION.search(settings))
        self._data = _transitional(archive) if _STRICT.search(settings) else data
        self._mark = mark
        self.values = self._open(formulas=False)

    @cached_property
    def _formulas(self) -> Any:
        return self._open(formulas=True)

    def _open(self, *, formulas: bool) -> Any:
        from openpyxl import load_workbook

        book = load_workbook(io.BytesIO(self._data), read_only=True, data_only=not formulas)
        for sheet in book.worksheets:
            # Some programs record too small a size, which would cut the table short.
            sheet.reset_dimensions()
        return book

    def rows(self, sheet: Any) -> Iterator[list[str]]:
        has_formulas = _FORMULA.search(_markup(sheet))
        written = self._formulas[sheet.title].iter_rows() if has_formulas else iter(())
        for cells in sheet.iter_rows():
            texts = ["" if cell.value is None else self._text(cell) for cell in cells]
            for index, cell in enumerate(next(written, ())):
                if cell.data_type == "f" and self._is_uncalculated(cells[index]):
                    texts[index] = UNCALCULATED
            yield texts

    def _is_uncalculated(self, result: Any) -> bool:
        """Libraries that write formulas leave no result, or 0 and a request to recalculate."""
        if result.value is None:
            return bool(result.data_type != "str")
        return result.value == 0 and self._awaits_calculation

    def _text(self, cell: Any) -> str:
        value, code = cell.value, cell.number_format or ""
        if code.startswith("_("):
            code = _SECTIONS_RUN_TOGETHER.sub(";", code)
        match value:
            case str() if "_x" in value:
                from openpyxl.utils.escape import unescape

                value = unescape(value)
            case datetime.date() | datetime.time():
                value = self._moment(value, code)
        return cell_text(value, code, self._mark)

    def _moment(self, value: Any, code: str) -> datetime.datetime | datetime.timedelta | float:
        """openpyxl makes a date of 24:00, and of a number whose format only seems to be one."""
        from openpyxl.utils.datetime import to_excel

        days = to_excel(value, self.values.epoch)  # type: ignore[no-untyped-call]
        section = sections_of(code)[0]
        if isinstance(value, datetime.time) or (section.is_time and days < 365):
            return datetime.timedelta(days=days)
        if "0" in section.codes and not section.letters:
            return float(days)
        is_day = not isinstance(value, datetime.datetime)
        return datetime.datetime.combine(value, datetime.time() if is_day else value.time())


def _transitional(archive: zipfile.ZipFile) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for entry in archive.namelist():
            copy.writestr(entry, _STRICT.sub(_TRANSITIONAL, archive.read(entry)))
    return file.getvalue()


def _markup(sheet: Any) -> bytes:
    """A streamed sheet does not report its merged cells, and an unstreamed one is too large."""
    with sheet._get_source() as source:
        return bytes(source.read())


def _struck_lines(sheet: Any) -> Iterator[int]:
    # Few workbooks have such a font, and the others are spared a second pass.
    if any(font.strike for font in sheet.parent._fonts):
        for line, cells in enumerate(sheet.iter_rows(), 1):
            if any(cell.value is not None and cell.font.strike for cell in cells):
                yield line


def _merges(sheet: Any) -> Iterator[Merge]:
    from openpyxl.utils.cell import range_boundaries

    for reference in _MERGED_RANGE.findall(_markup(sheet)):
        left, top, right, bottom = (end or 1 for end in range_boundaries(reference.decode()))
        yield Merge(top - 1, bottom, left - 1, right)
