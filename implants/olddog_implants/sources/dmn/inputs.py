"""A field for each input, and the codes that each rule takes in it."""

import datetime
from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import NamedTuple

from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import name_key
from olddog_implants.schema.scale import LAST_DAY, MAX_PLACES, Scale

from ..tables.rules.cells import Condition
from .decision_table import Cell, Column
from .feel import NULL, Literal, Test, Tests, places, read_tests
from .values import common, distinct_names, is_blank, passing, steps_of

_WHOLE = ("integer", "long", "int")
_KINDS = dict.fromkeys(("number", "double", "decimal", *_WHOLE), "number") | {
    "string": "string",
    "boolean": "boolean",
    "date": "date",
    "time": "time",
    "dateTime": "date",
    "date and time": "date",
}
_OTHER = Literal("other", None)
_SOME_DAY = datetime.date(2000, 1, 1).toordinal()


class Layout(NamedTuple):
    field: Field
    code: Callable[[Literal], int | None]


class Input:
    """All the columns that test one expression."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.name = columns[0].name
        self._columns = columns
        self._allowed = [cell for column in columns for cell in column.allowed]
        cells = [*self._allowed, *(cell for column in columns for cell in column.cells)]
        # The first cell with each text stands for them all.
        firsts: dict[str, Cell] = {}
        for cell in cells:
            firsts.setdefault(cell.text, cell)
        self._tests: dict[str, Tests] = {text: c.read(read_tests) for text, c in firsts.items()}
        self._mentions = [
            (literal, cell)
            for text, cell in firsts.items()
            for literal in self._tests[text].literals
        ]
        self._type = next((column.base_type for column in columns if column.base_type), "")
        self._values = [literal for literal, _ in self._mentions if literal != NULL]
        # The tests count for more than the type, which editors preset to string.
        self._kind = self._values[0].kind if self._values else _KINDS.get(self._type, "string")
        for literal, cell in self._mentions:
            if literal.kind not in (self._kind, "null"):
                raise cell.error(f"tests for a {literal.kind}, and others for a {self._kind}")

    def layout(self, spare_places: int) -> Layout:
        """A number gets `spare_places` more than its tests have, for the values between them."""
        if self._kind in ("string", "boolean"):
            return self._names()
        if self._kind == "time":
            scale = Scale(time=1)
            return self._scaled(scale, scale.bits)
        is_date = self._kind == "date"
        count = 0 if is_date else max([0, *(places(value.value) for value in self._values)])
        if not is_date and (count or self._type not in _WHOLE):
            count = min(count + spare_places, MAX_PLACES)
        steps = [steps_of(value, count) for value in self._values] or [_SOME_DAY * is_date]
        # Each open end needs a code of its own, past every value that a test names.
        first, last = min(steps) - 1, max(steps) + 1
        bits = (last - first).bit_length()
        if is_date:
            first = max(min(first, LAST_DAY + 1 - (1 << bits)), 1)
        return self._scaled(Scale(count, first, is_date, open_below=True, open_above=True), bits)

    def _scaled(self, scale: Scale, bits: int) -> Layout:
        def code(literal: Literal) -> int | None:
            return None if literal == NULL else steps_of(literal, scale.places) - scale.minimum

        return Layout(Field(self.name, bits, scale=scale), code)

    def _names(self) -> Layout:
        # No query can give a blank string.
        names = distinct_names(pair for pair in self._mentions if not is_blank(pair[0]))
        if self._kind == "boolean":
            names |= {Literal("boolean", value): value for value in ("false", "true")}
        names = dict(sorted(names.items(), key=lambda entry: name_key(entry[1])))
        if self._kind == "string":
            other, taken = "other", set(map(name_key, names.values()))
            while name_key(other) in taken:
                other = f"({other})"
            names = {_OTHER: other} | names
        layout = self._with_names(names)
        allowed = self.allowed(layout)
        kept = {each: name for each, name in names.items() if _is_in(layout.code(each), allowed)}
        if not kept:
            raise self._allowed[0].error("allow no value that a query could give")
        # A name that is not allowed must stay if it would otherwise pass as unlisted.
        return layout if _OTHER in kept else self._with_names(kept)

    def _with_names(self, names: dict[Literal, str]) -> Layout:
        codes = {literal: code for code, literal in enumerate(names)}
        vocabulary = Vocabulary(self.name, {names[each]: code for each, code in codes.items()})
        bits = max((len(names) - 1).bit_length(), 1)
        return Layout(Field(self.name, bits, vocabulary, unlisted=codes.get(_OTHER)), codes.get)

    def allowed(self, layout: Layout) -> Condition:
        last = layout.field.last_code
        lists = (passing(self._tests[cell.text], layout.code, last) for cell in self._allowed)
        return reduce(common, lists, ((0, last),))

    def conditions(self, layout: Layout) -> list[Condition]:
        """For each rule. Values that are not allowed match none."""
        last, allowed = layout.field.last_code, self.allowed(layout)

        @cache
        def condition(*texts: str) -> Condition:
            codes = allowed
            for text in texts:
                codes = common(passing(self._tests[text], layout.code, last), codes)
            return codes

        rows = zip(*(column.cells for column in self._columns), strict=True)
        return [condition(*(cell.text for cell in cells)) for cells in rows]

    def warnings(self, layout: Layout) -> list[str]:
        allowed = self.allowed(layout)
        for cell in dict.fromkeys(cell for _, cell in self._mentions):
            tests = self._tests[cell.text]
            if tests.negated or cell in self._allowed:
                continue
            sought = (t.low for t in tests.items if t.low and t == Test(t.low, t.low))
            if not all(_is_in(layout.code(literal), allowed) for literal in sought):
                return [cell.about("tests for a value that is not allowed, or that no query gives")]
        return []


def _is_in(code: int | None, condition: Condition) -> bool:
    return code is not None and bool(common(((code, code),), condition))
