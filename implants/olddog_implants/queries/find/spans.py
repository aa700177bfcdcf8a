"""A condition's ranges, which are spelled as in a table's cells, and what lies in them."""

import datetime
import re
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from ...schema.fields import Field
from ...sources.tables.read.cell_text import CellError
from ...sources.tables.read.numerals import Span, Value, to_steps
from ...sources.tables.read.options import FieldOptions, TableOptions
from ...sources.tables.read.quantities import Numerals
from .terms import wrong

FORMS = "write conditions such as 1234.5, <10, 2..5, 1|3 or not(4)"


def read_spans(field: Field, item: str, unit: str | None) -> list[Span] | None:
    """In `unit`, or else in the one that the field's name ends in. None if it holds no values."""
    numerals = numerals_of(field, [item], unit)
    try:
        spans = numerals.spans(item)
    except CellError as error:
        # What follows names the options of a table, which a term does not have.
        raise wrong(field, item, f"{re.split('[:;] ', str(error))[0]}; {FORMS}") from None
    if spans and numerals.written_units and not numerals.named_unit:
        raise wrong(field, item, "has a unit, but none is declared; give the bare number")
    return spans


def numerals_of(
    field: Field,
    texts: list[str],
    unit: str | None,
    separator: str | None = None,
    options: TableOptions | None = None,
) -> Numerals:
    own = FieldOptions(field.name, "time" if field.kind == "times" else None, unit)
    return Numerals(texts, separator, options or TableOptions(), own)


def count_spans(field: Field, item: str) -> int:
    return len(_spans_if_any(field, item))


def holds_only_single_values(field: Field, item: str) -> bool:
    """Also if it holds none."""
    return all(map(is_single, _spans_if_any(field, item)))


def _spans_if_any(field: Field, item: str) -> list[Span]:
    with suppress(CellError):
        return numerals_of(field, [item], None).spans(item) or []
    return []


def is_single(span: Span) -> bool:
    return span.low is not None and span == Span(span.low, span.low)


def size_of(value: Value) -> Fraction:
    """Values of one kind compare as these do."""
    return Fraction(value) if isinstance(value, int | Decimal) else Fraction(to_steps(value, 0))


def unwrapped(span: Span) -> list[Span]:
    """A range of times that passes midnight is two."""
    low, high = span.low, span.high
    if isinstance(low, datetime.timedelta) and isinstance(high, datetime.timedelta) and low > high:
        return [span._replace(high=None), span._replace(low=None)]
    return [span]


def holds(span: Span, value: Value) -> bool:
    size = size_of(value)
    return any(
        (low is None or size_of(low) < size or (size_of(low) == size and not strict_low))
        and (high is None or size < size_of(high) or (size == size_of(high) and not strict_high))
        for low, high, strict_low, strict_high, _ in unwrapped(span)
    )
