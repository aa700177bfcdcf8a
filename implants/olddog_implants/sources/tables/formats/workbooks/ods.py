"""The sheets of an OpenDocument spreadsheet, through odfdo."""

import datetime
import io
from collections.abc import Iterator
from typing import Any

from olddog_implants.support.extras import require

from ..limits import check_size
from .cells import Value, cell_text
from .ods_styles import Styles
from .sheets import UNCALCULATED, Merge, Sheet

_ROWS = "descendant::table:table-row[count(ancestor::table:table) = 1]"
_COLUMNS = "descendant::table:table-column[count(ancestor::table:table) = 1]"
_NUMBERS = ("float", "percentage", "currency")
_ERROR = "@*[local-name() = 'value-type'] = 'error'"
_LAST_COLUMN = 1 << 14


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
        code = self._styles.format_code(style)
        if code == "General" and cell.type == "percentage":
            code = "General%"
        return cell_text(value, code, self._mark)


def _value(cell: Any) -> Value | None:
    kind = cell.get_attribute_string("office:value-type")
    has_formula = cell.get_attribute_string("table:formula")
    if kind in _NUMBERS and not (has_formula and cell.xpath(f"self::*[{_ERROR}]")):
        number = cell.get_attribute_string("office:value")
        return int(number) if number.isdecimal() else float(number)
    if kind == "date":
        return datetime.datetime.fromisoformat(cell.get_attribute_string("office:date-value"))
    if kind in ("time", "boolean"):
        value: Value = cell.value
        return value
    # A comment's paragraphs lie deeper.
    paragraphs = [child.inner_text for child in cell.children if child.tag == "text:p"]
    if has_formula and not (kind or paragraphs):
        return UNCALCULATED
    return "\n".join(paragraphs) or cell.get_attribute_string("office:string-value") or None
