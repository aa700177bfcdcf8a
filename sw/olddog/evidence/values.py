"""An input's value as a query would write it, and the codes that it stands for."""

import datetime
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import NamedTuple

from olddog_implants.errors import QueryError
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import escape
from olddog_implants.schema.terms import parse_value, spell_input, spell_value

from .headers import holds_addresses, spell_address
from .recognisers.quantities.numbers import EXACT


class Value(NamedTuple):
    """No codes: the field does not have it. Several: it is a period, such as a month."""

    text: str
    codes: range


def written(field: Field, text: str) -> Value:
    try:
        # Whether words that the table lacks may reach its rows for any name is decided later.
        code = parse_value(field if field.unlisted is None else replace(field, unlisted=None), text)
    except QueryError:
        return Value(text, range(0))
    return Value(text, range(code, code + 1))


def of_code(field: Field, code: int) -> Value:
    spell = spell_address if holds_addresses(field) else spell_value
    return Value(spell(field, code), range(code, code + 1))


def of_input(field: Field, code: int) -> Value:
    """Where only the code is known, an open end is a bound: `>=51.1`."""
    value = of_code(field, code)
    return value._replace(text=spell_input(field, code)) if field.scale else value


def of_name(field: Field, name: str) -> Value:
    return written(field, escape(name, flag=field.is_flags))


def of_number(field: Field, number: Decimal) -> tuple[Value, ...]:
    """A number that is finer than the field has both its neighbours, the nearer first."""
    steps = EXACT.scaleb(number, places := field.scale.places if field.scale else 0)
    ends = {steps.to_integral_value(way) for way in (ROUND_FLOOR, ROUND_CEILING)}
    nearest_first = sorted(ends, key=lambda end: (abs(end - steps), end.copy_negate()))
    return tuple(written(field, plain(EXACT.scaleb(end, -places))) for end in nearest_first)


def of_days(field: Field, first: datetime.date, last: datetime.date) -> Value:
    scale = field.scale
    assert scale
    low, high = (day.toordinal() - scale.minimum for day in (first, last))
    if (high < 0 and not scale.open_below) or (low > field.top and not scale.open_above):
        return Value(first.isoformat(), range(0))
    start, end = (min(max(code, 0), field.top) for code in (low, high))
    text = first.isoformat() if low >= 0 or scale.open_below else spell_value(field, 0)
    return Value(text, range(start, end + 1))


def plain(number: Decimal) -> str:
    """With no exponent, and no zeros at the end of its decimals."""
    text = format(EXACT.plus(number), "f")
    return text.rstrip("0").rstrip(".") if "." in text else text
