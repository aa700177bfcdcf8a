"""Candidates for numbers, for dates, and for names that a number tells apart."""

import datetime
import re
from collections.abc import Collection, Iterator
from decimal import Decimal

from olddog_implants.partial_queries import some_query

from ..cues.utterance import Utterance
from ..recognisers.amounts import Amount, in_unit
from ..recognisers.dates import DateMention, find_dates
from ..recognisers.unit_names import Unit
from ..recognisers.units import holds_money
from ..slots import Slot, Table, stems
from ..values import Value, of_days, of_name, of_number
from .candidate import LIKELY, POSSIBLE, SURE, UNLIKELY, Candidate, Grade

_BARE = 2.5
_YEARS = range(1900, 2101)
_PERSON_IS = re.compile(
    r"\b(?:i'm|im|am|he's|she's|hes|shes|he is|she is|aged?|turn\w*)(?: just| only)?$"
)
_OLD = re.compile(r"\b(?:old|yo|y / o|of age)\b")
_CHANGE_BEFORE = re.compile(
    r"\b(?:another|extra|additional|add|adding|further|plus|minus|(?:up|down) by)$"
)
_RAISED = re.compile(r"\b(?:go|going|went|bump|rais|increas|mov|tak|push)\w*(?: \w+){0,2} up to$")
_CHANGE_AFTER = re.compile(
    r"(?:more|less|fewer|extra|later|earlier|sooner|heavier|lighter|longer|shorter|older|younger)\b"
)


def number_candidates(
    utterance: Utterance, amounts: list[Amount], slot: Slot, table: Table, names: Collection[int]
) -> Iterator[Candidate]:
    """`names` are the words that spell some input's names."""
    for amount in amounts:
        place = utterance.place(amount.start, amount.end)
        numbers = in_unit(amount, slot.unit, slot.period)
        if not numbers:
            if _is_another_currency(amount, slot):
                yield Candidate(slot, place, (), LIKELY, Grade.UNCLEAR)
            continue
        values = tuple(dict.fromkeys(v for n in numbers for v in of_number(slot.field, n)))
        weight = _weight(utterance, place, amount, numbers, slot, names)
        if slot.period and slot.period in amount.periods and None not in amount.periods:
            weight = SURE + 2
        if not any(_is_covered(table, slot, value) for value in values):
            weight -= 1.5 if amount.has_unit and numbers == amount.values else 3
        is_bound = amount.is_bound and not _RAISED.search(utterance.joined(utterance.before(place)))
        if is_bound or _is_a_change(utterance, place):
            yield Candidate(slot, place, (), weight, Grade.UNCLEAR)
        else:
            yield Candidate(slot, place, values, weight)


def _is_covered(table: Table, slot: Slot, value: Value) -> bool:
    return bool(value.codes) and some_query(table.implant, {slot.name: value.codes[0]}) is not None


def _weight(
    utterance: Utterance,
    place: range,
    amount: Amount,
    numbers: tuple[Decimal, ...],
    slot: Slot,
    names: Collection[int],
) -> float:
    least, most = slot.bounds
    is_tiny = least > 0 and max(numbers) < least / 20
    is_age = _is_an_age(utterance, place, amount)
    if amount.is_label:
        return UNLIKELY
    if is_age or "age" in slot.header:
        if is_age != ("age" in slot.header):
            is_span = utterance.key(place.start - 1) == "for" or numbers != amount.values
            if is_age or (amount.has_unit and is_span):
                return -1.0
        elif not amount.is_word:
            return SURE
    if amount.has_unit:
        if not (slot.unit or holds_money(slot.name)):
            return POSSIBLE
        return SURE - 1.5 * (numbers != amount.values) - 2 * is_tiny
    is_year = _looks_like_a_year(utterance, place)
    if is_year and int(least) in _YEARS and most < 3000:
        return SURE
    # A number with no unit may be in any unit, but money and time are often given so.
    is_measured = slot.unit is not None and not slot.unit.is_money and slot.unit.kind != "time"
    weight = POSSIBLE if is_measured or is_tiny else _BARE - 1.5 * is_year
    if _counts_something_else(utterance, place, slot) and (slot.unit or place.stop not in names):
        weight -= 3.5 if slot.unit else 1.5
    return weight - 3 * amount.is_word - 2 * amount.is_ordinal


def numbered_candidates(
    utterance: Utterance, amounts: list[Amount], slot: Slot
) -> Iterator[Candidate]:
    for amount in (each for each in amounts if each.values and not each.is_bound):
        place = utterance.place(amount.start, amount.end)
        fitting = [name for name, own in slot.numbered.items() if _fits(amount, own)]
        equal = [name for name in fitting if _equals(amount, slot.numbered[name])]
        if not fitting or (not equal and len(slot.numbered) < max(len(slot.names) - 1, 2)):
            continue
        beside = {utterance.stems[i] for i in (place.start - 1, place.stop) if utterance.key(i)}
        own = slot.numbered[(equal or fitting)[0]]
        if amount.has_unit or beside & {each for name in fitting for each in stems(name)}:
            weight = SURE - 0.5
        elif amount.is_ordinal and own.is_ordinal and equal:
            weight = LIKELY
        elif _looks_like_a_year(utterance, place):
            weight = SURE - 0.5 if own.values[0] in _YEARS else UNLIKELY
        elif amount.is_label or _counts_something_else(utterance, place, slot):
            weight = POSSIBLE if equal and not amount.is_label else UNLIKELY
        else:
            weight = (_BARE if not own.has_unit else POSSIBLE) if equal else -2.0
        values = tuple(of_name(slot.field, name) for name in equal or [utterance.quote(place)])
        grade = Grade.QUOTED if equal else Grade.UNLISTED
        yield Candidate(slot, place, values, weight - 3 * amount.is_word, grade)


def date_candidates(
    utterance: Utterance, slot: Slot, table: Table, today: datetime.date
) -> Iterator[Candidate]:
    for mention in find_dates(
        utterance.text, today=today, years=table.years(slot), locale=table.locale
    ):
        place = utterance.place(mention.start, mention.end)
        if mention.is_bound or not mention.readings or _is_a_change(utterance, place):
            yield Candidate(slot, place, (), LIKELY, Grade.UNCLEAR)
            continue
        values = [of_days(slot.field, *days) for days in mention.readings]
        is_day = all(first == last for first, last in mention.readings)
        # "Today" is as often the day of asking.
        is_idle = utterance.joined(place) in ("today", "now", "tonight")
        weight = _BARE if is_idle or not is_day else SURE
        yield Candidate(slot, place, _within_the_table(table, slot, values, mention), weight)


def year_candidates(utterance: Utterance, slot: Slot, today: datetime.date) -> Iterator[Candidate]:
    """ "Last year", for an input that holds years."""
    years = {int(own.values[0]): name for name, own in slot.numbered.items() if own.values}
    if not ("year" in slot.header and (years or int(slot.bounds[0]) in _YEARS)):
        return
    for mention in find_dates(utterance.text, today=today):
        place = utterance.place(mention.start, mention.end)
        found = {day.year for days in mention.readings for day in days}
        if len(found) == 1 and not mention.is_bound and not _looks_like_a_year(utterance, place):
            value = of_name(slot.field, years.get(year := found.pop(), str(year)))
            yield Candidate(
                slot, place, (value,), _BARE, Grade.QUOTED if value.codes else Grade.UNLISTED
            )


def outside_dates(text: str, amounts: list[Amount], today: datetime.date) -> list[Amount]:
    """The 14 of "14 June" counts nothing, though a year in a date is still a year."""
    days = [
        each
        for each in find_dates(text, today=today)
        if re.search(r"[^\W\d]", text[each.start : each.end])
    ]
    return [
        each
        for each in amounts
        if each.has_unit
        or each.end - each.start > 3
        and not each.is_ordinal
        or not any(day.start <= each.start < day.end for day in days)
    ]


def _within_the_table(
    table: Table, slot: Slot, values: list[Value], mention: DateMention
) -> tuple[Value, ...]:
    """A day with no year means a year that the table has."""
    is_one_day = len({(first.month, first.day) for first, _ in mention.readings}) == 1
    inside = [value for value in values if len(value.codes) > 1 or _is_covered(table, slot, value)]
    return tuple(inside if inside and is_one_day else values)


def _is_an_age(utterance: Utterance, place: range, amount: Amount) -> bool:
    if _OLD.search(utterance.joined(range(place.start, place.stop + 2))):
        return True
    is_bare = not amount.has_unit and not _is_followed_by_a_noun(utterance, place)
    return is_bare and bool(_PERSON_IS.search(utterance.joined(utterance.before(place))))


def _is_a_change(utterance: Utterance, place: range) -> bool:
    """ "Two more" is not two."""
    before, after = (
        utterance.joined(utterance.before(place)),
        utterance.joined(utterance.after(place)),
    )
    return bool(_CHANGE_BEFORE.search(before) or _CHANGE_AFTER.match(after))


def _is_another_currency(amount: Amount, slot: Slot) -> bool:
    return bool(slot.unit and slot.unit.is_money and any(u.is_money for u in _units(amount)))


def _is_followed_by_a_noun(utterance: Utterance, place: range) -> bool:
    return bool(utterance.after(place)) and utterance.words[place.stop].is_content


def _counts_something_else(utterance: Utterance, place: range, slot: Slot) -> bool:
    own = slot.header | slot.cues
    return _is_followed_by_a_noun(utterance, place) and utterance.stems[place.stop] not in own


def _looks_like_a_year(utterance: Utterance, place: range) -> bool:
    text = utterance.joined(place)
    return len(text) == 4 and text.isdecimal() and int(text) in _YEARS


def _units(amount: Amount) -> list[Unit]:
    return [unit for _, unit in amount.readings if unit]


def _fits(amount: Amount, own: Amount) -> bool:
    return (
        bool(own.values)
        and bool(in_unit(amount, next(iter(_units(own)), None)))
        and (own.has_unit or not amount.has_unit)
    )


def _equals(amount: Amount, own: Amount) -> bool:
    return not set(own.values).isdisjoint(in_unit(amount, next(iter(_units(own)), None)))
