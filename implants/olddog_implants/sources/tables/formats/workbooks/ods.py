"""The sheets of an OpenDocument spreadsheet, through odfdo."""

import datetime
import io
import re
from collections.abc import Iterator
from typing import Any

from olddog_implants.support.extras import require

from ..limits import check_size
from .cells import Value, cell_text
from .formatted import Formatted
from .ods_styles import LOCAL_CURRENCY, Styles
from .sheets import UNCALCULATED, Merge, Sheet

_ROWS = "descendant::table:table-row[count(ancestor::table:table) = 1]"
_COLUMNS = "descendant::table:table-column[count(ancestor::table:table) = 1]"
_NUMBERS = ("float", "percentage", "currency")
_ERROR = "@*[local-name() = 'value-type'] = 'error'"
_LAST_COLUMN = 1 << 14
_NOT_A_SYMBOL = re.compile(r"[0-9][0-9.,'\s]*|[-()\s\]]")
_DURATION = re.compile(
    r"-?P(?:(?P<days>[0-9]+)D)?T?(?:(?P<hours>[0-9]+)H)?(?:(?P<minutes>[0-9]+)M)?"
    r"(?:(?P<seconds>[0-9.]+)S)?"
)


def ods_sheets(name: str, data: bytes, mark: str) -> list[Sheet]:
    require(f"{name}: reading ods", "xlsx", ["odfdo"])
    from odfdo import Document

    document = Document(io.BytesIO(data))
    styles = Styles(document)
    sheets = []
    for table in document.body.get_elements("self::office:spreadsheet/table:table"):
        reader = _Reader(name, table, styles, mark)
        visible = not styles.is_hidden(table.get_attribute_string("table:style-name"))
        title = table.get_attribute_string("table:name") or ""
        sheets.append(Sheet(title, visible, reader.rows, reader.merges.copy))
    return sheets


def _count(element: Any, attribute: str) -> int:
    return max(int(element.get_attribute_string(f"table:number-{attribute}") or 1), 1)


class _Reader:
    """A run of like rows or cells is stored once. An empty run costs nothing unless more follows.

    odfdo's own iterators expand every run, and most sheets end in a million empty rows.
    """

    def __init__(self, name: str, table: Any, styles: Styles, mark: str) -> None:
        self._name, self._table, self._styles, self._mark = name, table, styles, mark
        self._column_styles: list[str | None] = []
        for column in table.get_elements(_COLUMNS):
            count = min(_count(column, "columns-repeated"), _LAST_COLUMN - len(self._column_styles))
            style = column.get_attribute_string("table:default-cell-style-name")
            self._column_styles += [style] * count
        self.merges: list[Merge] = []

    def rows(self) -> Iterator[list[str]]:
        self.merges.clear()
        line = given = size = 0
        for row in self._table.get_elements(_ROWS):
            cells, count = self._cells(row, line), _count(row, "rows-repeated")
            line += count
            if cells:
                size += len(cells) * count
                check_size(self._name, rows=line, cells=size)
                yield from ([] for _ in range(line - count - given))
                yield from (cells.copy() for _ in range(count))
                given = line

    def _cells(self, row: Any, line: int) -> list[str]:
        texts: list[str] = []
        column = 0
        row_style = row.get_attribute_string("table:default-cell-style-name")
        for cell in row.children:
            start, column = column, column + _count(cell, "columns-repeated")
            value = _value(cell)
            if value is None:
                continue
            check_size(self._name, cells=column)
            texts += [""] * (start - len(texts))
            own = cell.get_attribute_string("table:style-name") or row_style
            styles = self._column_styles[start:column]
            by_style = {style: self._text(cell, value, own or style) for style in {*styles, None}}
            texts += [by_style[style] for style in styles]
            texts += [by_style[None]] * (column - len(texts))
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if down > 1 or across > 1:
                self.merges.append(Merge(line, line + down, start, start + across))
        return texts

    def _text(self, cell: Any, value: Value, style: str | None) -> str:
        """The text that was shown when the file was saved fills in what its style leaves out."""
        code = self._styles.format_code(style)
        if code == "General" and cell.type == "percentage":
            code = "General%"
        if LOCAL_CURRENCY in code:
            symbol = _NOT_A_SYMBOL.sub("", _shown(cell))
            code = code.replace(LOCAL_CURRENCY, f"[${symbol}]")
        if isinstance(value, str) and not cell.get_attribute_string("office:string-value"):
            return value
        text = cell_text(value, code, self._mark)
        if isinstance(text, Formatted) and text.dress == "mask":
            # A style cannot say that a mask such as 0# ## ## starts with a zero.
            shown = _shown(cell)
            if shown.lstrip("0 ") == text.seen.lstrip("0 "):
                return Formatted(text.bare, "mask", shown, hidden_by=text.hidden_by)
        return text


def _shown(cell: Any) -> str:
    """A comment's paragraphs lie deeper."""
    return "\n".join(child.inner_text for child in cell.children if child.tag == "text:p")


def _value(cell: Any) -> Value | None:
    kind = cell.get_attribute_string("office:value-type")
    has_formula = cell.get_attribute_string("table:formula")
    if has_formula and (cell.xpath(f"self::*[{_ERROR}]") or _shown(cell) in ("TRUE", "FALSE")):
        return _shown(cell).replace("Err:", "#VALUE! ").partition(" ")[0]
    if kind in _NUMBERS:
        number = cell.get_attribute_string("office:value")
        return int(number) if number.isdecimal() else float(number)
    if kind == "date":
        return datetime.datetime.fromisoformat(cell.get_attribute_string("office:date-value"))
    if kind == "time":
        return _duration(cell.get_attribute_string("office:time-value"))
    if kind == "boolean":
        return bool(cell.value)
    if has_formula and not (kind or cell.children):
        return UNCALCULATED
    return cell.get_attribute_string("office:string-value") or _shown(cell) or None


def _duration(text: str) -> datetime.timedelta:
    """odfdo takes 30.5 seconds for 305."""
    if not (match := _DURATION.fullmatch(text)):
        raise ValueError(f"{text} is not a duration")
    parts = {unit: float(count) for unit, count in match.groupdict("0").items()}
    return datetime.timedelta(**parts) * (-1 if text.startswith("-") else 1)
