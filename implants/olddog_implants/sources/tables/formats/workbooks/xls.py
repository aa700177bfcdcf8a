"""The sheets of an Excel 97-2003 workbook, through xlrd."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

from olddog_implants.errors import OlddogError
from olddog_implants.support.extras import require

from ..limits import check_size
from .cells import cell_text
from .format_codes import sections_of
from .sheets import Merge, Sheet


def xls_sheets(name: str, data: bytes, mark: str) -> list[Sheet]:
    require(f"{name}: reading xls", "xlsx", ["xlrd"])
    import xlrd

    check_size(name, unpacked=len(data))
    _check_chains(data)
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        # An xlsx workbook with a password is wrapped in the container of the old format.
        if "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in data:
            raise OlddogError(f"{name}: the workbook has a password; save it with none") from None
        raise
    return [
        Sheet(
            sheet.name, not sheet.visibility, partial(_rows, sheet, mark), partial(_merges, sheet)
        )
        for sheet in book.sheets()
    ]


def _check_chains(data: bytes) -> None:
    """In a small damaged file, xlrd would follow a ring of sectors until memory ran out."""
    from xlrd.compdoc import CompDoc

    container = CompDoc(data, logfile=io.StringIO())
    for entry in container.dirlist:
        if (
            entry.name.lower() in ("workbook", "book")
            and entry.tot_size < container.min_size_std_stream
        ):
            sector, seen = entry.first_SID, set()
            while sector >= 0:
                if sector in seen:
                    raise ValueError("its sectors form a ring")
                seen.add(sector)
                sector = container.SSAT[sector]


def _rows(sheet: Any, mark: str) -> Iterator[list[str]]:
    for cells in sheet.get_rows():
        yield ["" if cell.value == "" else _text(sheet.book, cell, mark) for cell in cells]


def _text(book: Any, cell: Any, mark: str) -> str:
    import xlrd

    value = cell.value
    known = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    # The built-in formats of East Asian dates have a number, but no code.
    code = (known and known.format_str) or ("y-m-d" if cell.ctype == xlrd.XL_CELL_DATE else "")
    section = sections_of(code)[0]
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(value, "#N/A"))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif isinstance(value, float) and section.is_date:
        try:
            value = xlrd.xldate_as_datetime(value, book.datemode)
        except OverflowError:
            return "#VALUE!"
    return cell_text(value, code, mark)


def _merges(sheet: Any) -> list[Merge]:
    return [Merge(*merge) for merge in sheet.merged_cells]
