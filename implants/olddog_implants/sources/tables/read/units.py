"""Units in cells, as in `<5 kg` and `$50-$199`, and the one that a column is counted in."""

import re
from collections.abc import Sequence
from decimal import MAX_PREC, Context, Decimal
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from olddog_implants.schema.scale import MAX_PLACES
from olddog_implants.support.unit_names import WORDLIKE_CURRENCIES, Unit, units_named

from .cell_text import CellError

EXACT = Context(prec=MAX_PREC)

_FACTORS = {"k": 3, "K": 3, "thousand": 3, "m": 6, "M": 6, "mn": 6, "million": 6}
_FACTORS |= {"bn": 9, "billion": 9}
# Without a currency, these are kelvins and metres.
_MONEY_FACTORS = ("K", "m", "M")
_AMOUNT = re.compile(
    r"(?P<sign>[-+]?)(?P<before>[^0-9 .,+-]{1,4}\.?)?? ?"
    r"(?P<number>[-+]?\.?[0-9](?:[0-9.,' ]*[0-9])?)(?P<rest>[^0-9].*)?"
)
_FACTOR = re.compile(rf" ?({'|'.join(_FACTORS)})(?!\w)(.*)")
# What is counted, such as `items`, `business days` or `g/km`.
_NOUN = re.compile(r"(?!(?:and|or|to)\b)[^\W\d_]+(?:[ /][^\W\d_]+)?", re.IGNORECASE)
_IN_HEADER = re.compile(r"[(\[](?:in )?([^()\[\]]+)[)\]]|[ _](?!min$|in$)([^ _()\[\]]+)$")
# Their lengths in days vary.
_CALENDAR = ("year", "month", "decade")


class Amount(NamedTuple):
    """A number as written, which counts 10^`power` of its unit."""

    number: str
    power: int
    unit: Unit | None


def split_amount(text: str) -> Amount | None:
    """None if what stands around the number is no unit."""
    match = _AMOUNT.fullmatch(text)
    if not match:
        return None
    currency, rest, power = _currency(match["before"] or ""), match["rest"] or "", 0
    if match["before"] and not currency:
        return None
    if factor := _FACTOR.fullmatch(rest):
        is_money = currency or _currency(factor[2].strip())
        if is_money or factor[1] not in _MONEY_FACTORS:
            power, rest = _FACTORS[factor[1]], factor[2]
    unit = _unit_after(rest) if rest else currency
    if (rest and not unit) or (currency and unit and not is_same(currency, unit)):
        return None
    return Amount(match["sign"] + match["number"], power, unit)


def _currency(text: str) -> Unit | None:
    is_a_code = len(text) == 3 and text.isupper() and text.lower() not in WORDLIKE_CURRENCIES
    if not text or (
        text.isascii() and text.isalpha() and not is_a_code and text not in ("Rs", "kr")
    ):
        return None
    return next((unit for unit in units_named(text.rstrip(".")) if unit.is_money), None)


def _unit_after(rest: str) -> Unit | None:
    spelling = rest.strip().removesuffix(" old").rstrip(".")
    unit = unit_called(spelling)
    # `5G`, `3D`, `720p` and `1st` hold no grams, days, pence or stones.
    is_a_letter = len(spelling) == 1 and spelling.isascii() and spelling.isalpha()
    if unit.kind and rest != "st" and not (is_a_letter and spelling not in (unit.symbol, "L")):
        return unit
    return Unit(spelling, "", ()) if rest[0] == " " and _NOUN.fullmatch(spelling) else None


def unit_called(spelling: str) -> Unit:
    """One that is unknown, or as ambiguous as `pounds`, has no kind, and equals only itself."""
    units = units_named(spelling)
    return units[0] if len(units) == 1 else Unit(spelling, "", ())


def is_same(one: Unit, other: Unit) -> bool:
    if one.is_money and other.is_money:
        return one == other or not set(one.meanings).isdisjoint(other.meanings)
    if one.kind or other.kind:
        return one == other
    return one.symbol.lower().removesuffix("s") == other.symbol.lower().removesuffix("s")


def header_unit(header: str, written: Sequence[Unit]) -> Unit | None:
    """As in `weight_kg` and `Length (cm)`, if it measures what the cells' units do."""
    kinds = {unit.kind for unit in written} - {""}
    units = (unit_called(match[1] or match[2]) for match in _IN_HEADER.finditer(header))
    return next((unit for unit in units if unit.kind in kinds), None)


def smallest(units: Sequence[Unit]) -> Unit:
    """Of the first, and those that convert to it."""
    return min(units, key=lambda unit: _ratio(unit, units[0]) or 1)


def converted(number: int | Decimal, unit: Unit, target: Unit) -> int | Decimal:
    if is_same(unit, target):
        return number
    ratio = _ratio(unit, target)
    if ratio is None:
        raise CellError(f"is in {unit.symbol}, which has no exact size in {target.symbol}")
    exact = Fraction(number) * ratio
    steps = exact * 10**MAX_PLACES
    if steps.denominator != 1:
        raise CellError(f"is no exact number of {target.symbol}; pick another unit with --unit")
    return plain_number(Decimal(steps.numerator).scaleb(-MAX_PLACES, EXACT))


def plain_number(number: Decimal) -> int | Decimal:
    return int(number) if number == int(number) else number.normalize(EXACT)


@cache
def _ratio(unit: Unit, target: Unit) -> Fraction | None:
    """None for money, for temperatures, and for gallons and megabytes, which have two sizes."""
    if is_same(unit, target):
        return Fraction(1)
    if unit.kind != target.kind or unit.kind in ("money", "temperature"):
        return None
    match unit.meanings, target.meanings:
        case [one], [other] if (one in _CALENDAR) == (other in _CALENDAR):
            return Fraction(_registry().Quantity(Fraction(1), one).to(other).magnitude)
    return None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)
