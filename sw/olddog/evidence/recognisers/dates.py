"""The days, months and years that a message names."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from math import ceil, floor
from typing import Any

from .date_forms import Calendar, Days, forms, whole_year
from .quantities.amounts import Amount, find_amounts

_BOUND = re.compile(r"\b(?:before|after|prior to|(?:earlier|later) than) (?:the )?$", re.I)
_SHIFT = re.compile(r" (?:(?:ago|back|from now|hence)\b|(?:after|from|before|on) )", re.I)
_DAY_OFF = re.compile(r"\b(?:the )?(day|night|week) (after|before) $", re.I)
_LEAD = re.compile(r"\b(in|for) $", re.I)
_STEPS = {"days": (1, "days"), "nights": (1, "days"), "weeks": (7, "days")}
_STEPS |= {"fortnights": (14, "days"), "months": (1, "months"), "years": (12, "months")}


@dataclass(frozen=True)
class DateMention:
    """A day that does not exist, such as 30 February, has no readings.

    `is_bound` marks a date after "before" or "after", which is then not the day meant.
    """

    start: int
    end: int
    readings: tuple[Days, ...]
    is_bound: bool = False


def find_dates(
    text: str, *, today: date, years: range | None = None, locale: str | None = None
) -> list[DateMention]:
    amounts = find_amounts(text, locale)
    calendar = Calendar(today, years, locale)
    masked = _without_quantities(text, amounts)
    found = [
        DateMention(match.start(), match.end(), tuple(sorted(set(readings))))
        for pattern, read in forms()
        for match in pattern.finditer(masked)
        if (readings := read(calendar, match)) is not None
    ]
    starts = {mention.start: mention for mention in sorted(found, key=lambda m: m.end)}
    for amount in amounts:
        found += [*_bare_year(text, amount, years), *_counted(text, amount, today, starts)]
    mentions: list[DateMention] = []
    for mention in sorted(found, key=lambda m: (m.start, -m.end)):
        if not mentions or mention.start >= mentions[-1].end:
            mentions.append(_in_context(text, mention, mentions[-1].end if mentions else 0))
    return mentions


def _without_quantities(text: str, amounts: Iterable[Amount]) -> str:
    """Blanks out "5 kg" and "2000 euros", which are no day and no year."""
    letters = list(text)
    for amount in amounts:
        written = text[amount.start : amount.end]
        # After a date, a short word in capitals is more likely a code than a unit.
        if amount.has_unit and not re.search(r"^\D+$| [A-Z]{1,2}$", written):
            letters[amount.start : amount.end] = "\0" * len(written)
    return "".join(letters)


def _bare_year(text: str, amount: Amount, years: range | None) -> Iterator[DateMention]:
    written = text[amount.start : amount.end]
    is_plain = re.fullmatch(r"[1-9]\d{3}", written) and not (amount.is_label or amount.has_unit)
    if is_plain and int(written) in (range(1900, 2101) if years is None else years):
        yield DateMention(amount.start, amount.end, tuple(whole_year(int(written))))


def _counted(
    text: str, amount: Amount, today: date, starts: dict[int, DateMention]
) -> Iterator[DateMention]:
    """A time counted from today or from another date, which is one of `starts`."""
    if len(amount.readings) != 1 or amount.is_bound or text.endswith("old", 0, amount.end):
        return
    count, unit = amount.readings[0]
    if not unit or unit.symbol not in _STEPS:
        return
    size, step = _STEPS[unit.symbol]
    shift = _SHIFT.match(text, amount.end)
    word, end = (shift[0].strip().lower(), shift.end()) if shift else ("", amount.end + 1)
    anchor = starts.get(end)
    lead = _LEAD.search(text[max(0, amount.start - 5) : amount.start])
    is_in, is_for = (bool(lead and lead[1].lower() == each) for each in ("in", "for"))
    if word in ("ago", "back", "from now", "hence"):
        origins = [today]
    elif anchor and _is_counted_from(text[anchor.start : anchor.end], word, unit.symbol):
        end, origins = anchor.end, [first for first, last in anchor.readings if first == last]
    elif is_in:
        end, origins = amount.end, [today]
    else:
        return
    count *= -size if word in ("ago", "back", "before") and end > amount.end else size
    counts = {floor(count), ceil(count)}
    if is_for and word in ("from", "on", ""):  # "for a week from Friday" may begin on Friday
        counts.add(0)
    days = {day for origin in origins for n in counts for day in _moved(origin, n, step)}
    if days:
        start = amount.start - len("in ") * is_in
        yield DateMention(start, end, tuple((day, day) for day in sorted(days)))


def _is_counted_from(anchor: str, word: str, unit: str) -> bool:
    """Tells a day, "a week from Friday", from a stay, "3 nights from Friday"."""
    is_today = anchor.lower() in ("today", "tomorrow")
    if word in ("after", "before") or (word == "from" and is_today and unit != "nights"):
        return True
    return unit not in ("days", "nights") and (bool(word) or is_today)


def _moved(origin: date, count: int, unit: str) -> list[date]:
    if unit == "days":
        with suppress(OverflowError):
            return [origin + timedelta(count)]
        return []
    phrase = f"in {count} months" if count >= 0 else f"{-count} months ago"
    moment = _relative_parser(origin).get_date_data(phrase).date_obj if abs(count) < 2400 else None
    return [moment.date()] if moment else []


@lru_cache(maxsize=8)
def _relative_parser(origin: date) -> Any:
    from dateparser.date import DateDataParser  # type: ignore[import-untyped]

    settings = {"RELATIVE_BASE": datetime.combine(origin, time(12)), "PARSERS": ["relative-time"]}
    return DateDataParser(languages=["en"], settings=settings)


def _in_context(text: str, mention: DateMention, earliest: int) -> DateMention:
    before = text[max(earliest, mention.start - 24) : mention.start]
    if not (match := _DAY_OFF.search(before)):
        return replace(mention, is_bound=bool(_BOUND.search(before)))
    # "The day after tomorrow", or the seven days of "the week before 1 May".
    length = 7 if match[1].lower() == "week" else 1
    readings = []
    for first, last in mention.readings:
        edge, sign = (last, 1) if match[2].lower() == "after" else (first, -1)
        if days := _moved(edge, sign, "days") + _moved(edge, sign * length, "days"):
            readings.append((min(days), max(days)))
    return DateMention(mention.start - len(match[0]), mention.end, tuple(readings))
