"""One number with its sign and its unit, which may come in parts, as in "5 lb 12 oz"."""

import re
from fractions import Fraction
from typing import NamedTuple

from olddog_implants.support.unit_names import (
    WORDLIKE_CURRENCIES,
    Unit,
    units_at,
    units_named,
)

from .misspelt_units import units_misspelt
from .numbers import NUMBER_OPENINGS, Number, is_plural_at, number_at, part_after

# Marks the reading of "1.2m" as a sum or a count, which no field with another unit can take.
MILLIONS = Unit("million", "count", ())

# A unit's part, how many make one, and how the part is written if its name may be left out.
_PARTS = {
    "ft": ("in", 12, r"\d\d?(?:\.\d|\D.*)?|[a-z]+"),
    "st": ("lb", 14, r"\d\d?|[a-z]+"),
    "lb": ("oz", 16, r"\d\d?|[a-z]+"),
    "kg": ("g", 1000, r"\d{3}"),
    "m": ("cm", 100, r"\d\d|[a-z-]{5,}"),
    "h": ("min", 60, r"\d\d|[a-z-]{5,}"),
    "money": ("cents", 100, r"\d\d|[a-z]+ty.*"),
    "t": ("kg", 1000, ""),
    "km": ("m", 1000, ""),
    "cm": ("mm", 10, ""),
    "yd": ("ft", 3, ""),
    "l": ("ml", 1000, ""),
    "years": ("months", 12, ""),
    "months": ("days", 30, ""),
    "weeks": ("days", 7, ""),
    "days": ("h", 24, ""),
    "min": ("s", 60, ""),
}
_SIGN = re.compile(r"(?<![^\s(=:,])[-−–]|(?:minus|negative) ", re.I)
_PREFIX = re.compile(r"([a-z]{0,3}[$€£¥₹₩₪₫₱₽₺]|[a-z]{3}|rs|kr)(?:(?<=rs)\.)? ?(?=-?\.?\d)", re.I)
MEASURE_OPENINGS = (_SIGN, _PREFIX, *NUMBER_OPENINGS)
_GAP = re.compile(r"[ \u00a0\u202f]{0,2}-?(?:(?:more|full|whole|extra|calendar) )?", re.I)
_JOINT = re.compile(r",? and |, |[ -]|", re.I)
_SIZE = r" ?(?:long|wide|tall|high|deep|thick|across|away|[x×]|by)(?![a-z])"
_STANDS_ALONE = re.compile(rf"\s*(?:$|[.,;:!?)])|{_SIZE}", re.I)
_IS_SIZE = re.compile(_SIZE, re.I)
_GOES_ON = re.compile(r"['’&][a-z]|-(?!old|long|wide)[a-z]|(?<=w)/", re.I)
_LOWER_CASE_WORD = re.compile(r"[a-z]{4,14}\b")
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d$")
_TAIL = re.compile(r"[ -]old\b| of age\b|[.,]-(?!\d)|( below (?:zero|freezing))", re.I)
_CENTS = re.compile(r"(?: and)? (\d\d?) ?(?:cents?|pence|p)\b", re.I)
_MAGNITUDE = re.compile(r"(m{1,2}|b)\b| (m)\b", re.I)


class Reading(NamedTuple):
    value: Fraction
    unit: Unit | None


class Measure(NamedTuple):
    end: int
    readings: tuple[Reading, ...]
    number: Number


def measure_at(
    text: str, start: int, locale: str | None, *, is_shouted: bool, signed: bool
) -> Measure | None:
    sign = _SIGN.match(text, start) if signed else None
    currency, position = _currency_at(text, sign.end() if sign else start, is_shouted)
    is_negative = bool(sign)
    if currency and text[position] == "-":
        is_negative, position = True, position + 1
    if not (number := number_at(text, position, locale)):
        return None
    if number.is_ordinal:
        return Measure(number.end, tuple(Reading(v, None) for v in number.values), number)
    if currency:
        readings, end = _money(text, number, currency, is_shouted)
    else:
        readings, end = _quantity(text, position, number, locale, is_shouted)
    if not readings:
        return None
    if tail := _TAIL.match(text, end):
        is_negative, end = is_negative or bool(tail[1]), tail.end()
    return Measure(end, tuple(Reading(-v if is_negative else v, u) for v, u in readings), number)


def _is_word(spelling: str, is_shouted: bool) -> bool:
    return spelling.lower() in WORDLIKE_CURRENCIES and (is_shouted or not spelling.isupper())


def _currency_at(text: str, start: int, is_shouted: bool) -> tuple[Unit | None, int]:
    match = _PREFIX.match(text, start)
    if match and not _is_word(match[1], is_shouted) and match[1].lower() != "won":
        units = units_named(match[1])
        if not units and not match[1].isalpha() and len(match[1]) > 1:  # "S$", "HKD$"
            units = units_named(match[1][:-1]) if len(match[1]) == 4 else ()
            return next(iter(units), Unit(match[1], "money", (match[1],))), match.end()
        if units and units[0].is_money:
            return units[0], match.end()
    return None, start


def _money(
    text: str, number: Number, currency: Unit, is_shouted: bool
) -> tuple[list[Reading], int]:
    scale, end = 1, number.end
    if match := _MAGNITUDE.match(text, end):
        scale, end = 10**9 if match[0] in "bB" else 10**6, match.end()
    units, after = _units_after(text, end, is_shouted)
    if units and units[-1].is_money and set(units[-1].meanings) & set(currency.meanings):
        currency, end = min(units[-1], currency, key=lambda u: len(u.meanings)), after  # "$5 CAD"
    cents = Fraction(0)
    if match := _CENTS.match(text, end):
        cents, end = Fraction(int(match[1]), 100), match.end()
    return [Reading(value * scale + cents, currency) for value in number.values], end


def _quantity(
    text: str, start: int, number: Number, locale: str | None, is_shouted: bool
) -> tuple[list[Reading], int]:
    units, end = _units_after(text, number.end, is_shouted)
    spelling = text[number.end : end]
    if spelling in ("'", '"', "’", "”") and text[start - 1 : start] in ("'", '"', "‘", "“"):
        units, end = (), number.end
    if number.is_article and (len(spelling) < 3 or spelling.endswith(("s", "second", "GB"))):
        return [], end
    if not units:
        return [Reading(value, None) for value in number.values], end
    part, end = part_after(text, end)
    readings = [Reading(value + part, unit) for value in number.values for unit in units]
    if spelling.strip() in ("m", "M"):
        money, after = _units_after(text, end, is_shouted)
        if money and money[-1].is_money:
            return [Reading(value * 10**6, money[-1]) for value in number.values], after
        if spelling[0] != " " and not _IS_SIZE.match(text, end):
            readings += [Reading(value * 10**6, MILLIONS) for value in number.values]
    sums = [_with_parts(text, end, reading, locale, is_shouted) for reading in readings]
    end = max(after for _, after in sums)
    return [reading for reading, after in sums if after == end], end


def _units_after(text: str, start: int, is_shouted: bool) -> tuple[tuple[Unit, ...], int]:
    gap = _GAP.match(text, start)
    first = gap.end() if gap else start
    units, end = units_at(text, first)
    if not units and (word := _LOWER_CASE_WORD.match(text, first)):
        units, end = units_misspelt(word[0]), word.end()
    spelling, is_spaced = text[first:end], text[start:first].isspace()
    if (
        not units
        or _is_word(spelling, is_shouted)
        or (is_spaced and spelling[0] in "'\"’”")
        or (len(spelling) == 1 and spelling not in '%"' and _GOES_ON.match(text, end))
        or (
            is_spaced
            and spelling.lower() in ("in", "second")
            and not _STANDS_ALONE.match(text, end)
        )
        or (is_spaced and units[0].is_money and _is_next_numbers(text, start, end))
    ):
        return (), start
    return units, end


def _is_next_numbers(text: str, number_end: int, currency_end: int) -> bool:
    """Whether a currency between two numbers is the second's, as in "2 $5" or "2024 USD 500"."""
    following = text[currency_end : currency_end + 2]
    is_year = _YEAR.search(text[max(0, number_end - 5) : number_end])
    return following[:1].isdigit() or bool(is_year and re.fullmatch(r" \d", following))


def _with_parts(
    text: str, end: int, reading: Reading, locale: str | None, is_shouted: bool
) -> tuple[Reading, int]:
    value, unit = reading
    last, size = unit, Fraction(1)
    while last and (entry := _PARTS.get("money" if last.is_money else last.symbol)):
        symbol, count, unnamed = entry
        joint = _JOINT.match(text, end)
        number = number_at(text, joint.end(), locale) if joint else None
        if not joint or not number or number.is_ordinal or number.values[0] >= count:
            break
        units, after = _units_after(text, number.end, is_shouted)
        symbols = {"min" if (symbol, u.symbol) == ("min", "m") else u.symbol for u in units}
        is_unnamed = (
            not units
            and not number.is_article
            and joint[0] in ("", " ", "-")
            and re.fullmatch(unnamed, text[joint.end() : number.end], re.I)
            and not is_plural_at(text, after)
        )
        if symbol not in symbols and not is_unnamed:
            break
        size /= count
        value, end = value + number.values[0] * size, after
        last = None if symbol == "cents" else units_named(symbol)[0]
    return Reading(value, unit), end
