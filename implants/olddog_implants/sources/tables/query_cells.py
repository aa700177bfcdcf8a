"""A column of a file of queries, to its field's codes."""

import datetime
import re
from decimal import Decimal

from olddog_implants.errors import Fault, QueryError
from olddog_implants.schema.declarations import Declarations
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import escape, parse_dotted
from olddog_implants.schema.python_values import as_text
from olddog_implants.schema.terms import left_out_text, parse_value
from olddog_implants.support.messages import shown

from .formats.frames import duration_text
from .read.cell_text import CellError, Rounded, Unreadable, clean, split_cell
from .read.grid import Grid
from .read.options import FieldOptions, TableOptions
from .read.quantities import Numerals

_SHORTENED = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[1-9][0-9]")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")


class QueryColumn:
    """Numbers and dates are read as a table's are, so the whole column may settle their form."""

    def __init__(
        self, field: Field, place: int, grid: Grid, options: TableOptions, declared: Declarations
    ) -> None:
        self.field, self.place, self._declared = field, place, declared
        cells = {row.cells[place] for row in grid.rows if place < len(row.cells)}
        own = FieldOptions(field.name, unit=declared.units.get(field.name))
        texts = [] if field.vocabulary else sorted(map(clean, cells))
        # What a workbook's number format shows beside each number.
        self._shown_unit = grid.units.get(clean(grid.header.cells[place]))
        texts += [f"1 {self._shown_unit}"] * bool(self._shown_unit)
        self._numerals = Numerals(texts, grid.separator, options, own)
        self._known: dict[str, int | QueryError] = {}

    def code(self, cell: str) -> int | QueryError:
        if type(cell) is not str:
            return self._code(cell)
        if cell not in self._known:
            self._known[cell] = self._code(cell)
        return self._known[cell]

    def _code(self, cell: str) -> int | QueryError:
        try:
            return parse_value(self.field, self.as_in_a_query(cell), self._declared)
        except CellError as error:
            return QueryError(Fault.SYNTAX, f"{shown(cell)} under {self.field.name} {error}")
        except QueryError as error:
            return error.with_traceback(None)

    def as_in_a_query(self, cell: str) -> str:
        field, text = self.field, clean(cell)
        if isinstance(cell, Unreadable):
            raise CellError(cell.cause)
        if not text:
            return left_out_text(field, self._declared)
        if not (field.vocabulary and field.vocabulary.code(text) is not None):
            if isinstance(cell, Rounded) or _SHORTENED.fullmatch(text):
                raise CellError("may have lost digits in a spreadsheet; enter it again as text")
            if _SPREADSHEET_ERROR.fullmatch(text):
                raise CellError("is a spreadsheet's error")
        if field.is_flags:
            return ",".join(escape(flag, flag=True) for flag in split_cell(text, ","))
        if field.vocabulary or field.kind == "prefixes" or parse_dotted(text) is not None:
            return escape(text)
        return self._number(text)

    def _number(self, text: str) -> str:
        numerals, scale_places = self._numerals, self.field.scale and self.field.scale.places
        if self._shown_unit and self._has_unit and numerals.is_bare(text):
            text = f"{text} {self._shown_unit}"
        value = numerals.amount(text)
        if numerals.units_in(text) and not self._has_unit:
            raise CellError("has a unit, but none is declared; give the bare number")
        if isinstance(value, datetime.timedelta):
            return duration_text(value, seconds=False)
        if isinstance(value, Decimal) and value == int(value):
            if value and str(value).endswith(".000") and not scale_places:
                raise CellError(f"could be {int(value)} or a thousand times that; write it bare")
            value = int(value)
        return escape(text) if value is None else as_text(value)

    @property
    def _has_unit(self) -> bool:
        return self._numerals.named_unit is not None
