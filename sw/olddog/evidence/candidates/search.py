"""Finds every candidate in a message, and weighs each by the words round it."""

import datetime
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ..cues.answers import leads_on
from ..cues.counting import is_a_state, is_scaled
from ..cues.endpoints import end_heading
from ..cues.occasions import is_a_namesake, is_another_occasion, is_calendar_word
from ..cues.roles import (
    describes_something_else,
    heading,
    is_labelled,
    is_named,
    is_turned_round,
    is_whereabouts,
    role_weight,
)
from ..cues.stance import is_a_fallback, is_denied
from ..cues.utterance import Utterance
from ..headers import Direction
from ..recognisers.addresses import find_addresses
from ..recognisers.quantities.amounts import find_amounts
from ..slots import Kind, Slot, Table
from .addresses import address_candidates
from .candidate import BARE, LIKELY, POSSIBLE, SURE, UNLIKELY, Candidate, Grade
from .currencies import apart_from, currency_candidates
from .dates import date_candidates, outside_dates, part_candidates, year_candidates
from .digit_strings import digit_string_candidates
from .longer_names import is_part_of_more
from .names import AS_AN_ADJECTIVE, is_another_word, name_candidates
from .numbers import number_candidates, numbered_candidates, vague_candidates
from .switches import bit_candidates, switch_candidates
from .times import time_candidates

_ASKED_FOR = 4.0
_SHORT_REPLY = 4  # words
_LONGEST_LIST = 40
_MOST_AMOUNTS = 60
_JOINED = re.compile(r"(?:, )?(?:or|nor|and)(?: the| any| a| an)?")


def find_candidates(
    utterance: Utterance,
    table: Table,
    today: datetime.date,
    asked: Collection[str] = (),
    known: Collection[str] = (),
) -> list[Candidate]:
    """In the text's order. The user was `asked` for some inputs, and gave the `known` before."""
    asking = (utterance.text, tuple(utterance.stems), today, frozenset(asked), frozenset(known))
    # A hint, and then the doubts about a query, each read the same message.
    latest = table.latest_search
    if latest is None or latest[0] != asking:
        latest = table.latest_search = asking, _search(utterance, table, today, asked, known)
    return list(latest[1])


def _search(
    utterance: Utterance,
    table: Table,
    today: datetime.date,
    asked: Collection[str],
    known: Collection[str],
) -> list[Candidate]:
    addresses = find_addresses(utterance.text, expected=any(s.holds_addresses for s in table.slots))
    hosts = [utterance.place(each.start, each.end) for each in addresses]
    figures = [each for each in _times_and_digits(utterance, table) if not _cuts_into(each, hosts)]
    whole = [*hosts, *(each.place for each in figures if each.weight == SURE)]
    found = [e for e in _recognised(utterance, table, today) if not _cuts_into(e, whole)]
    found = _outermost([*found, *figures, *address_candidates(utterance, addresses, table)])
    taken = {index for each in found if each.is_firm for index in each.place}.union(*hosts)
    starts = {s: {e.place.start for e in found if e.slot is s and e.is_firm} for s in table.slots}
    weighed = []
    for each in found:
        slot, place = each.slot, each.place
        is_longer = is_part_of_more(utterance, each, table, taken)
        if is_longer and each.is_loose:
            continue  # the whole phrase is left over
        way = heading(utterance, place, starts[slot]) or each.heading
        if slot.is_at_an_end:
            way = end_heading(utterance, place, hosts)
        weight = each.weight
        # A word as common as "any" stands near everything.
        if weight > UNLIKELY or is_named(utterance, place, slot):
            weight += role_weight(utterance, place, slot, table, way, taken)
        is_the_reply = slot.name in asked and _is_the_reply(utterance, each, table)
        if slot.name in asked:
            weight += _ASKED_FOR * (2 if is_the_reply else each.weight > -1)
        elif slot.name in known and not asked and slot.unit and each.weight == POSSIBLE:
            weight += 2  # a bare number is in the unit of the one that it replaces
        is_doubtful = is_longer or (not known and is_a_fallback(utterance, place))
        if slot.is_at_an_end and way and (way > 0) != (slot.direction == Direction.TO):
            continue  # it is at the other end
        if not (is_the_reply or is_labelled(utterance, place, slot)):
            is_asked = slot.name in asked
            is_doubtful |= _may_be_of_something_else(utterance, each, table, taken, is_asked)
            is_expected = is_asked or slot.name in known
            is_doubtful |= _may_be_another_time(utterance, each, table, taken, is_expected)
        if is_doubtful and each.heading == AS_AN_ADJECTIVE:
            weight -= BARE  # it gives way to a country that is named outright
        grade = Grade.INFERRED if is_doubtful and each.grade == Grade.QUOTED else each.grade
        weighed.append(replace(each, weight=weight, heading=way, grade=grade))
    return list(_with_denials(utterance, weighed, taken))


def _times_and_digits(utterance: Utterance, table: Table) -> list[Candidate]:
    slots = table.slots
    times = [e for s in slots if s.kind == Kind.TIME for e in time_candidates(utterance, s)]
    clocks = [each.place for each in times if each.weight == SURE]
    strings = (digit_string_candidates(utterance, s, table) for s in slots if s.kind == Kind.DIGITS)
    return times + [each for some in strings for each in some if not _cuts_into(each, clocks)]


def _cuts_into(each: Candidate, hosts: Sequence[range]) -> bool:
    """A listed name may hold a whole address, but nothing else may touch one."""
    own = each.place
    is_exact = bool(each.slot.names) and not each.is_loose
    return any(
        own.start < host.stop
        and host.start < own.stop
        and not (is_exact and own.start <= host.start and host.stop <= own.stop)
        for host in hosts
    )


def _is_the_reply(utterance: Utterance, each: Candidate, table: Table) -> bool:
    """Whether the message says little but this. A common word must be nearly all of it."""
    others = len(utterance.words) - len(each.place)
    if each.weight >= 0:
        return others < _SHORT_REPLY
    if leads_on(utterance, each.place) and utterance.stems[each.place.stop] not in table.topic:
        return False
    is_an_answer = each.slot.kind == Kind.YES_OR_NO or each.slot.is_a_bit
    if is_an_answer and each.place.start == 0 and not utterance.after(each.place):
        rest = [word for word in utterance.words[1:] if word.is_content or word.key.isdigit()]
        if not rest and "?" not in utterance.keys:  # "Yes, I would like that."
            return True
    return others < _SHORT_REPLY - 1


def _may_be_of_something_else(
    utterance: Utterance, each: Candidate, table: Table, taken: Collection[int], is_asked: bool
) -> bool:
    slot, place = each.slot, each.place
    if slot.kind == Kind.NUMBER or slot.numbered:
        is_theirs = is_a_state(utterance, place) and len(place) > 1 and "age" not in slot.header
        return is_theirs or is_scaled(utterance, place)
    if slot.is_a_place and table.rivals[slot] and is_turned_round(utterance, place):
        return True
    if each.heading == AS_AN_ADJECTIVE and slot.direction != Direction.FROM:
        return describes_something_else(utterance, place, table, taken)
    # Where someone is need not be the "origin" that is only implied by another input's name.
    is_implied = (
        bool(table.rivals[slot] and slot.countries) and not slot.is_a_place and not is_asked
    )
    if is_implied and is_whereabouts(utterance, place) and not is_named(utterance, place, slot):
        return slot.direction == Direction.FROM
    return slot.kind == Kind.NAME and is_another_word(utterance, each)


def _may_be_another_time(
    utterance: Utterance, each: Candidate, table: Table, taken: Collection[int], is_expected: bool
) -> bool:
    place = each.place
    if each.slot.kind != Kind.DATE and not is_calendar_word(utterance.joined(place)):
        return False
    return is_a_namesake(utterance, place, table, taken) or (
        not is_expected and is_another_occasion(utterance, place, table, taken)
    )


def _recognised(utterance: Utterance, table: Table, today: datetime.date) -> list[Candidate]:
    has_numbers = any(slot.numbered or not slot.names for slot in table.slots)
    amounts = find_amounts(utterance.text, table.locale) if has_numbers else []
    found: list[Candidate] = []
    if len(amounts) > _MOST_AMOUNTS:  # too many to weigh against each other, so the user is asked
        first, amounts = utterance.place(amounts[0].start, amounts[0].end), []
        numeric = (slot for slot in table.slots if slot.numbered or slot.kind == Kind.NUMBER)
        found += (Candidate(slot, first, (), LIKELY, Grade.UNCLEAR) for slot in numeric)
    found += part_candidates(utterance, table, today)
    for slot in table.slots:
        if slot.is_a_bit:
            found += bit_candidates(utterance, slot)
        if slot.names:
            found += name_candidates(utterance, slot, table)
        if slot.kind == Kind.YES_OR_NO:
            found += switch_candidates(utterance, slot, table)
        elif slot.kind == Kind.DATE:
            found += date_candidates(utterance, amounts, slot, table, today)
        elif slot.kind in (Kind.NAME, Kind.NUMBER):
            found += year_candidates(utterance, slot, today)
    currencies = [e for slot in table.currency_slots for e in currency_candidates(utterance, slot)]
    names = {index for each in (*found, *currencies) if each.is_firm for index in each.place}
    amounts = outside_dates(utterance.text, amounts, today) if amounts else []
    for slot in table.slots:
        if slot.numbered:
            found += numbered_candidates(utterance, amounts, slot)
        elif slot.kind == Kind.NUMBER:
            numbers = number_candidates(utterance, amounts, slot, table, names)
            found += (apart_from(currencies, each) for each in numbers)
            found += vague_candidates(utterance, slot)
    return found + currencies


def _outermost(found: list[Candidate]) -> list[Candidate]:
    """A firm candidate hides those inside it, and guesses at the same words."""
    covering: dict[int, list[Candidate]] = {}
    kept = []
    for each in sorted(found, key=lambda each: (-len(each.place), -each.weight)):
        if not any(_hides(other, each) for other in covering.get(each.place.start, ())):
            kept.append(each)
            for index in each.place:
                covering.setdefault(index, []).append(each)
    return sorted(kept, key=lambda each: each.place.start)


def _hides(outer: Candidate, inner: Candidate) -> bool:
    if outer.place.stop < inner.place.stop or not (outer.is_firm or outer.change):
        return False
    is_sure = outer.weight > 3
    if outer.place == inner.place:
        return outer.slot is inner.slot or (is_sure and inner.is_loose and not outer.is_loose)
    return is_sure or outer.slot is inner.slot or inner.weight < 3


def _with_denials(
    utterance: Utterance, found: list[Candidate], taken: Collection[int]
) -> Iterator[Candidate]:
    """A denial runs on through a list: "no A, B or C"."""
    previous: dict[Slot, Candidate] = {}
    for at, each in enumerate(found):
        if each.slot.kind != Kind.YES_OR_NO:
            denied = is_denied(utterance, each.place, taken)
            if not denied and (earlier := previous.get(each.slot)) and earlier.is_denied:
                rest = (
                    later for later in found[at : at + _LONGEST_LIST] if later.slot is each.slot
                )
                gaps = (
                    utterance.joined(range(a.place.stop, b.place.start))
                    for a, b in pairwise([earlier, *rest])
                )
                denied = bool(_JOINED.fullmatch(next((gap for gap in gaps if gap != ","), "")))
            previous[each.slot] = each = replace(each, is_denied=denied)
        yield each
