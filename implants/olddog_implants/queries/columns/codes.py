"""A column's values to its field's codes. Every fault is decided by the code that `ask` uses."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...diagram.words import Words, kind_for
from ...errors import Fault, QueryError
from ...schema.declarations import Declarations
from ...schema.fields import Field
from ...schema.given_values import given_text
from ...schema.scale import Scale
from ...schema.terms import parse_value
from .column import Column, of_array

FAULTS = (None, *Fault)
# A decimal of up to 15 digits is the shortest that gives its float, so Python writes it back.
_MOST_STEPS = 10**15


class Codes(NamedTuple):
    """`faults` holds places in `FAULTS`. A row with a fault has the code 0."""

    codes: Words
    faults: NDArray[np.uint8]

    def take(self, places: NDArray[np.intp] | None) -> "Codes":
        if places is None:
            return self
        clean = np.zeros(len(places), np.uint8)
        faults = self.faults.take(places) if self.faults.any() else clean
        return Codes(self.codes.take(places), faults)


class Encoder:
    def __init__(self, field: Field, declared: Declarations) -> None:
        self._field, self._declared = field, declared
        self._scale = field.scale or Scale()

    def column(self, column: Column) -> Codes:
        values, places = column
        coded = self._array(values) if isinstance(values, np.ndarray) else self._each(values)
        if places is not None and (places < 0).any():
            null = self._each([None])
            coded = Codes(np.append(coded.codes, null.codes), np.append(coded.faults, null.faults))
        return coded.take(places)

    def _array(self, values: NDArray[Any]) -> Codes:
        is_number = self._field.kind == "numbers" and abs(self._scale.minimum) < _MOST_STEPS
        if is_number and (values.dtype.kind in "iu" or values.dtype == np.float64):
            return self._numbers(values)
        return self._distinct(values)

    def _distinct(self, values: NDArray[Any]) -> Codes:
        distinct, places = of_array(values)
        return self._each(distinct).take(places)

    def _each(self, values: Iterable[object]) -> Codes:
        codes, faults = [], []
        for value in values:
            code, fault = 0, None
            try:
                text = given_text(self._field, value, self._declared)
                code = parse_value(self._field, text, self._declared)
            except QueryError as error:
                fault = error.fault
            codes.append(code)
            faults.append(FAULTS.index(fault))
        return Codes(np.array(codes, kind_for(self._field.bits)), np.array(faults, np.uint8))

    def _numbers(self, values: NDArray[Any]) -> Codes:
        """By arithmetic, since every row may hold another number."""
        unit = float(10**self._scale.places)
        with np.errstate(invalid="ignore", over="ignore"):
            steps = np.rint(values * unit)
            ordinary = np.abs(steps) < _MOST_STEPS
            exact = ordinary & (steps / unit == values)
            codes = steps.astype(np.int64) - self._scale.minimum
        below, above = exact & (codes < 0), exact & (codes > min(self._field.top, 1 << 62))
        codes = codes.astype(kind_for(self._field.bits), copy=False)
        faults = np.zeros(len(values), np.uint8)
        # All the rows of one of these kinds fare alike, so the first stands for the others.
        for rows in below, above, ordinary & ~exact:
            if rows.any():
                (codes[rows],), (faults[rows],) = self._each([values[rows.argmax()]])
        if not ordinary.all():
            codes[~ordinary], faults[~ordinary] = self._distinct(values[~ordinary])
        return Codes(codes, faults)
