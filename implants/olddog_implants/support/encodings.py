"""Text as people's programs save it, read as the same text."""

import codecs
import re
from pathlib import Path

from ..errors import OlddogError
from .files import read_file

WINDOWS_1252 = "Windows-1252"

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_LINE_END = re.compile(r"\r+\n|\r")
_DOS_END_OF_FILE = "\x1a"


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode_text(read_file(path), str(path), encoding)


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text, with LF line ends and no byte-order mark."""
    encoding = text_encoding(data, encoding)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = _line_after(data[: error.start].decode(encoding, "replace"))
        raise OlddogError(
            f"{name}:{line}: byte 0x{data[error.start]:02x} is not {encoding} text; "
            "save the file as UTF-8"
        ) from None
    except (LookupError, ValueError):
        raise OlddogError(f"{name}: {encoding!r} is not a text encoding") from None
    if "\0" in text:
        line = _line_after(text[: text.index("\0")])
        raise OlddogError(f"{name}:{line}: this is not a text file: it holds a zero byte")
    return _LINE_END.sub("\n", text.lstrip("\ufeff").rstrip(_DOS_END_OF_FILE))


def text_encoding(data: bytes, stated: str | None = None) -> str:
    """What a byte-order mark says, or else `stated`, or else UTF-8, UTF-16 or Windows-1252."""
    marked = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    return marked or stated or _unmarked_encoding(data)


def _unmarked_encoding(data: bytes) -> str:
    # Line ends and separators are ASCII, and in UTF-16 half of each is a zero byte.
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > 4 * min(even, odd) + max(min(len(data), 4096) // 32, 1):
        return "UTF-16-BE" if even > odd else "UTF-16-LE"
    if data.isascii():
        return "UTF-8"
    # A file that is largely UTF-8 is a damaged one, and Windows-1252 would garble the rest.
    # But a few of its pairs, such as ß and a closing quote, are UTF-8 by chance.
    valid = data.decode("utf-8", "ignore")
    stray_bytes = len(data) - len(valid.encode())
    letters = len(valid) - len(valid.encode("ascii", "ignore"))
    return WINDOWS_1252 if stray_bytes > 2 * letters else "UTF-8"


def _line_after(text: str) -> int:
    return _LINE_END.sub("\n", text).count("\n") + 1
