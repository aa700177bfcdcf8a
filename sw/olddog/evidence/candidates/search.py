"""Finds every candidate in a message, and weighs each by the words round it."""

import datetime
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from ..cues.roles import heading, is_named, role_weight
from ..cues.stance import is_a_fallback, is_denied
from ..cues.utterance import Utterance
from ..recognisers.amounts import find_amounts
from ..slots import Kind, Slot, Table
from .candidate import POSSIBLE, UNLIKELY, Candidate, Grade
from .longer_names import is_part_of_more
from .names import name_candidates
from .quantities import (
    date_candidates,
    number_candidates,
    numbered_candidates,
    outside_dates,
    year_candidates,
)
from .switches import switch_candidates

_ASKED_FOR = 4.0
_SHORT_REPLY = 4  # words
_JOINED = re.compile(r"(?:, )?(?:or|nor|and)(?: the| any| a| an)?")


def find_candidates(
    utterance: Utterance,
    table: Table,
    today: datetime.date,
    asked: Collection[str] = (),
    known: Collection[str] = (),
) -> list[Candidate]:
    """In the order of the text. The user was `asked` for some inputs, and gave the `known` before."""
    found = _outermost(list(_recognised(utterance, table, today)))
    taken = {index for each in found if each.is_firm for index in each.place}
    weighed = []
    for each in found:
        slot, place = each.slot, each.place
        starts = [other.place.start for other in found if other.slot is slot and other.is_firm]
        way = heading(utterance, place, starts) or each.heading
        weight = each.weight + role_weight(utterance, place, slot, table, way, taken)
        if each.weight <= UNLIKELY and slot.names and not is_named(utterance, place, slot):
            weight = each.weight  # a word as common as "any" stands near everything
        if slot.name in asked:
            is_the_reply = len(utterance.words) - len(place) < _SHORT_REPLY - (each.weight < 0)
            weight += _ASKED_FOR * (2 if is_the_reply else 1 if each.weight > -1 else 0)
        elif slot.name in known and not asked and not slot.names and each.weight == POSSIBLE:
            weight += 2  # a bare number is in the unit of the one that it replaces
        grade = each.grade
        if is_part_of_more(utterance, each, table, taken):
            if each.is_loose:
                continue  # the whole phrase is left over
            grade = Grade.INFERRED
        if grade == Grade.QUOTED and is_a_fallback(utterance, place) and not known:
            grade = Grade.INFERRED
        weighed.append(replace(each, weight=weight, heading=way, grade=grade))
    return list(_with_denials(utterance, weighed, taken))


def _recognised(utterance: Utterance, table: Table, today: datetime.date) -> Iterator[Candidate]:
    found: list[Candidate] = []
    for slot in table.slots:
        if slot.names:
            found += name_candidates(utterance, slot, table)
        if slot.kind == Kind.YES_OR_NO:
            found += switch_candidates(utterance, slot, table)
        elif slot.kind == Kind.DATE:
            found += date_candidates(utterance, slot, table, today)
        elif slot.kind != Kind.FLAGS:
            found += year_candidates(utterance, slot, today)
    yield from found
    names = {index for each in found if each.is_firm for index in each.place}
    if counted := [slot for slot in table.slots if slot.kind == Kind.NUMBER or slot.numbered]:
        amounts = outside_dates(utterance.text, find_amounts(utterance.text, table.locale), today)
    for slot in counted:
        if slot.numbered:
            yield from numbered_candidates(utterance, amounts, slot)
        else:
            yield from number_candidates(utterance, amounts, slot, table, names)


def _outermost(found: list[Candidate]) -> list[Candidate]:
    """A firm candidate hides those inside it, and guesses at the same words."""
    covering: dict[int, list[Candidate]] = {}
    for each in sorted(found, key=lambda each: (-len(each.place), -each.weight)):
        if not any(_hides(other, each) for other in covering.get(each.place.start, ())):
            for index in each.place:
                covering.setdefault(index, []).append(each)
    kept = {id(each): each for some in covering.values() for each in some}
    return sorted(kept.values(), key=lambda each: each.place.start)


def _hides(outer: Candidate, inner: Candidate) -> bool:
    if outer.place.stop < inner.place.stop or not outer.is_firm:
        return False
    if outer.place == inner.place:
        return outer.slot is inner.slot or (
            inner.is_loose and not outer.is_loose and outer.weight > 3
        )
    return outer.weight > 3 or outer.slot is inner.slot or inner.weight < 3


def _with_denials(
    utterance: Utterance, found: list[Candidate], taken: Collection[int]
) -> Iterator[Candidate]:
    """A denial runs on through a list: "no A, B or C"."""
    previous: dict[Slot, Candidate] = {}
    for at, each in enumerate(found):
        if each.slot.kind != Kind.YES_OR_NO:
            denied = is_denied(utterance, each.place, taken)
            if (earlier := previous.get(each.slot)) and earlier.is_denied and not denied:
                rest = [
                    earlier,
                    *(later for later in found[at : at + 40] if later.slot is each.slot),
                ]
                gaps = (
                    utterance.joined(range(a.place.stop, b.place.start))
                    for a, b in zip(rest, rest[1:], strict=False)
                )
                denied = bool(_JOINED.fullmatch(next((gap for gap in gaps if gap != ","), "")))
            previous[each.slot] = each = replace(each, is_denied=denied)
        yield each
