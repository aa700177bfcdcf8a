"""A table's rows as rules over a schema, in the order in which they are tried."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field, Schema

from ..read.cell_text import CellError
from ..read.prefixes import is_prefix
from ..read.table import Column, Table
from .cells import CellReader, Condition
from .wide_cells import check_digits

_Reading = TypeVar("_Reading")


class Rule(NamedTuple):
    row: int
    conditions: tuple[Condition, ...]
    word: int
    # Where thresholds or prefixes decide between rows, the lowest rank that matches wins.
    rank: int = 0

    def matches(self, fields: Sequence[Field], address: int) -> bool:
        for field, condition in zip(fields, self.conditions, strict=True):
            code = field.extract(address)
            if field.is_flags:
                if not any(code & mask == held for mask, held in condition):
                    return False
            elif not any(low <= code <= high for low, high in condition):
                return False
        return True


def read_rules(
    table: Table, schema: Schema, inputs: Sequence[Column], outputs: Sequence[Column]
) -> list[Rule]:
    """With no `outputs`, every word is 0."""
    answers = list(zip(schema.outputs, outputs, strict=True)) if outputs else []
    for field, column in [*zip(schema.inputs, inputs, strict=True), *answers]:
        check_digits(field, column)
    conditions = [
        _read(column, CellReader(field, column).condition)
        for field, column in zip(schema.inputs, inputs, strict=True)
    ]
    for field, column in zip(schema.inputs, inputs, strict=True):
        if not field.vocabulary and column.mixture:
            raise column.error(*column.mixture)
    words = [0] * len(table.lines)
    for field, column in answers:
        for row, code in enumerate(_read(column, CellReader(field, column).code)):
            words[row] |= code << field.shift
    rules = list(map(Rule, range(len(words)), zip(*conditions, strict=True), words))
    if table.options.longest_prefix:
        return _narrowest_first(rules, _prefix_field(table, schema, inputs))
    return rules


def _read(column: Column, read: Callable[[str], _Reading]) -> list[_Reading]:
    readings = {}
    for text in dict.fromkeys(column.cells):
        try:
            readings[text] = read(text)
        except CellError as cause:
            raise column.error(text, cause) from None
    return [readings[text] for text in column.cells]


def _prefix_field(table: Table, schema: Schema, inputs: Sequence[Column]) -> int:
    numbers = [index for index, field in enumerate(schema.inputs) if not field.vocabulary]
    with_prefixes = [index for index in numbers if any(map(is_prefix, inputs[index].texts))]
    candidates = with_prefixes or numbers
    if len(candidates) != 1:
        raise OlddogError(
            f"{table.name}: longest-prefix order needs exactly one input column of prefixes or "
            f"ranges, and there are {len(candidates)}"
        )
    return candidates[0]


def _narrowest_first(rules: list[Rule], index: int) -> list[Rule]:
    """Each alternative competes by its own size. Equal sizes keep the table's order."""
    single = [
        Rule(row, (*conditions[:index], ((low, high),), *conditions[index + 1 :]), word, high - low)
        for row, conditions, word, _ in rules
        for low, high in conditions[index]
    ]
    return sorted(single, key=lambda rule: rule.rank)
