"""CSV in which a spreadsheet finds no formula to run."""

import csv
import io
import re
from collections.abc import Iterable

_SIGNS = "=+\\-@＝＋－＠"
# Where commas are decimal marks, a spreadsheet also starts a cell at each semicolon or tab.
_FORMULA = re.compile(
    rf'^(?=[\t\r\n]|[\s\x00-\x1f\u200b\ufeff]*[{_SIGNS}])|(?<=[;\t])(?="?[{_SIGNS}])'
)
_NUMBER = re.compile(r" *[+-][$€£¥₹]?[.,]?[0-9][0-9.,]*(?:[eE][+-]?[0-9]+)? ?[%$€£¥₹]? *")


def as_plain_cell(text: str) -> str:
    """An apostrophe makes text of what follows it. A number with a sign needs none."""
    return text if text.isalnum() or _NUMBER.fullmatch(text) else _FORMULA.sub("'", text)


def csv_text(rows: Iterable[Iterable[str]], separator: str) -> str:
    text = io.StringIO()
    # With this line end, the writer quotes a cell that holds either of its characters.
    writer = csv.writer(text, delimiter=separator, lineterminator="\r\n")
    writer.writerows(map(as_plain_cell, row) for row in rows)
    return text.getvalue()
