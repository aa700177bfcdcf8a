"""What an earlier request passes on to a follow-up."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation

from ..cues.answers import answer_at
from ..cues.utterance import Utterance
from ..headers import Direction
from ..recognisers.quantities.numbers import EXACT
from ..request import Evidence, Fill, Request
from ..slots import Kind, Slot, Table
from ..values import of_days, of_number, written

_REVERSED = re.compile(
    r"\b(?:(?:way|going|coming|come|go|get|and|trip|journey|about) (?:back|home)|return(?:ing)?"
    r"|other (?:way|direction)|opposite|reversed?|vice versa|back again|backwards|swap\w*"
    r"|wrong way round)\b"
)
_ONWARD = re.compile(r"\b(?:(?P<there>from there)|onwards?|on to|then to|after that|next leg)\b")


def carried(utterance: Utterance, earlier: Request) -> dict[Slot, Fill]:
    """A guess that the user now confirms is as good as quoted."""
    answer = answer_at(utterance, 0)
    kept = {}
    for slot, fill in earlier.fills.items():
        is_guess = fill.evidence == Evidence.INFERRED and len(fill.values) == 1
        is_offered = is_guess and slot.name in earlier.asked and slot.kind != Kind.YES_OR_NO
        if is_offered and answer:
            kept[slot] = Fill(Evidence.QUOTED, fill.values)
        elif fill.evidence == Evidence.UNLISTED or (is_offered and answer is False):
            kept[slot] = Fill(Evidence.UNCLEAR, is_new=is_offered)
        elif fill.evidence in (Evidence.QUOTED, Evidence.CARRIED):
            said = fill.said if earlier.asked else ""
            kept[slot] = Fill(Evidence.CARRIED, fill.values, said, is_new=False)
        elif fill.evidence in (Evidence.INFERRED, Evidence.UNCLEAR):
            kept[slot] = replace(fill, is_new=False)
    if _REVERSED.search(utterance.joined(range(len(utterance.keys)))):
        kept |= _reversed(earlier.table, kept)
        # The other way round, a connection may keep its ports or swap them. So the user is asked.
        kept |= {slot: Fill(Evidence.UNCLEAR) for slot in kept if slot.is_at_an_end}
    elif onward := _ONWARD.search(utterance.joined(range(len(utterance.keys)))):
        for end, fill in _reversed(earlier.table, kept).items():
            if end.direction == Direction.FROM and end.is_a_place:
                either = Fill(Evidence.INFERRED, (*fill.values, *kept[end].values))
                kept[end] = fill if onward["there"] else either
    return kept


def _reversed(table: Table, kept: Mapping[Slot, Fill]) -> dict[Slot, Fill]:
    ends = [slot for slot in table.slots if slot.direction and slot.names and table.rivals[slot]]
    if len(ends) != 2 or not all(end in kept and kept[end].is_given for end in ends):
        return {}
    return {
        end: Fill(Evidence.QUOTED, tuple(written(end.field, v.text) for v in kept[other].values))
        for end, other in zip(ends, reversed(ends), strict=True)
    }


def narrowed(utterance: Utterance, slot: Slot, fill: Fill, earlier: Fill | None) -> Fill:
    """A period that follows a day: the answer to "which one?", or "the same day in 2025"."""
    if slot.kind != Kind.DATE or not (earlier and earlier.values and len(fill.values) == 1):
        return fill
    (period,) = fill.values
    inside = tuple(each for each in earlier.values if each.codes and each.codes[0] in period.codes)
    if len(period.codes) > 1 and inside and len(earlier.values) > 1:
        return replace(fill, values=inside)
    is_one_day = len(earlier.values) == 1 and len(earlier.values[0].codes) == 1
    if is_one_day and "same" in utterance.keys and re.fullmatch(r"\D*\d{4}|\w+ year", fill.said):
        with suppress(ValueError):  # a leap day
            day = datetime.date.fromisoformat(period.text[:4] + earlier.values[0].text[4:])
            if (value := of_days(slot.field, day, day)).codes and value.codes[0] in period.codes:
                return Fill(fill.evidence, (value,))
    return fill


def changed(slot: Slot, change: Decimal, earlier: Fill, said: str) -> Fill | None:
    """ "Two more", or "a week later", after one earlier value."""
    values = [value for value in earlier.values if len(value.codes) == 1]
    if not earlier.is_given or len(values) != 1:
        return None
    if slot.kind != Kind.DATE:
        with suppress(InvalidOperation):  # an address, or a bound
            number = EXACT.add(Decimal(values[0].text), change)
            return Fill(Evidence.QUOTED, of_number(slot.field, number), said)
    elif change == int(change):
        with suppress(OverflowError, ValueError):  # a bound is no one day
            day = datetime.date.fromisoformat(values[0].text) + datetime.timedelta(int(change))
            return Fill(Evidence.QUOTED, (of_days(slot.field, day, day),), said)
    return None


def without_twins(table: Table, fills: Mapping[Slot, Fill]) -> dict[Slot, Fill]:
    """A name that moves to another input does not also stay where it was."""

    def is_twin(slot: Slot, fill: Fill) -> bool:
        texts = [value.text for value in fill.values]
        rivals = (fills[rival] for rival in table.rivals[slot] if fills[rival].is_new)
        return any([value.text for value in rival.values] == texts for rival in rivals)

    return {
        slot: Fill(Evidence.UNCLEAR)
        if slot.kind == Kind.NAME and fill.evidence == Evidence.CARRIED and is_twin(slot, fill)
        else fill
        for slot, fill in fills.items()
    }
