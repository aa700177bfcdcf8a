"""A table with its schema, as the compiler's `Source`."""

from collections.abc import Sequence
from typing import Any

from olddog_implants.schema.fields import Field, Schema

from .hits.from_cells import policy_rules
from .hits.source import RuleSource
from .read.prefixes import is_prefix
from .read.table import Column, Table

_WARNINGS_SHOWN = 20


class TableSource(RuleSource):
    """`declared` says that a manifest gave the schema, so that it must stand as it is."""

    def __init__(
        self,
        name: str,
        description: str,
        schema: Schema,
        inputs: Sequence[Column],
        outputs: Sequence[Column],
        provenance: dict[str, Any],
        *,
        declared: bool = False,
    ) -> None:
        self.table: Table = inputs[0].table
        self.name = name or self.table.name
        self.description = description
        self.provenance = provenance
        self.inputs = inputs
        self.outputs = outputs
        policy = self.table.options.hit or "first"
        row_schema, rules = policy_rules(policy, schema, inputs, outputs, declared=declared)
        super().__init__(row_schema, rules, policy, totals=schema.outputs if declared else ())

    @property
    def manifest_schema(self) -> Schema:
        """A manifest declares the outputs of one result, where there are several."""
        return self.row_schema if self.schema.has_several_results else self.schema

    @property
    def file_name(self) -> str:
        return self.table.name

    def place(self, row: int) -> str:
        return self.table.place(row)

    def cells(self, row: int) -> str:
        inputs = _cells(self.schema.inputs, self.inputs, row, empty="*")
        return f"{inputs} → {_cells(self.schema.outputs, self.outputs, row, empty='(empty)')}"

    def warnings(self) -> list[str]:
        remarks = self.table.warnings[:_WARNINGS_SHOWN]
        if unshown := len(self.table.warnings) - len(remarks):
            remarks.append(f"{self.table.name}: {unshown:,} more warnings are not shown")
        return [*self.table.doubts, *super().warnings(), *remarks]

    def _advice_on_dead_row(self, row: int) -> str:
        nested = any(is_prefix(column.cells[row]) for column in self.inputs)
        advice = nested and not self.table.options.longest_prefix
        return "; with --longest-prefix the narrowest row wins" if advice else ""


def _cells(fields: Sequence[Field], columns: Sequence[Column], row: int, *, empty: str) -> str:
    pairs = zip(fields, columns, strict=True)
    return "; ".join(f"{field.name}: {column.cells[row] or empty}" for field, column in pairs)
