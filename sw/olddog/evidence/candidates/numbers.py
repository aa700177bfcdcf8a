"""Candidates for numbers, and for names that a number tells apart."""

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

from olddog_implants.support.unit_names import Unit

from ..cues.counting import (
    YEARS,
    change_sign,
    counted_noun,
    is_an_age,
    is_beside_the_point,
    is_spent,
    looks_like_a_year,
)
from ..cues.roles import is_labelled
from ..cues.utterance import Utterance
from ..recognisers.quantities.amounts import Amount, in_unit
from ..recognisers.quantities.numbers import EXACT
from ..recognisers.quantities.units import holds_money, measures
from ..recognisers.words import stems
from ..slots import Kind, Slot, Table
from ..values import of_name, of_number
from .candidate import BARE, LIKELY, POSSIBLE, SURE, UNLIKELY, Candidate, Grade

_LEAST_ADDRESS = 1 << 16  # a smaller number is sooner a port
_RAISED = re.compile(
    r"\b(?:go|went|get|bring|bump|rais|increas|mov|tak|push)\w*(?: \w+){0,2} up to$"
)
_SPANS = frozenset(stems("term contract period duration"))
_SEVERAL = ("few", "several", "many", "multiple", "lots")
_TIMES = re.compile(r"|x|×|\*|\w+ (?:of|at|@)")
_ANY_COUNT = re.compile(r"person|pax|of|ppl|piec|pc|unit|item|x")
# People leave these units out. A bare number of minutes may as well be hours.
_UNDERSTOOD = ("years", "months", "weeks", "days", "nights")


def number_candidates(
    utterance: Utterance,
    amounts: Sequence[Amount],
    slot: Slot,
    table: Table,
    names: Collection[int],
) -> Iterator[Candidate]:
    """`names` are the words that spell some input's names."""
    for at, amount in enumerate(amounts):
        place = utterance.place(amount.start, amount.end)
        numbers = in_unit(amount, slot.unit, slot.period)
        if not numbers and is_labelled(utterance, place, slot) and len(place) == 1:
            numbers = amount.values  # the unit was taken from the label itself
        if not numbers:
            yield from _unconverted(amount, place, slot)
            continue
        weight = _weight(utterance, place, amount, numbers, slot, table, names)
        if utterance.key(place.start - 1) == "-" and slot.bounds[0] < 0 < min(numbers):
            numbers = (*numbers, *(number.copy_negate() for number in numbers))  # a dash, or a sign
        if at and (count := _multiplier(utterance, amounts[at - 1], amount, table)):
            numbers = (*numbers, *(EXACT.multiply(count, number) for number in numbers))
        values = tuple(dict.fromkeys(v for n in numbers for v in of_number(slot.field, n)))
        if sign := change_sign(utterance, place):
            change = EXACT.multiply(sign, numbers[0]) if len(numbers) == 1 else None
            yield Candidate(
                slot, place, (), weight + 3 * amount.is_word, Grade.UNCLEAR, change=change
            )
        elif amount.is_bound and _is_a_bound(utterance, place, slot):
            yield Candidate(slot, place, (), weight, Grade.UNCLEAR)
        elif any(table.covers(slot, value) for value in values):
            yield Candidate(slot, place, values, weight)
        else:
            is_plain = amount.has_unit and numbers == amount.values
            is_measured = weight > 3 and slot.unit and slot.unit.kind != "time"
            # A number that no rule covers is less likely to be this input's.
            yield Candidate(slot, place, values, weight - (1.5 if is_plain or is_measured else 3))


def _unconverted(amount: Amount, place: range, slot: Slot) -> Iterator[Candidate]:
    units = _units(amount)
    if slot.unit is None and any(measures(slot.name, unit) for unit in units):
        # The table does not say what its unit is.
        values = tuple(v for number in amount.values for v in of_number(slot.field, number))
        yield Candidate(slot, place, values, LIKELY, Grade.INFERRED)
    elif slot.unit and slot.unit.is_money and any(unit.is_money for unit in units):
        yield Candidate(slot, place, (), LIKELY, Grade.UNCLEAR)  # another currency


def _is_a_bound(utterance: Utterance, place: range, slot: Slot) -> bool:
    """Neither "go up to 20" nor a term "over 15 years" is one."""
    before = utterance.joined(utterance.before(place))
    return not (_RAISED.search(before) or (before.endswith("over") and slot.header & _SPANS))


def vague_candidates(utterance: Utterance, slot: Slot) -> Iterator[Candidate]:
    """For "a few boxes", the default count will not do."""
    if slot.default is None or slot.unit:
        return
    for at, key in enumerate(utterance.keys):
        place = range(at, at + 1)
        if key in _SEVERAL and utterance.key(at - 1) != "how" and counted_noun(utterance, place):
            yield Candidate(slot, place, (), POSSIBLE, Grade.UNCLEAR)


def _weight(
    utterance: Utterance,
    place: range,
    amount: Amount,
    numbers: tuple[Decimal, ...],
    slot: Slot,
    table: Table,
    names: Collection[int],
) -> float:
    is_age, holds_ages = is_an_age(utterance, place, amount), "age" in slot.header
    if amount.is_label or is_beside_the_point(utterance, place, amount):
        return UNLIKELY
    if slot.holds_addresses and max(numbers) < _LEAST_ADDRESS:
        return UNLIKELY
    if is_age and (holds_ages or not amount.has_unit):
        return SURE if holds_ages else -1.0
    if is_age or utterance.key(place.stop) == "ago":
        # It may be how long something has been had.
        is_its_unit = numbers == amount.values and not any("age" in s.header for s in table.slots)
        return POSSIBLE if is_its_unit else UNLIKELY
    if slot.period and slot.period in amount.periods and None not in amount.periods:
        return SURE + 2
    is_tiny = slot.bounds[0] > 0 and max(numbers) < slot.bounds[0] / 20
    if not amount.has_unit:
        weight = _weight_of_a_bare_number(utterance, place, slot, table, names)
        return (
            min(weight, POSSIBLE if is_tiny else weight)
            - 3 * (amount.is_word and place.stop not in names)
            - 2 * amount.is_ordinal
        )
    is_converted = numbers != amount.values
    if holds_ages and (is_converted or utterance.key(place.start - 1) == "for"):
        return POSSIBLE if is_converted and not is_tiny else -1.0
    is_money = any(unit.is_money for unit in _units(amount))
    takes_money = slot.unit.is_money if slot.unit else holds_money(slot.name)
    if not (slot.unit or takes_money or table.currency_slots):
        return POSSIBLE
    if is_money and not takes_money and slot.unit and is_spent(utterance, place):
        return -1.0  # pounds
    return SURE - 1.5 * is_converted - 2 * is_tiny


def _weight_of_a_bare_number(
    utterance: Utterance, place: range, slot: Slot, table: Table, names: Collection[int]
) -> float:
    least, most = slot.bounds
    is_year = looks_like_a_year(utterance, place)
    if is_year and int(least) in YEARS and most < 3000:
        return SURE
    unit, noun = slot.unit, counted_noun(utterance, place)
    is_measured = unit is not None and not unit.is_money and unit.symbol not in _UNDERSTOOD
    weight = POSSIBLE if is_measured else BARE - 1.5 * is_year
    if noun in (None, "one") or noun in slot.header | slot.cues:
        return weight
    if any(noun in other.header for other in table.slots if other.kind == Kind.NUMBER):
        return (
            weight if utterance.stems[place.start - 1] in slot.header and place.start else UNLIKELY
        )
    if unit:
        is_a_sum_of = unit.is_money and (
            noun == "of" or noun in table.topic or "k" in utterance.keys[place[-1]]
        )
        return weight if place.stop in names or is_a_sum_of else weight - 3.5
    is_the_only_count = not table.rivals[slot]
    is_shortened = noun is not None and any(word.startswith(noun) for word in slot.header)
    is_its_own = (
        place.stop in names
        or noun in table.topic
        or is_shortened
        or _ANY_COUNT.fullmatch(noun or "")
    )
    return weight if is_its_own and is_the_only_count else POSSIBLE


def _multiplier(
    utterance: Utterance, first: Amount, second: Amount, table: Table
) -> Decimal | None:
    """ "Three 5 litre cans" may mean 5 or 15, unless the table counts the cans."""
    gap = utterance.text[first.end : second.start].strip().lower()
    is_a_count = not first.has_unit and not first.is_label and len(first.values) == 1
    is_counted = any(slot.kind == Kind.NUMBER and slot.unit is None for slot in table.slots)
    if is_a_count and second.has_unit and _TIMES.fullmatch(gap) and not is_counted:
        is_small = first.values[0] in range(2, 25)
        if is_small and not any(unit.kind == "time" for unit in _units(second)):
            return first.values[0]
    return None


def numbered_candidates(
    utterance: Utterance, amounts: Sequence[Amount], slot: Slot
) -> Iterator[Candidate]:
    for amount in (each for each in amounts if each.values and not each.is_bound):
        place = utterance.place(amount.start, amount.end)
        fitting = [name for name, own in slot.numbered.items() if _fits(amount, own)]
        equal = [name for name in fitting if _equals(amount, slot.numbered[name])]
        if not fitting or (not equal and len(slot.numbered) < max(len(slot.names) - 1, 2)):
            continue
        own, noun = slot.numbered[(equal or fitting)[0]], counted_noun(utterance, place)
        words = {each for name in fitting for each in stems(name)}
        is_worded = utterance.stems[place.start - 1] in words or any(
            noun and word.startswith(noun) and len(noun) > 2 for word in words
        )
        if utterance.key(place.stop) == "ago":
            weight = UNLIKELY
        elif amount.has_unit or is_worded:
            weight = SURE - 0.5
        elif amount.is_ordinal and own.is_ordinal and equal:
            weight = LIKELY
        elif looks_like_a_year(utterance, place):
            weight = SURE - 0.5 if own.values[0] in YEARS else UNLIKELY
        elif amount.is_label or (noun and noun not in slot.header | slot.cues):
            weight = POSSIBLE if equal and not (amount.is_label or words) else UNLIKELY
        else:
            weight = (POSSIBLE if own.has_unit else BARE) if equal else -2.0
        values = tuple(of_name(slot.field, name) for name in equal or [utterance.quote(place)])
        grade = Grade.QUOTED if equal else Grade.UNLISTED
        if change_sign(utterance, place):
            grade = Grade.UNCLEAR
        yield Candidate(slot, place, values, weight - 3 * amount.is_word, grade)


def _units(amount: Amount) -> list[Unit]:
    return [unit for _, unit in amount.readings if unit]


def _in_its_unit(amount: Amount, own: Amount) -> tuple[Decimal, ...]:
    return in_unit(amount, next(iter(_units(own)), None))


def _fits(amount: Amount, own: Amount) -> bool:
    return bool(_in_its_unit(amount, own)) and (own.has_unit or not amount.has_unit)


def _equals(amount: Amount, own: Amount) -> bool:
    return not set(own.values).isdisjoint(_in_its_unit(amount, own))
