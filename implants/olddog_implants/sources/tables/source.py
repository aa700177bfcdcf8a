"""A table with its schema, as the compiler's `Source`."""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Any

from olddog_implants.bdd.space import Function, Space
from olddog_implants.compiler.source import Source
from olddog_implants.schema.fields import Field, Schema

from .read.prefixes import is_prefix
from .read.table import Column, Table
from .rules.orders import suggested_orders
from .rules.ranges_to_bdd import ranges_to_bdd
from .rules.rules import Rule, read_rules
from .rules.rules_to_bdd import FieldBdds, rules_to_bdd

_DEAD_ROWS_EXPLAINED = 10
_DEAD_ROWS_LISTED = 50
_WARNINGS_SHOWN = 20


class TableSource(Source):
    """After a build, `gap` is an address that a query can spell and no row covers, if any is."""

    def __init__(
        self,
        name: str,
        description: str,
        schema: Schema,
        inputs: Sequence[Column],
        outputs: Sequence[Column],
        provenance: dict[str, Any],
    ) -> None:
        self.name = name
        self.description = description
        self.schema = schema
        self.provenance = provenance
        self.inputs = inputs
        self.outputs = outputs
        self.table: Table = inputs[0].table
        self.gap: int | None = None
        self._rules = read_rules(self.table, schema, inputs, outputs)
        self._dead_rows: list[int] = []

    def build(self, space: Space) -> Function:
        if len(self.inputs) == 1 and not self.schema.inputs[0].is_flags:
            function, live_rows = ranges_to_bdd(space, self.schema.output_bits, self._rules)
        else:
            function, live_rows = rules_to_bdd(space, self.schema, self._rules)
        self._dead_rows = [row for row in range(len(self.table.lines)) if row not in live_rows]
        self.gap = _find_gap(function, self.schema.inputs)
        return function

    def orders(self) -> list[tuple[int, ...]]:
        return suggested_orders(self.schema, self.inputs, self._rules)

    def explain(self, address: int) -> str | None:
        rule = self._first_match(address)
        if rule is None:
            return None
        inputs = _cells(self.schema.inputs, self.inputs, rule.row, empty="*")
        outputs = _cells(self.schema.outputs, self.outputs, rule.row, empty="(empty)")
        return f"{self.table.name}:{self.table.lines[rule.row]}: {inputs} → {outputs}"

    def _first_match(self, address: int) -> Rule | None:
        fields = self.schema.inputs
        return next((rule for rule in self._rules if rule.matches(fields, address)), None)

    def warnings(self) -> list[str]:
        remarks = self.table.warnings[:_WARNINGS_SHOWN]
        if unshown := len(self.table.warnings) - len(remarks):
            remarks.append(f"{self.table.name}: {unshown:,} more warnings are not shown")
        remarks += map(self._about_dead_row, self._dead_rows[:_DEAD_ROWS_EXPLAINED])
        if rest := [self.table.lines[row] for row in self._dead_rows[_DEAD_ROWS_EXPLAINED:]]:
            lines = ", ".join(map(str, rest[:_DEAD_ROWS_LISTED]))
            more = ", …" if len(rest) > _DEAD_ROWS_LISTED else ""
            remarks.append(
                f"{self.table.name}: {len(rest):,} more rows can never match: lines {lines}{more}"
            )
        return remarks

    def _about_dead_row(self, row: int) -> str:
        rule = next(rule for rule in self._rules if rule.row == row)
        address = sum(
            condition[0][field.is_flags] << field.shift
            for field, condition in zip(self.schema.inputs, rule.conditions, strict=True)
        )
        winner = self._first_match(address) or rule
        nested = any(is_prefix(column.cells[row]) for column in self.inputs)
        advice = nested and not self.table.options.longest_prefix
        return (
            f"{self.table.name}:{self.table.lines[row]}: this row can never match: all of it is "
            f"taken by rows that come first, such as line {self.table.lines[winner.row]}"
            + ("; with --longest-prefix the narrowest row wins" if advice else "")
        )


def _cells(fields: Sequence[Field], columns: Sequence[Column], row: int, *, empty: str) -> str:
    pairs = zip(fields, columns, strict=True)
    return "; ".join(f"{field.name}: {column.cells[row] or empty}" for field, column in pairs)


def _find_gap(function: Function, fields: Sequence[Field]) -> int | None:
    spellable = (FieldBdds(function.space, field).matching(_spellable(field)) for field in fields)
    cube = reduce(and_, spellable, ~function.covered).pick_cube()
    return None if cube is None else sum(1 << bit for bit, value in enumerate(cube) if value)


def _spellable(field: Field) -> tuple[tuple[int, int], ...]:
    if field.vocabulary is None:
        return ((0, field.top),)
    codes = field.vocabulary.codes.values()
    if field.is_flags:
        return ((field.top & ~sum(codes), 0),)
    runs: list[tuple[int, int]] = []
    for code in codes:
        runs.append((runs.pop()[0] if runs and runs[-1][1] == code - 1 else code, code))
    return tuple(runs)
