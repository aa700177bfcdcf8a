"""The owner's own expected answers: a table with a query and its answer in each row."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from olddog_implants.errors import Fault, OlddogError, QueryError
from olddog_implants.implant import Implant, covered_word
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import escape
from olddog_implants.schema.results import parse_list
from olddog_implants.schema.terms import (
    as_written,
    find_field,
    pack_terms,
    parse_value,
    spell_terms,
)
from olddog_implants.sources.tables.formats import read_grid
from olddog_implants.sources.tables.read.cell_text import CellError, clean, loose_key
from olddog_implants.sources.tables.read.options import TableOptions
from olddog_implants.sources.tables.read.table import Column, Table
from olddog_implants.support.messages import shown

from .findings import Finding, Row

# The options of a source that also say how its cases write numbers and dates.
_SHARED_OPTIONS = ("decimal", "dates")
_FAULTS = tuple(map(str, Fault))

_Columns = list[tuple[Field, Column]]


@dataclass(frozen=True)
class Cases:
    """`warnings` are about how the file was read."""

    count: int
    findings: list[Finding]
    warnings: list[str]


def run_cases(implant: Implant, path: Path, options: Mapping[str, Any]) -> Cases:
    table, inputs, outputs, faults = _read(implant, path, options)
    findings = []
    for row in range(len(table.lines)):
        terms = [(f.name, _written(f, c, c.cells[row])) for f, c in inputs if c.cells[row]]
        expected = [(f, c, c.cells[row]) for f, c in outputs if c.cells[row]]
        fault = _expected_fault(faults, row, expected)
        if not (expected or fault):
            raise OlddogError(f"{table.place(row)}: this case expects no answer and no fault")
        try:
            address = pack_terms(implant.schema.inputs, terms, implant.declarations)
            word = covered_word(implant, address)
        except QueryError as error:
            passes, actual = error.fault == fault, str(error)
        else:
            passes = not fault and all(_agrees(*each, word) for each in expected)
            actual = spell_terms(implant.schema.outputs, word)
        if not passes:
            query = "; ".join(f"{escape(name)}: {text}" for name, text in terms)
            wanted = fault or "; ".join(f"{field.name}: {text}" for field, _, text in expected)
            case = Row(table.place(row), f"{query} → {wanted}")
            findings.append(Finding("case", query, (case,), expected=wanted, actual=actual))
    return Cases(len(table.lines), findings, table.doubts + table.warnings)


def _read(
    implant: Implant, path: Path, given: Mapping[str, Any]
) -> tuple[Table, _Columns, _Columns, Column | None]:
    schema, defaults = implant.schema, implant.declarations.defaults
    options = TableOptions.checked({name: given.get(name) for name in _SHARED_OPTIONS})
    needed = [f.name for f in schema.inputs if not (f.is_flags or f.name in defaults)]
    fields = {field.name: field for field in schema.outputs + schema.inputs}
    grid = read_grid(path, needed, options, fields=fields)
    where = f"{grid.name}:{grid.header.line or 1}"
    inputs: dict[Field, int] = {}
    outputs: dict[Field, int] = {}
    fault, unused = None, []
    for index, header in enumerate(map(clean, grid.header.cells)):
        # An output may have an input's name, and then its column is the second.
        given_field, answer = find_field(schema.inputs, header), find_field(schema.outputs, header)
        if given_field and given_field not in inputs:
            inputs[given_field] = index
        elif answer and answer not in outputs:
            outputs[answer] = index
        elif given_field or answer:
            raise OlddogError(f"{where}: two columns are called {shown(header)}")
        elif loose_key(header) == "fault":
            fault = index
        elif header:
            unused.append(shown(header))
    if not outputs and fault is None:
        names = ", ".join(field.name for field in schema.outputs)
        raise OlddogError(f"{where}: the cases need a column for an output ({names}) or for fault")
    table = Table(
        grid, [*inputs.values(), *outputs.values(), *([] if fault is None else [fault])], options
    )
    if unused:
        table.warnings.append(
            f"{where}: no field is called {', '.join(unused)}, so it is not checked"
        )
    given_columns, answers = (
        [(field, table.column([index])) for field, index in side.items()]
        for side in (inputs, outputs)
    )
    return table, given_columns, answers, None if fault is None else table.column([fault])


def _expected_fault(
    faults: Column | None, row: int, expected: list[tuple[Field, Column, str]]
) -> str | None:
    """It stands in the column `fault`, or in place of an answer."""
    if faults and (text := faults.cells[row]):
        if text not in _FAULTS:
            raise faults.error(text, "is not a fault, such as !unknown, !name or !range")
        return text
    return next(
        (text for field, _, text in expected if text in _FAULTS and not _is_name(field, text)), None
    )


def _is_name(field: Field, text: str) -> bool:
    return bool(field.vocabulary and field.vocabulary.spellings.find(text) is not None)


def _written(field: Field, column: Column, text: str) -> str:
    """A cell as a query writes it."""
    if field.is_flags:
        return text
    try:
        value = column.numerals.value(text) if field.kind in ("numbers", "dates") else None
    except CellError as cause:
        raise column.error(text, cause) from None
    if isinstance(value, Decimal) and value == int(value):
        value = int(value)
    # An address stays as it is, since its field may tell it from a number.
    is_address = text.count(".") == 3 and isinstance(value, int)
    return as_written(text if value is None or is_address else value)


def _agrees(field: Field, column: Column, text: str, word: int) -> bool:
    code = field.extract(word)
    with suppress(QueryError):
        return parse_value(field, _written(field, column, text)) == code
    if not field.vocabulary or field.is_flags:
        return False
    # A spreadsheet saves the price 4.90 as 4.9, and an empty output is answered as 0.
    [name] = field.vocabulary.names(code) or [str(code)]
    wanted, actual = (
        ([text], [name]) if field.each is None else (parse_list(text), parse_list(name))
    )
    return len(wanted) == len(actual) and all(
        _same(column, *pair) for pair in zip(wanted, actual, strict=True)
    )


def _same(column: Column, wanted: str, actual: str) -> bool:
    if loose_key(wanted) == loose_key(actual):
        return True
    with suppress(CellError, InvalidOperation):
        return "." in actual and column.numerals.value(wanted) == Decimal(actual)
    return False
