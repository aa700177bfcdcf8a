"""The quantities in a message: numbers with their units and periods."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from olddog_implants.support.unit_names import CENTS, Unit, units_named

from ..addresses import find_addresses
from .conversions import IRREGULAR, convert, convert_rate
from .measures import MEASURE_OPENINGS, MILLIONS, Reading, measure_at
from .numbers import EXACT
from .units import unit_of

# A pattern that ignores case takes these for ASCII letters, but `str.lower` does not.
_PLAIN = str.maketrans("İıſ\u212a\t", "IisK ")
_HIDDEN = "\0"  # no pattern reads it, and none reaches across it
_START = re.compile(r"(?<![^\W_])[^\W_]|(?<=[xX])\d|[$€£¥₹₩₪₫₱₽₺+(−–-]|(?<![\w.])\.(?=\d)")
_HEXADECIMAL = re.compile(r"(?:0x|U\+(?=[0-9a-f]{4}))([0-9a-f]{1,32})\b", re.I)
_NOT_A_QUANTITY = re.compile(
    r"""\d\d?(?:[:.]\d\d){0,2}\ ?(?:[ap]m\b|[ap]\.m\.|o['’]?clock) | \d\d?(?::\d\d){1,2}(?!\d)
    | (?:\+\d{1,3}\ ?(?:\(\d{1,4}\))?|\(\d{3,5}\)|0\d{1,4})(?:[ -]?\d){7,12}(?![\d/])
    | \d{3}[ .-]\d{3}[ .-]\d{4}\b | \d{4}(?:\ \d{4}){3}\b
    | \d{1,9}(?:-\d{1,9}){2,}(?:T[\d:]+)? | \d{1,9}(?:/\d{1,9}){2,} | \d\d?\.\d\d?\.\d{2,4}\b
    | 0\d{2,}\b | (?-i:[345]G)\b | \d{1,3}\^\d+""",
    re.I | re.X,
)
_CODE = re.compile(
    r"(?:[A-Z]{1,5}-|[a-z]-|[^\W\d_]{0,12})\d[^\W_]*(?:(?:[-/]|\.(?=\d))[^\W_]+)*",
)
# Most words begin none of these, and one search passes over them all.
_OPENINGS = "|".join(
    f"(?{'i' * bool(each.flags & re.I)}{'x' * bool(each.flags & re.X)}:{each.pattern})"
    for each in (_HEXADECIMAL, _NOT_A_QUANTITY, _CODE, *MEASURE_OPENINGS)
)
_LIKELY_START = re.compile(f"(?={_START.pattern})(?={_OPENINGS}).")
_GLUED = re.compile(r"(?![xX](?:\d|\b)|(?:ish|pm|pcm|pa|pw)\b)[^\W_]|(?<=\d)[./]\d")
_GLUED_TIMES = re.compile(r" ?[xX](?=\d)")
_TIMES = re.compile(r" ?(?:[x×*]|by) ?", re.I)
_NAMED_BY = re.compile(
    r"(?:#|№|\b(?:no\.|nr\.?|number|ref\.?|reference|id|code|zip|postcode|ext\.?|version)"
    r"(?: is)?:?) ?$",
    re.I,
)
_RECORD = re.compile(
    r"(?<!to )(?<!\bi )(?<!we )\b(?:order|invoice|booking|reservation|account|ticket|case|policy"
    r"|tracking|claim|serial|customer|member|phone|tel|no):? $",
    re.I,
)
_BOUND_BEFORE = re.compile(
    r"(?:\b(?:over|under|above|below|beyond|within|exceed(?:s|ing)?|up ?to|at (?:least|most)"
    r"|(?:more|less|fewer|greater|[a-z]{2,7}er(?<!rather)(?<!other)) than|upwards of|in excess of"
    r"|(?:max|min)(?:imum)?\.?(?: of)?|almost|nearly|not (?:yet|quite)|short of|shy of)[ -]"
    r"(?:about |around |the age of |age )?|(?:(?<![-=])>|<|[≤≥])=? ?)$",
    re.I,
)
_BOUND_AFTER = re.compile(
    r"\+(?! ?\d)|[ -](?:something|odd)\b|(?: (?:or|and) (?:more|less|fewer|over|under|above|below"
    r"|up|older|younger|longer|higher|lower|heavier|lighter)\b(?! ?(?:than )?\d))"
    r"| (?:plus|max|maximum|minimum|tops|at (?:least|most)|and a bit)\b(?! ?\w)",
    re.I,
)
_HEADING = re.compile(r"(?<![a-z])([a-z]{2,12})(?:\)? ?[:=]|\)| is) ?$", re.I)
_DECADE = re.compile(r"\b(?:my|his|her|their|our|the|early|mid|late)[ -]$", re.I)
_SPREAD = re.compile(r"\b(?:spread|split|paid|pay|repaid|repay|payable|back)(?: it)? over $", re.I)
_PERIODS = {
    "year": "year|yr|y|annum|yearly|annual(?:ly)?|p\\.a\\.?|pa",
    "quarter": "quarter|quarterly",
    "month": "month|mo|mth|monthly|pcm|pm",
    "fortnight": "fortnight|fortnightly|(?:two|2|other) weeks?",
    "week": "week|wk|w|weekly|pw",
    "day": "day|night|daily|nightly",
    "hour": "hour|hr|h|hourly",
}
_ADVERB = r"(?:year|quarter|month|fortnight|week|dai|night|hour)ly|annual(?:ly)?"
_NOUN = r"year|yr|annum|quarter|month|mo|mth|fortnight|week|wk|day|night|hour|hr"
_PER = (
    rf"(?:an?|per|each|every) (?:calendar )?({_NOUN}|(?<=every )(?:two|2|other) weeks?)|({_ADVERB})"
)
_PERIOD_AFTER = re.compile(
    rf"(?: times)?(?: (?:{_PER})| ?(p\.a\.?|pa|pcm|pm|pw)| ?/ ?({_NOUN}|[yhw]))(?![\w-])", re.I
)
_PERIOD_IRREGULAR = re.compile(
    rf" (?:(?:bi|semi|half)-?(?:{_ADVERB})|(?:every|per) \w+ (?:{_NOUN})s?"
    rf"|(?:twice|\w+ times) (?:{_PER}))\b",
    re.I,
)
_PERIOD_LATER = re.compile(rf"((?: [a-z-]{{1,15}}){{1,3}}?) (?:{_PER})\b", re.I)
_PERIOD_EARLIER = re.compile(rf"\b(?:{_PER})\b([a-z' :=]{{1,30}})$", re.I)
_LINK = re.compile(r"(?: (?!for|on|with)[a-z]+){0,2}(?: is| was| of|:| ?=) ?(?:about |around )?| ")
_CLAUSE_WORD = re.compile(r"\b(?:for|and|or|but|in|within|over|to|on|with|what|is|after)\b", re.I)


@dataclass(frozen=True)
class Amount:
    """A number in a message. Use `in_unit` to read it for a field.

    `is_word`: it may be an ordinary word, such as "one". `is_bound`: it is a bound or a range.
    `is_label`: it is no quantity, and may have no values. `periods` also holds None where a period
    nearby may belong to something else.
    """

    start: int
    end: int
    values: tuple[Decimal, ...]
    has_unit: bool = False
    is_word: bool = False
    is_bound: bool = False
    is_label: bool = False
    is_ordinal: bool = False
    readings: tuple[Reading, ...] = ()
    periods: tuple[str | None, ...] = (None,)
    ends_in_k: bool = False


def find_amounts(text: str, locale: str | None = None) -> list[Amount]:
    return list(_amounts_in(text.translate(_PLAIN), locale))


@lru_cache(maxsize=8)  # each table and each date input asks about the same message
def _amounts_in(text: str, locale: str | None) -> list[Amount]:
    amounts: list[Amount] = []
    is_shouted = text.isupper()
    for start, end, _, _ in find_addresses(text):
        text = text[:start] + _HIDDEN * (end - start) + text[end:]
    position = 0
    while match := _LIKELY_START.search(text, position):
        previous = amounts[-1] if amounts else None
        if amount := _amount_at(text, match.start(), previous, locale, is_shouted):
            amounts.append(amount)
        position = amount.end if amount else match.end()
        if amount and (times := _GLUED_TIMES.match(text, position)):
            position = times.end()
    return _join_neighbours(text, amounts)


def in_unit(amount: Amount, unit: Unit | None, period: str | None = None) -> tuple[Decimal, ...]:
    """The amount's readings for a field, from the least. Empty if it cannot be that field's."""
    if amount.is_ordinal and unit:
        return ()
    values = [value for reading in amount.readings for value in _in_unit(reading, unit)]
    if amount.ends_in_k and unit and unit.symbol in ("km", "kg"):  # "a 5k run"
        values += [value / 1000 for value in values]
    rates = {
        rate for v in values for per in amount.periods for rate in convert_rate(v, per, period)
    }
    return tuple(map(_decimal, sorted(rates)))


def _in_unit(reading: Reading, unit: Unit | None) -> list[Fraction]:
    value, written = reading
    if written is None:
        return [value]
    if written == MILLIONS:
        return [value] if unit is None or unit.is_money else []
    if unit is None:
        return [value / 100, value] if written == CENTS else [value] if written.is_money else []
    return convert(value, written, unit)


def _decimal(value: Fraction) -> Decimal:
    return EXACT.divide(value.numerator, value.denominator)


def _amount(start: int, end: int, readings: tuple[Reading, ...]) -> Amount:
    values = tuple(dict.fromkeys(_decimal(value) for value, _ in readings))
    return Amount(start, end, values, any(unit for _, unit in readings), readings=readings)


def _before(text: str, start: int, previous: Amount | None = None) -> str:
    return text[max(0, start - 48, previous.end if previous else 0) : start]


def _amount_at(
    text: str, start: int, previous: Amount | None, locale: str | None, is_shouted: bool
) -> Amount | None:
    if match := _HEXADECIMAL.match(text, start):
        return _amount(start, match.end(), (Reading(Fraction(int(match[1], 16)), None),))
    if match := _NOT_A_QUANTITY.match(text, start):
        return Amount(start, match.end(), (), is_label=True)
    before = _before(text, start, previous)
    follows_number = previous is not None and not before.strip()
    measure = measure_at(text, start, locale, is_shouted=is_shouted, signed=not follows_number)
    if not measure or (text[measure.end - 1].isalnum() and _GLUED.match(text, measure.end)):
        code = _CODE.match(text, start)
        end = max(code.end(), measure.end if measure else 0) if code else 0
        return Amount(start, end, (), is_label=True) if code else None
    written = text[start : measure.end]
    if re.fullmatch(r"\d{1,3}0['’]?s", written) and _DECADE.search(before):  # "in my 30s"
        decade = Reading(Fraction(written.rstrip("'’s")), None)
        return replace(_amount(start, measure.end, (decade,)), is_bound=True)
    amount = _amount(start, measure.end, measure.readings)
    amount = _with_period(text, _with_heading(amount, before), before)
    is_plain = not amount.has_unit and text[start : amount.end].isdigit()
    is_record = len(written) > 3 and _RECORD.search(before)
    is_bound = _is_bounded(text, amount, before, previous) or _BOUND_AFTER.match(text, amount.end)
    return replace(
        amount,
        is_word=measure.number.is_word and not amount.has_unit and amount.end == measure.end,
        is_bound=bool(is_bound or measure.number.is_vague),
        is_label=bool(is_plain and (is_record or _NAMED_BY.search(before))),
        is_ordinal=measure.number.is_ordinal,
        ends_in_k=not amount.has_unit and written[-1] in "kK",
    )


def _is_bounded(text: str, amount: Amount, before: str, previous: Amount | None) -> bool:
    # "5,000 over 3 years" gives a term, and no bound.
    is_term = _kinds(amount) == {"time"} and not text.endswith("old", 0, amount.end)
    if is_term and ((previous and before.lower() == " over ") or _SPREAD.search(before)):
        return False
    return bool(_BOUND_BEFORE.search(before))


def _with_heading(amount: Amount, before: str) -> Amount:
    """Takes the unit from a heading, as in "weight (lbs): 5"."""
    match = _HEADING.search(before)
    if amount.has_unit or not match or not unit_of(match[1]) or not units_named(match[1]):
        return amount
    readings = (Reading(v, unit) for v, _ in amount.readings for unit in units_named(match[1]))
    return _amount(amount.start, amount.end, tuple(readings))


def _with_period(text: str, amount: Amount, before: str) -> Amount:
    if match := _PERIOD_AFTER.match(text, amount.end):
        return replace(amount, end=match.end(), periods=(_period(match.groups()),))
    if match := _PERIOD_IRREGULAR.match(text, amount.end):
        return replace(amount, end=match.end(), periods=(IRREGULAR,))
    match = _PERIOD_LATER.match(text, amount.end)
    if match and not _CLAUSE_WORD.search(match[1].replace("after tax", "")):
        period = _period(match.groups()[1:])
        is_sure = match[2] and (match[1].count(" ") == 1 or match[1].endswith(" tax"))
        if is_sure:  # "3 trips a week"
            return replace(amount, end=match.end(), periods=(period,))
        return replace(amount, periods=(period, None))
    if match := _PERIOD_EARLIER.search(before):
        period = _period(match.groups()[:2])
        is_sure = _LINK.fullmatch(match[3].lower())  # "my monthly income is 4000"
        return replace(amount, periods=(period,) if is_sure else (period, None))
    return amount


def _period(groups: tuple[str | None, ...]) -> str:
    word = next(filter(None, groups))
    return next(name for name, words in _PERIODS.items() if re.fullmatch(words, word, re.I))


def _kinds(amount: Amount) -> set[str]:
    return {unit.kind for _, unit in amount.readings if unit}


def _join_neighbours(text: str, amounts: list[Amount]) -> list[Amount]:
    """Makes one amount of a range, and hands a unit back along "40 x 30 cm" or "3 or 4 kg"."""
    joined: list[Amount] = []
    for left in reversed(amounts):
        right = joined[-1] if joined else None
        if right is None or not (left.readings and right.readings):
            joined.append(left)
            continue
        gap = text[left.end : right.start].lower()
        is_between = gap == " and " and _before(text, left.start).lower().endswith("between ")
        is_side = _TIMES.fullmatch(gap) and "length" in _kinds(right)
        if is_between or _is_range(left, gap, right):
            ends = _with_unit_of(left, right).readings + _with_unit_of(right, left).readings
            span = replace(_amount(left.start, right.end, ends), periods=right.periods)
            is_code = not span.has_unit and gap == "-" and left.values[0] > right.values[0]
            joined[-1] = replace(span, is_bound=True, is_label=left.is_label or is_code)
        elif (is_side or gap == " or ") and not left.is_label:
            joined.append(_with_unit_of(left, right))
        else:
            joined.append(left)
    return joined[::-1]


def _is_range(left: Amount, gap: str, right: Amount) -> bool:
    if left.has_unit and right.has_unit and not _kinds(left) & _kinds(right):
        return False
    if gap == " or ":  # "3 or 4 thousand"
        return not left.has_unit and 0 < left.values[0] * 100 <= right.values[0]
    if gap in ("-", "–", "..", "~"):
        return True
    if gap not in (" to ", " - ", " – ", "-to-", " through ") or left.is_label or left.is_word:
        return False
    if left.has_unit:  # "3 kg to 10115" names a place
        return right.has_unit or (_kinds(left) == {"money"} and left.values < right.values)
    is_year_then_sum = 1900 < left.values[0] < 2100 < right.values[0] and left.values[0] % 100 > 0
    return left.values < right.values and not is_year_then_sum


def _with_unit_of(amount: Amount, other: Amount) -> Amount:
    units = dict.fromkeys(unit for _, unit in other.readings if unit and unit != MILLIONS)
    if amount.has_unit or not units:
        return amount
    readings = tuple(Reading(value, unit) for value, _ in amount.readings for unit in units)
    return replace(amount, readings=readings, has_unit=True, is_word=False)
