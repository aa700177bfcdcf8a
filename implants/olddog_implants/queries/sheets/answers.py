"""Answers each row of a file, and keeps the row beside its answer."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from ...diagram.words import kind_for
from ...errors import Fault, OlddogError, QueryError
from ...implant import Implant
from ...schema.notation import unescape
from ...schema.terms import pack_terms, required_inputs, spell_value
from ...sources.tables.formats import read_grid
from ...sources.tables.query_cells import QueryColumn
from ...sources.tables.read.cell_text import clean
from ...sources.tables.read.grid import Row
from ...sources.tables.read.options import TableOptions
from ...sources.tables.read.table import is_filled
from ..columns.ask_many import FAULT_COLUMN, match_columns, unused_name

_DECIMAL_COMMA = re.compile(r" *[+-]?[0-9]+,[0-9]+ *")

_log = logging.getLogger("olddog.lookup")


class AnsweredTable:
    def __init__(self, implant: Implant, path: Path, options: TableOptions) -> None:
        self._implant, inputs = implant, implant.schema.inputs
        fields = {field.name: field for field in inputs}
        needed = required_inputs(inputs, implant.declarations)
        grid = read_grid(path, needed, options, least_columns=1, fields=fields)
        for warning in grid.doubts + grid.warnings:
            _log.warning("%s", warning)
        self._grid, self._headers = grid, [clean(cell) for cell in grid.header.cells]
        try:
            places = match_columns(implant, self._headers)
        except QueryError as error:
            raise OlddogError(f"{path}:{grid.header.line or 1}: {error.cause}") from None
        declared = implant.declarations
        self._columns = [QueryColumn(*each, grid, options, declared) for each in places.items()]
        self._defaults = pack_terms([f for f in inputs if f not in places], (), declared)
        self._rows = [row for row in grid.rows if self._is_a_query(row.cells)]
        widths = Counter(len(row.cells) for row in self._rows)
        self._usual_width = max(widths, key=widths.__getitem__, default=0)
        self._named = _filled_width(self._headers)
        self._width = max([self._named, *(_filled_width(row.cells) for row in self._rows)])
        self._answers = self._answer_all()

    def _is_a_query(self, cells: list[str]) -> bool:
        """Files that were joined end to end repeat their header."""
        return any(map(is_filled, cells)) and cells != self._grid.header.cells

    def _answer_all(self) -> list[list[str] | QueryError]:
        implant, covered = self._implant, self._implant.diagram.covered_mask
        queries = [self._address(row) for row in self._rows]
        addresses = [query if isinstance(query, int) else 0 for query in queries]
        kind = kind_for(implant.schema.input_bits)
        results = implant.batch_reader.read_many(np.array(addresses, kind)).tolist()

        @cache
        def spelled(result: int) -> list[str] | QueryError:
            if result < covered:
                return QueryError(Fault.UNKNOWN, "no rule covers it")
            texts = ((f, spell_value(f, f.extract(result))) for f in implant.schema.outputs)
            return [text if field.is_flags else unescape(text) for field, text in texts]

        pairs = zip(queries, results, strict=True)
        return [spelled(result) if isinstance(query, int) else query for query, result in pairs]

    def _address(self, row: Row) -> int | QueryError:
        cells, address = row.cells, self._defaults
        if self._grid.separator and self._may_be_shifted(cells):
            count = f"the header has {self._named} columns, but this row has {len(cells)}"
            advice = f"put quotes around a cell that holds {self._grid.separator!r}"
            return QueryError(Fault.SYNTAX, f"{count}; {advice}")
        for column in self._columns:
            code = column.code(cells[column.place] if column.place < len(cells) else "")
            if not isinstance(code, int):
                return code
            address |= code << column.field.shift
        return address

    def _may_be_shifted(self, cells: list[str]) -> bool:
        """A separator too many or too few moves cells into the wrong columns."""
        if len(cells) == len(self._headers):
            return False
        if len(cells) < len(self._headers):
            return len(cells) <= self._columns[-1].place or _filled_width(cells) > self._named
        # All rows may end in a spare separator, but all may also hold a decimal comma.
        pairs = (",".join(cells[each.place : each.place + 2]) for each in self._columns)
        is_split = self._grid.separator == "," and any(map(_DECIMAL_COMMA.fullmatch, pairs))
        return is_split or len(cells) != self._usual_width or _filled_width(cells) > self._named

    def lines(self) -> Iterator[list[str]]:
        """The header, and then each row. One that has a fault has no outputs."""
        outputs = self._implant.schema.outputs
        header = self._padded(self._headers)
        for name in (*(field.name for field in outputs), FAULT_COLUMN):
            header.append(unused_name(name, header))
        yield header
        for row, answer in zip(self._rows, self._answers, strict=True):
            added = (
                [*answer, ""] if isinstance(answer, list) else [""] * len(outputs) + [answer.fault]
            )
            yield self._padded(row.cells) + added

    def _padded(self, cells: list[str]) -> list[str]:
        return cells[: self._width] + [""] * (self._width - len(cells))

    def faults(self) -> Iterator[tuple[int, QueryError]]:
        """With the line of each."""
        for row, answer in zip(self._rows, self._answers, strict=True):
            if isinstance(answer, QueryError):
                yield row.line, answer


def _filled_width(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)
