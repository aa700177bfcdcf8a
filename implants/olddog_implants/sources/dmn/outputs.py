"""A field for each output, with each rule's code and priority in it."""

from decimal import Decimal
from functools import cache

from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import name_key
from olddog_implants.schema.scale import LAST_DAY, Scale

from ..tables.hits.totals import holding
from .decision_table import Cell, Column
from .feel import NULL, Literal, Test, places, read_literal, read_tests
from .values import distinct_names, steps_of

_ORDERED = ("number", "date", "time")


class Output:
    """`values` has one for each rule, and then the default's if the table has one."""

    def __init__(self, column: Column, policy: str, *, with_default: bool) -> None:
        self._column = column
        self._cells = [*column.cells, *([column.default] if column.default else [])]
        reader = cache(read_literal)
        self.values = [cell.read(reader) for cell in self._cells]
        self._lists = list(map(_Allowed, column.allowed))
        mentions = list(zip(self.values, self._cells, strict=True))
        self._check(mentions, policy)
        self.repeats = len(set(self.values[: len(column.cells)])) < len(column.cells)
        if policy == "count":
            self.values[: len(column.cells)] = [Literal("number", Decimal(1))] * len(column.cells)
        if with_default and not column.default:
            self.values.append(NULL)
            mentions.append((NULL, column.cells[0]))
        self.field, codes = self._layout(mentions)
        self.codes = [codes[value] for value in self.values]

    def _check(self, mentions: list[tuple[Literal, Cell]], policy: str) -> None:
        kinds = {"sum": ("number",), "min": _ORDERED, "max": _ORDERED}.get(policy)
        firsts: dict[Literal, Cell] = {}
        for value, cell in mentions:
            firsts.setdefault(value, cell)
        for value, cell in firsts.items():
            if kinds and (value.kind not in kinds or value.kind != self.values[0].kind):
                raise cell.error(f"has no {policy} with the others: it is a {value.kind}")
            if policy == "count" and value == NULL:
                raise cell.error("is null, which some engines count and others do not")
            for allowed in self._lists:
                if value != NULL and allowed.position(value) is None:
                    raise cell.error(f"is not among the allowed values on line {allowed.line}")
        if policy == "count" and self._column.default and self.values[-1].kind != "number":
            raise self._column.default.error("stands in for a count, and is not a number")

    def _layout(self, mentions: list[tuple[Literal, Cell]]) -> tuple[Field, dict[Literal, int]]:
        name, values = self._column.name, set(self.values)
        kind, *others = {value.kind for value in values}
        if others or kind not in _ORDERED:
            return _as_names(name, mentions)
        count = max(places(value.value) for value in values) if kind == "number" else 0
        steps = {value: steps_of(value, count) for value in values}
        if kind == "time":
            scale = Scale(time=1)
            return Field(name, scale.bits, scale=scale), steps
        unit = Scale(count, date=kind == "date")
        field = holding(name, min(steps.values()), max(steps.values()), unit)
        minimum = (field.scale or Scale()).minimum
        # No field of dates reaches from today to 9999-12-31.
        if kind == "date" and minimum + field.top > LAST_DAY:
            return _as_names(name, mentions)
        return field, {value: step - minimum for value, step in steps.items()}

    def priorities(self) -> list[int] | None:
        """For each value, its place among the allowed ones, if they are listed. Null is last."""
        if not self._lists or self._lists[0].tests.negated:
            return None
        found = map(self._lists[0].position, self.values)
        return [len(self._lists[0].tests.items) if at is None else at for at in found]


def _as_names(name: str, mentions: list[tuple[Literal, Cell]]) -> tuple[Field, dict[Literal, int]]:
    names = distinct_names(mentions)
    ordered = sorted(names, key=lambda literal: name_key(names[literal]))
    codes = {literal: code for code, literal in enumerate(ordered, 1)}
    vocabulary = Vocabulary(f"{name} (output)", {names[each]: codes[each] for each in ordered})
    return Field(name, len(codes).bit_length(), vocabulary), codes


class _Allowed:
    def __init__(self, cell: Cell) -> None:
        self.line = cell.element.line
        self.tests = cell.read(read_tests)
        self._listed: dict[Literal | None, int] = {}
        self._ranges = []
        for at, test in enumerate(self.tests.items):
            if test.low and test == Test(test.low, test.low):
                self._listed.setdefault(test.low, at)
            else:
                self._ranges.append((at, test))

    def position(self, value: Literal) -> int | None:
        """Which of the tests it passes first, if it is allowed."""
        found = [at for at, test in self._ranges if _passes(value, test)]
        found += [self._listed[value]] if value in self._listed else []
        return (None if found else 0) if self.tests.negated else min(found, default=None)


def _passes(value: Literal, test: Test) -> bool:
    low, high = test.low or value, test.high or value
    inside = low == value == high or (
        low.kind == value.kind == high.kind in _ORDERED and low.value <= value.value <= high.value
    )
    on_edge = (test.strict_low and test.low == value) or (test.strict_high and test.high == value)
    return (inside and not on_edge) != test.negated
