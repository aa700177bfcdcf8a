"""Candidates for dates, and for inputs that hold years."""

import datetime
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from ..cues.counting import YEARS, change_sign, looks_like_a_year
from ..cues.utterance import Utterance
from ..recognisers.dates import DateMention, find_dates
from ..recognisers.quantities.amounts import Amount, in_unit
from ..recognisers.quantities.units import parse_unit
from ..slots import Kind, Slot, Table
from ..values import Value, of_days, of_name
from .candidate import BARE, LIKELY, SURE, UNLIKELY, Candidate, Grade

_MONTHS = re.compile(
    r"(jan(?:uary)?)|(feb(?:ruary)?)|(mar(?:ch)?)|(apr(?:il)?)|(may)|(june?)|(july?)|(aug(?:ust)?)"
    r"|(sep(?:t|tember)?)|(oct(?:ober)?)|(nov(?:ember)?)|(dec(?:ember)?)"
)
_NEXT = re.compile(
    r"\bthe (?:(?:(next|following)|previous) (?:day|night)|(?:day|night) (?:(after)|before))\b",
    re.I,
)


def date_candidates(
    utterance: Utterance, amounts: Sequence[Amount], slot: Slot, table: Table, today: datetime.date
) -> Iterator[Candidate]:
    mentions = find_dates(utterance.text, today=today, years=slot.years, locale=table.locale)
    places = [utterance.place(each.start, each.end) for each in mentions]
    shifts = [
        each
        for each in _shifts(utterance, amounts, slot)
        if not any(place.start <= each.place[-1] < place.stop - 1 for place in places)
    ]
    yield from shifts
    for mention, place in zip(mentions, places, strict=True):
        if any(place.start < each.place.stop and each.place.start < place.stop for each in shifts):
            continue
        if mention.is_bound or not mention.readings:
            yield Candidate(slot, place, (), LIKELY, Grade.UNCLEAR)
            continue
        is_day = all(first == last for first, last in mention.readings)
        # "Today" is as often the day of asking.
        is_idle = utterance.joined(place) in ("today", "now", "tonight")
        yield Candidate(
            slot, place, _readings(table, slot, mention), BARE if is_idle or not is_day else SURE
        )


def _shifts(utterance: Utterance, amounts: Sequence[Amount], slot: Slot) -> Iterator[Candidate]:
    """ "The next day" and "a week later" count from an earlier date, and not from today."""
    for match in _NEXT.finditer(utterance.text):
        days = Decimal(1 if match[1] or match[2] else -1)
        yield Candidate(
            slot, utterance.place(*match.span()), (), LIKELY, Grade.UNCLEAR, change=days
        )
    for amount in amounts:
        place = utterance.place(amount.start, amount.end)
        is_a_shift = amount.has_unit and utterance.key(place.stop) in ("later", "earlier", "sooner")
        if is_a_shift and (lengths := in_unit(amount, parse_unit("days"))):
            change = change_sign(utterance, place) * lengths[0] if len(lengths) == 1 else None
            yield Candidate(
                slot, range(place.start, place.stop + 1), (), SURE, Grade.UNCLEAR, change=change
            )


def _readings(table: Table, slot: Slot, mention: DateMention) -> tuple[Value, ...]:
    """A day with no year means a year that the table has."""
    values = [of_days(slot.field, *days) for days in mention.readings]
    is_one_day = len({(first.month, first.day) for first, _ in mention.readings}) == 1
    if len(values) > 1 and is_one_day:
        values = [value for value in values if table.covers(slot, value)] or values
    return tuple(values)


def year_candidates(utterance: Utterance, slot: Slot, today: datetime.date) -> Iterator[Candidate]:
    """ "Last year", for an input that holds years."""
    years = {int(own.values[0]): name for name, own in slot.numbered.items()}
    if not ("year" in slot.header and int(min(years, default=slot.bounds[0])) in YEARS):
        return
    for mention in find_dates(utterance.text, today=today):
        place = utterance.place(mention.start, mention.end)
        found = {day.year for days in mention.readings for day in days}
        if len(found) == 1 and not mention.is_bound and not looks_like_a_year(utterance, place):
            value = of_name(slot.field, years.get(year := found.pop(), str(year)))
            yield Candidate(
                slot, place, (value,), BARE, Grade.QUOTED if value.codes else Grade.UNLISTED
            )


def part_candidates(
    utterance: Utterance, table: Table, today: datetime.date
) -> Iterator[Candidate]:
    """For a table that has the month as a number, and perhaps the year and the day beside it."""
    slots = {
        part: slot
        for part in ("year", "month", "day")
        for slot in table.slots
        if slot.kind == Kind.NUMBER and slot.header == {part}
    }
    if "month" not in slots:
        return
    for at, key in enumerate(utterance.keys):
        # Outside a date, "may" and "march" count only as a reply or beside the input's name.
        if month := _MONTHS.fullmatch(key):
            value = of_name(slots["month"].field, str(month.lastindex))
            yield Candidate(slots["month"], range(at, at + 1), (value,), UNLIKELY)
    for mention in find_dates(utterance.text, today=today, locale=table.locale):
        free = [] if mention.is_bound else list(utterance.place(mention.start, mention.end))
        for part, slot in slots.items():
            if any(getattr(a, part) != getattr(b, part) for a, b in mention.readings):
                continue
            numbers = sorted({getattr(first, part) for first, _ in mention.readings})
            spelling = [at for at in free if _number_of(utterance.keys[at], part) in numbers]
            for at in spelling[:1]:
                free.remove(at)
                values = tuple(of_name(slot.field, str(number)) for number in numbers)
                yield Candidate(slot, range(at, at + 1), values, SURE)


def _number_of(key: str, part: str) -> int | None:
    if digits := re.match(r"[0-9]{1,4}", key):
        return int(digits[0])
    month = _MONTHS.fullmatch(key) if part == "month" else None
    return month.lastindex if month else None


def outside_dates(text: str, amounts: Sequence[Amount], today: datetime.date) -> list[Amount]:
    """The 14 of "14 June" counts nothing, though a year in a date is still a year."""
    dates = find_dates(text, today=today)
    worded = [each for each in dates if re.search(r"[^\W\d]", text[each.start : each.end])]

    def is_a_day(amount: Amount) -> bool:
        is_short = amount.end - amount.start < 4 or amount.is_ordinal
        return is_short and any(each.start <= amount.start < each.end for each in worded)

    return [each for each in amounts if each.has_unit or not is_a_day(each)]
