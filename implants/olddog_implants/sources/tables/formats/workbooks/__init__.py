"""A sheet of an xlsx, xls or ods workbook, to the grid that its user sees, with nothing rounded.

Each format's reader yields `Sheet`s of values with Excel's format codes. The rest is shared.
"""

from collections.abc import Mapping

from olddog_implants.schema.fields import Field

from ...read.grid import Grid, HeaderSearch
from ..limits import reading
from .archive import open_archive
from .columns import settle_columns
from .ods import ods_sheets
from .sheets import read_table
from .xls import xls_sheets
from .xlsx import xlsx_sheets

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_OFFICE))


def read_workbook(
    data: bytes, suffix: str, search: HeaderSearch, fields: Mapping[str, Field]
) -> Grid:
    """The content tells the formats apart. The suffix only names a damaged one."""
    name, mark = search.name, search.options.decimal or "."
    kind = "xls" if data.startswith(_OLD_OFFICE) else "ods" if suffix == ".ods" else "xlsx"
    with reading(name, f"{kind} workbook"):
        if kind == "xls":
            sheets = xls_sheets(name, data, mark)
        else:
            archive = open_archive(name, data)
            is_ods = "content.xml" in archive.namelist()
            sheets = (
                ods_sheets(name, data, mark) if is_ods else xlsx_sheets(name, archive, data, mark)
            )
        grid = read_table(sheets, search)
    settle_columns(grid, search.options, fields)
    return grid
