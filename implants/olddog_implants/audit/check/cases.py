"""The owner's own expected answers: a table with a query and its answer in each row."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from olddog_implants.errors import Fault, OlddogError, QueryError
from olddog_implants.implant import Implant, covered_word
from olddog_implants.schema.fields import Field, Schema
from olddog_implants.schema.notation import escape
from olddog_implants.schema.results import parse_list
from olddog_implants.schema.terms import (
    find_field,
    pack_terms,
    parse_value,
    required_inputs,
    spell_terms,
)
from olddog_implants.sources.tables.formats import read_grid
from olddog_implants.sources.tables.query_cells import QueryColumn
from olddog_implants.sources.tables.read.cell_text import CellError, clean, loose_key
from olddog_implants.sources.tables.read.grid import Grid
from olddog_implants.sources.tables.read.options import TableOptions
from olddog_implants.sources.tables.read.table import Column, Table
from olddog_implants.support.messages import shown

from .findings import Finding, Row

# The options of a source that also say how its cases write numbers and dates.
_SHARED_OPTIONS = ("decimal", "dates")
_FAULTS = tuple(map(str, Fault))


@dataclass(frozen=True)
class Cases:
    """`warnings` are about how the file was read."""

    count: int
    findings: list[Finding]
    warnings: list[str]


class _CaseColumn:
    def __init__(self, column: Column, reader: QueryColumn) -> None:
        self.field, self.cells = reader.field, column.cells
        self._column, self._reader = column, reader

    def written(self, row: int) -> str:
        """The cell as a query writes it."""
        try:
            return self._reader.as_in_a_query(self.cells[row])
        except CellError as cause:
            raise self._column.error(self.cells[row], cause) from None

    def fault(self, row: int) -> str | None:
        """One may stand in place of an answer."""
        text, vocabulary = self.cells[row], self.field.vocabulary
        is_a_name = vocabulary and vocabulary.spellings.find(text) is not None
        return text if text in _FAULTS and not is_a_name else None

    def agrees(self, row: int, word: int) -> bool:
        field, text, code = self.field, self.cells[row], self.field.extract(word)
        with suppress(QueryError):
            return parse_value(field, self.written(row)) == code
        if not field.vocabulary or field.is_flags:
            return False
        [name] = field.vocabulary.names(code) or [str(code)]
        wanted, actual = (
            [each] if field.each is None else parse_list(each) for each in (text, name)
        )
        return len(wanted) == len(actual) and all(map(self._is_same, wanted, actual))

    def _is_same(self, wanted: str, actual: str) -> bool:
        """A spreadsheet saves 4.90 as 4.9, and `lookup --table` puts ' before a formula."""
        with suppress(CellError, InvalidOperation):
            if "." in actual and self._column.numerals.value(wanted) == Decimal(actual):
                return True
        return loose_key(wanted) in (loose_key(actual), loose_key(f"'{actual}"))


def run_cases(implant: Implant, path: Path, given: Mapping[str, Any]) -> Cases:
    """`given` has the options with which the implant's source is read."""
    schema, declared = implant.schema, implant.declarations
    options = TableOptions.checked({name: given.get(name) for name in _SHARED_OPTIONS})
    needed = required_inputs(schema.inputs, declared)
    grid = read_grid(
        path, needed, options, fields={f.name: f for f in schema.outputs + schema.inputs}
    )
    sides, fault = _places(schema, grid)
    table = Table(grid, [at for side in sides for at in side.values()] + fault, options)
    inputs, outputs = (
        [
            _CaseColumn(table.column([at]), QueryColumn(field, at, grid, options, declared))
            for field, at in side.items()
        ]
        for side in sides
    )
    faults = table.column(fault) if fault else None
    if faults and (odd := [text for text in faults.cells if text not in ("", *_FAULTS)]):
        raise faults.error(odd[0], "is not a fault, such as !unknown, !name or !range")
    findings = [
        finding
        for row in range(len(table.lines))
        if (
            finding := _failure(
                implant, table, row, inputs, outputs, faults.cells[row] if faults else ""
            )
        )
    ]
    return Cases(len(table.lines), findings, table.doubts + table.warnings)


def _failure(
    implant: Implant,
    table: Table,
    row: int,
    inputs: list[_CaseColumn],
    outputs: list[_CaseColumn],
    fault: str,
) -> Finding | None:
    expected = [column for column in outputs if column.cells[row]]
    fault = fault or next(filter(None, (column.fault(row) for column in expected)), "")
    if not (expected or fault):
        raise OlddogError(f"{table.place(row)}: this case expects no answer and no fault")
    terms = [(column.field.name, column.written(row)) for column in inputs]
    try:
        word = covered_word(implant, pack_terms(implant.schema.inputs, terms, implant.declarations))
    except QueryError as error:
        passes, actual = error.fault == fault, str(error)
    else:
        passes = not fault and all(column.agrees(row, word) for column in expected)
        actual = spell_terms(implant.schema.outputs, word)
    if passes:
        return None
    query = "; ".join(f"{escape(name)}: {text}" for name, text in terms)
    wanted = fault or "; ".join(f"{each.field.name}: {each.cells[row]}" for each in expected)
    case = Row(table.place(row), f"{query} → {wanted}")
    return Finding("case", query, (case,), expected=wanted, actual=actual)


def _places(schema: Schema, grid: Grid) -> tuple[list[dict[Field, int]], list[int]]:
    """The columns of the inputs and of the outputs, and that of the fault if there is one."""
    where = f"{grid.name}:{grid.header.line or 1}"
    inputs: dict[Field, int] = {}
    outputs: dict[Field, int] = {}
    fault: list[int] = []
    for index, header in enumerate(map(clean, grid.header.cells)):
        # An output may have an input's name, and then its column is the second.
        given, answer = find_field(schema.inputs, header), find_field(schema.outputs, header)
        if given and given not in inputs:
            inputs[given] = index
        elif answer and answer not in outputs:
            outputs[answer] = index
        elif loose_key(header) == "fault" and not fault:
            fault.append(index)
        elif given or answer or loose_key(header) == "fault":
            raise OlddogError(f"{where}: two columns are called {shown(header)}")
        elif header:
            grid.doubts.append(f"{where}: no field is called {shown(header)}, so it is not checked")
    if not (outputs or fault):
        names = ", ".join(field.name for field in schema.outputs)
        raise OlddogError(f"{where}: the cases need a column for an output ({names}) or for fault")
    return [inputs, outputs], fault
