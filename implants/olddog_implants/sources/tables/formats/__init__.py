"""From a file in any of the table formats to a grid of text."""

import re
from collections.abc import Sequence
from pathlib import Path

from olddog_implants.errors import OlddogError
from olddog_implants.support.encodings import WINDOWS_1252, text_and_encoding
from olddog_implants.support.files import read_file
from olddog_implants.support.messages import shown

from ..read.grid import Grid
from ..read.options import TableOptions
from .csv import read_delimited
from .xlsx import read_workbook

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# Another alphabet, or UTF-8 in a file that also holds a stray byte.
_UNLIKE_WESTERN_TEXT = re.compile(r"[^\x00-\x7f]{4,}|[Â-Åâï][^\x00-\x7f]")
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".parquet")


def read_grid(path: Path, wanted: Sequence[str], options: TableOptions) -> Grid:
    data = read_file(path)
    suffix = path.suffix.lower()
    if data.startswith(_OLD_OFFICE) or suffix in _OTHER_FORMATS:
        raise OlddogError(f"{path}: save it as CSV, or as xlsx with no password")
    if data.startswith(_ZIP) or suffix == ".xlsx":
        return read_workbook(str(path), data, wanted, options)
    if options.sheet:
        raise OlddogError(f"{path}: only an xlsx workbook has sheets")
    text, encoding = text_and_encoding(data, str(path), options.encoding)
    grid = read_delimited(str(path), text, wanted, options)
    guessed_western = not options.encoding and encoding == WINDOWS_1252
    if guessed_western and (word := _UNLIKE_WESTERN_TEXT.search(text)):
        line = text.count("\n", 0, word.start()) + 1
        grid.warnings.append(
            f"{path}:{line}: {shown(word[0])} was read as Windows-1252; "
            "if it is garbled, name the file's encoding with --encoding"
        )
    return grid
