"""A cell's text, less the accidents of typing and saving."""

import re
import unicodedata

from olddog_implants.schema.notation import name_key

ANYTHING = ("", "*")

_GAPS = re.compile("[ \t\n\r\xa0]+")
_INVISIBLE = "\u200b\u200e\u200f\ufeff "


class CellError(Exception):
    """What is wrong with a cell. The table adds the file, the line and the cell itself."""


class Unreadable(str):
    """A spreadsheet cell that only looks empty. It is refused if a rule depends on it."""

    cause: str

    def __new__(cls, cause: str) -> "Unreadable":
        cell = super().__new__(cls)
        cell.cause = cause
        return cell


class Rounded(str):
    """A spreadsheet's number that fills its 15 digits, so that it may have lost others."""


def clean(text: str) -> str:
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    return composed(_GAPS.sub(" ", text).strip(_INVISIBLE).strip())


def composed(text: str) -> str:
    """With each accent joined to its letter, as keyboards and language models write it."""
    joined = unicodedata.normalize("NFC", text)
    # NFC also splits or swaps a few letters, and those stay as they were written.
    return joined if len(joined) < len(text) else text


def loose_key(name: str) -> str:
    """Like `name_key`, but blind to letter case in every script."""
    if name.isascii() and "`" not in name:
        return "".join(name.split()).lower()
    return unicodedata.normalize("NFC", name_key("".join(name.split())).casefold())


def split_cell(text: str, separator: str) -> list[str]:
    """Split at each separator that has no backslash before it. Other backslashes are text."""
    if separator not in text:
        return [text]
    pieces = re.split(rf"(?<!\\){re.escape(separator)}", text)
    return [piece.replace("\\" + separator, separator).strip() for piece in pieces]
