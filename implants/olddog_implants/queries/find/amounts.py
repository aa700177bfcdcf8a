"""Names that are numbers, money, dates or times, such as the prices `4.10` and `$5.00`."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import product
from typing import Any

from ...schema.fields import Field
from ...sources.tables.read.cell_text import CellError
from ...sources.tables.read.numerals import Span, Value, kind_of
from ...sources.tables.read.options import DATE_ORDERS, DECIMAL_MARKS, TableOptions
from ...sources.tables.read.quantities import Numerals
from .spans import holds, is_single, numerals_of, read_spans
from .terms import wrong

# For each name, whether it fits. None is for one that cannot be compared.
Verdicts = dict[str, bool | None]


class Amounts:
    """The names are read together, as a table's column is, and all in one unit."""

    def __init__(
        self, field: Field, names: list[str], unit: str | None, provenance: Mapping[str, Any]
    ) -> None:
        self._field, self._names, self._declared_unit = field, names, unit
        given = provenance.get("options")
        given = given if isinstance(given, dict) else {}
        self._options = TableOptions(
            decimal=given.get("decimal") if given.get("decimal") in DECIMAL_MARKS else None,
            dates=given.get("dates") if given.get("dates") in DATE_ORDERS else None,
        )
        self._values: dict[str | None, dict[str, Value | None]] = {}
        # Those, such as `1.250`, whose point could also have set off thousands.
        self.taken_as_decimals: list[str] = []

    def verdicts(self, item: str) -> Verdicts | None:
        """None if the item holds no values, or no name is a value of their kind."""
        own = numerals_of(self._field, [item], None).units_in(item)
        if not own and not read_spans(self._field, item, None):
            return None
        written = list(self._column.written_units)
        unit = self._column.named_unit or (written[0] if len(written) == 1 else None)
        if written and not (unit or own):
            listed = " and ".join(each.symbol for each in written)
            raise wrong(self._field, item, f"needs a unit, since the names are in {listed}")
        symbol = unit.symbol if unit else own[0].symbol if written else None
        values = self._in_unit(symbol)
        if all(value is None for value in values.values()):
            return None
        spans = read_spans(self._field, item, symbol) or []
        kinds = {kind_of(end) for span in spans for end in span.ends}
        if not any(value is not None and kind_of(value) in kinds for value in values.values()):
            return None
        return {name: self._verdict(name, values, spans) for name in self._names}

    def rising(self) -> list[str]:
        """The names that are values, by their kind, their unit and their size."""
        column, keys = numerals_of(self._field, self._names, None, ";", self._options), {}
        plain = numerals_of(self._field, self._names, None, ",", self._options)
        for name, numerals in product(self._names, (column, plain)):
            with suppress(CellError):
                if name not in keys and (spans := numerals.written_spans(name)) and spans[0].ends:
                    units, value = numerals.units_in(name), spans[0].ends[0]
                    # A bare number goes with money, as it does in a comparison.
                    unit = units[0].symbol if units and not units[0].is_money else ""
                    keys[name] = kind_of(value), unit, value
        return sorted(keys, key=keys.__getitem__)

    @cached_property
    def _column(self) -> Numerals:
        return numerals_of(self._field, self._names, self._declared_unit, ";", self._options)

    def _in_unit(self, unit: str | None) -> dict[str, Value | None]:
        """None for a word or a range. A number whose size is in doubt is left out."""
        if unit not in self._values:
            # An implant does not say how its table was separated. Semicolons allow the least.
            careful, plain = (
                numerals_of(self._field, self._names, unit, mark, self._options) for mark in ";,"
            )
            values = self._values[unit] = {}
            for name in self._names:
                try:
                    values[name] = careful.amount(name)
                except CellError:
                    with suppress(CellError):
                        values[name] = plain.amount(name)
                        self.taken_as_decimals.append(name)
                if values.get(name) and self._lacks_a_unit(name):
                    del values[name]
        return self._values[unit]

    def _lacks_a_unit(self, name: str) -> bool:
        """Beside `60%` or `5 days`, a bare `0.5` could be anything. Beside `$5` it is money."""
        written = list(self._column.written_units)
        if not written or self._column.units_in(name):
            return False
        return len(written) > 1 or not written[0].is_money

    @staticmethod
    def _verdict(name: str, values: dict[str, Value | None], spans: list[Span]) -> bool | None:
        """A word is surely not equal to 5, but nobody can say whether it is less."""
        if name not in values:
            return None
        value = values[name]
        kind = None if value is None else kind_of(value)
        alike = [span for span in spans if all(kind_of(end) == kind for end in span.ends)]
        if value is not None and any(holds(span, value) for span in alike):
            return True
        return False if all(span in alike or is_single(span) for span in spans) else None
