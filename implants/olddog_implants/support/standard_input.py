"""Standard input, read as it arrives."""

import codecs
import io
import sys
from collections.abc import Iterator
from typing import cast

from ..errors import OlddogError
from .encodings import decode_text

NAME = "standard input"
_BATCH_BYTES = 1 << 20


def line_batches() -> Iterator[list[str]]:
    """The lines that are not blank, as soon as they are whole: a program may await each answer."""
    for data in _whole_lines():
        if lines := [line for line in decode_text(data, NAME).split("\n") if line.strip()]:
            yield lines


def whole_text() -> str:
    return decode_text(stream().read(), NAME)


def is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def stream() -> io.BufferedReader:
    """Raises if it is closed."""
    if sys.stdin is None:
        raise OlddogError(f"there is nothing to read: {NAME} is closed")
    return cast(io.BufferedReader, sys.stdin.buffer)


def _whole_lines() -> Iterator[bytes]:
    incoming = stream()
    pending = bytearray()
    while chunk := incoming.read1(_BATCH_BYTES):
        pending += chunk
        if b"\0" in chunk or pending.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            pending += incoming.read()  # UTF-16 cannot be cut at the byte of a line end
        elif b"\n" in chunk:
            end = pending.rindex(b"\n") + 1
            yield bytes(pending[:end])
            del pending[:end]
    if pending:
        yield bytes(pending)
