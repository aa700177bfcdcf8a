"""The zip file of XML that an xlsx or ods workbook is, checked before a library unpacks it."""

import io
import zipfile
from contextlib import suppress
from typing import IO
from xml.parsers import expat

from olddog_implants.errors import OlddogError

from ..limits import MAX_NESTING, check_size


def open_archive(name: str, data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_size(name, unpacked=sum(entry.file_size for entry in archive.infolist()))
    for entry in archive.infolist():
        # Drawing programs declare entities in their pictures, which are never parsed.
        if not entry.filename.lower().endswith(".svg"):
            with archive.open(entry) as part:
                _check_markup(name, part)
    return archive


def _check_markup(name: str, part: IO[bytes]) -> None:
    depth = 0

    def enter(*_: object) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_NESTING:
            check_size(name, nesting=depth)

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1

    def refuse(*_: object) -> None:
        raise OlddogError(f"{name}: its XML declares entities, which no spreadsheet writes")

    parser = expat.ParserCreate()
    parser.ordered_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.EntityDeclHandler = refuse
    # Not every part is XML, and the library reports a damaged one that it needs.
    with suppress(expat.ExpatError):
        parser.ParseFile(part)
