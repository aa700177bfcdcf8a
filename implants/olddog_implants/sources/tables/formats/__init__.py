"""From a file in any of the table formats to a grid of text."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field
from olddog_implants.support.encodings import WINDOWS_1252, text_and_encoding
from olddog_implants.support.files import read_file
from olddog_implants.support.messages import shown

from ..read.grid import Grid, HeaderSearch
from ..read.options import TableOptions
from .csv import read_delimited
from .markdown import read_markdown
from .parquet import is_parquet, read_parquet
from .workbooks import is_workbook, read_workbook

SUFFIXES = (".csv", ".tsv", ".md", ".markdown", ".parquet", ".xlsx", ".xlsm", ".xls", ".ods")

# Another alphabet, or UTF-8 in a file that also holds a stray byte.
_UNLIKE_WESTERN_TEXT = re.compile(r"[^\x00-\x7f]{4,}|[Â-Åâï][^\x00-\x7f]")
_OTHER_FORMATS = (".xlsb", ".numbers", ".fods")
# Many programs export a web page, or Excel 2003's XML, under the name .xls.
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|table|meta|head|style)\b", re.IGNORECASE)


def read_grid(
    path: Path,
    wanted: Sequence[str],
    options: TableOptions,
    *,
    least_columns: int = 2,
    fields: Mapping[str, Field] | None = None,
) -> Grid:
    """The table whose header has the `wanted` columns, or with none, the file's first full row.

    `fields` gives the field of each header where that is already fixed, as by a manifest. It
    settles whether a workbook's cell is the number 5 or the name `$5.00`.
    """
    data = read_file(path)
    suffix = path.suffix.lower()
    search = HeaderSearch(str(path), wanted, options, least_columns)
    if suffix in _OTHER_FORMATS:
        raise OlddogError(f"{path}: save it as CSV, xlsx or ods")
    if is_workbook(data) or suffix in (".xlsx", ".ods"):
        return read_workbook(data, suffix, search, fields or {})
    if options.sheet:
        raise OlddogError(f"{path}: only a workbook has sheets")
    if is_parquet(data) or suffix == ".parquet":
        return read_parquet(data, search)
    text, encoding = text_and_encoding(data, str(path), options.encoding)
    if suffix == ".xls" and _MARKUP.match(text):
        raise OlddogError(f"{path}: this is HTML or XML; open it in a spreadsheet and save as xlsx")
    grid = read_markdown(text, suffix, search) or read_delimited(text, search)
    guessed_western = not options.encoding and encoding == WINDOWS_1252
    if guessed_western and (word := _UNLIKE_WESTERN_TEXT.search(text)):
        line = text.count("\n", 0, word.start()) + 1
        grid.warnings.append(
            f"{path}:{line}: {shown(word[0])} was read as Windows-1252; "
            "if it is garbled, name the file's encoding with --encoding"
        )
    return grid
