"""Exact conversions between units and between periods, with each reading of a vague one."""

from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

from olddog_implants.support.unit_names import CENTS, Unit

# A period that is not converted, such as "biweekly" or "every 5 weeks".
IRREGULAR = "irregular"

_MONTHS_IN = {"month": 1, "year": 12, "decade": 120}
_MONTH_LENGTHS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31] * 4
_MONTH_LENGTHS[1] = 29
# A rate by the day or the hour may run round the clock, or in working time only.
_IN_A_WEEK = {"fortnight": (Fraction(1, 2),) * 2, "week": (1, 1), "day": (7, 5), "hour": (168, 40)}
_IN_A_YEAR = {"year": (1, 1), "quarter": (4, 4), "month": (12, 12), "fortnight": (26, 26)}
_IN_A_YEAR |= {"week": (52, 52), "day": (365, 260), "hour": (8760, 2080)}


def convert(value: Fraction, source: Unit, target: Unit) -> list[Fraction]:
    if source.kind != target.kind:
        return []
    if source == target:
        return [value]
    if source.is_money:
        if CENTS in (source, target):
            return [value / 100 if source == CENTS else value * 100]
        return [value] if target.meanings[0] in source.meanings else []
    if not source.meanings or not target.meanings:  # "degrees", on the other's scale
        return [value]
    if source.kind == "time":
        return _convert_time(value, source.meanings[0], target.meanings[0])
    # Whoever means binary gigabytes means binary megabytes too.
    alike = len(source.meanings) == len(target.meanings)
    pairs = (zip if alike else product)(source.meanings, target.meanings)
    return [_by_pint(value, old, new) for old, new in pairs]


def convert_rate(value: Fraction, source: str | None, target: str | None) -> list[Fraction]:
    """So much a `source`, as so much a `target`."""
    if source is None or target is None:
        return [value]
    if source == IRREGULAR:
        return []
    counts: dict[str, Any] = _IN_A_WEEK if {source, target} <= _IN_A_WEEK.keys() else _IN_A_YEAR
    return [value * old / new for old, new in zip(counts[source], counts[target], strict=True)]


def _convert_time(value: Fraction, source: str, target: str) -> list[Fraction]:
    if source in _MONTHS_IN and target in _MONTHS_IN:
        return [value * _MONTHS_IN[source] / _MONTHS_IN[target]]
    if source in _MONTHS_IN:
        months = value * _MONTHS_IN[source]
        if target == "week" and months % 12 == 0:
            return [months / 12 * 52]
        return [_by_pint(months * days, "day", target) for days in _days_a_month(months)]
    if target in _MONTHS_IN:
        if source == "week" and value % 52 == 0:
            return [value / 52 * 12 / _MONTHS_IN[target]]
        days = _by_pint(value, source, "day")
        return [days / length / _MONTHS_IN[target] for length in _days_a_month(days * 12 / 365)]
    return [_by_pint(value, source, target)]


def _days_a_month(months: Fraction) -> tuple[Fraction, Fraction]:
    """The least and the most, on average over that many months in a row."""
    count = max(1, round(abs(months)))
    cycles, rest = divmod(count, 48)
    runs = [sum((_MONTH_LENGTHS * 2)[first : first + rest]) for first in range(48)]
    whole = cycles * sum(_MONTH_LENGTHS)
    return Fraction(whole + min(runs), count), Fraction(whole + max(runs), count)


def _by_pint(value: Fraction, source: str, target: str) -> Fraction:
    factor, offset = _line(source, target)
    return value * factor + offset


@cache
def _line(source: str, target: str) -> tuple[Fraction, Fraction]:
    zero, one = (_registry().Quantity(Fraction(n), source).to(target).magnitude for n in (0, 1))
    return Fraction(one - zero), Fraction(zero)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)
