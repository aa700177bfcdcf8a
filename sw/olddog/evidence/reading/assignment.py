"""Gives each input one of its candidates, or none, so that no words serve two inputs."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..candidates.candidate import SURE, Candidate, Grade
from ..cues.stance import preference, prominence
from ..cues.utterance import Utterance
from ..request import Evidence, Fill
from ..slots import Slot, Table

# The share of the odds that a value needs, or that no value needs for a default to be used.
ENOUGH = 0.85
_BEAM = 200
_MOST_CANDIDATES = 8  # for one input
_PREFERRED, _HINTED = 2.5, 1.1
_IN_ORDER = 1.0

Choice = Mapping[Slot, Candidate]


def assign(
    utterance: Utterance, table: Table, candidates: Sequence[Candidate]
) -> tuple[dict[Slot, Fill], Choice]:
    """What can be said of each input that has candidates, and the likeliest choice of them."""
    by_slot: dict[Slot, list[Candidate]] = defaultdict(list)
    for each in candidates:
        by_slot[each.slot].append(each)
    beam: list[tuple[float, Choice]] = [(0.0, {})]
    for slot in (slot for slot in table.slots if slot in by_slot):
        own = _preferred(utterance, by_slot[slot], 1 + len(table.rivals[slot]), candidates)
        beam += [
            (weight + each.weight + _order(each, chosen, table), {**chosen, slot: each})
            for weight, chosen in beam
            for each in own
            if not any(map(each.overlaps, chosen.values()))
        ]
        beam = sorted(beam, key=lambda entry: -entry[0])[:_BEAM]
    odds = [(math.exp(weight - beam[0][0]), chosen) for weight, chosen in beam]
    fills = {slot: _fill(utterance, slot, odds) for slot in by_slot}
    return {slot: fill for slot, fill in fills.items() if fill}, beam[0][1]


def _preferred(
    utterance: Utterance, own: list[Candidate], takers: int, others: Sequence[Candidate]
) -> list[Candidate]:
    """Where there are more values than inputs to take them, those put forward count for more."""
    own = sorted(own, key=lambda each: -each.weight)[:_MOST_CANDIDATES]
    firm = [each for each in own if each.is_firm]
    if len(firm) <= takers:
        return own
    ranks = {each: _PREFERRED * preference(utterance, each.place) for each in own}
    if len({ranks[each] for each in firm}) == 1:
        apart = [each.place for each in others if each.is_firm and not any(map(each.overlaps, own))]
        ranks = {each: _HINTED * prominence(utterance, each.place, apart) for each in own}
    if takers == 1 and own[0].slot.direction is None and any(each.heading > 1 for each in firm):
        # In "from A to B", A is given up.
        ranks = {each: rank - _PREFERRED * (each.heading < -2) for each, rank in ranks.items()}
    top = max(ranks[each] for each in firm)
    return [
        replace(e, weight=e.weight - min(max(top - ranks[e], 0), 1.5 * _PREFERRED)) for e in own
    ]


def _order(candidate: Candidate, chosen: Choice, table: Table) -> float:
    """People tend to give like values in the order of the table's columns."""
    rivals = [chosen[slot] for slot in table.rivals[candidate.slot] if slot in chosen]
    if candidate.slot.names and any(_only_repeats(candidate, rival) for rival in rivals):
        return -math.inf
    return sum(_IN_ORDER for rival in rivals if rival.place.start < candidate.place.start)


def _only_repeats(candidate: Candidate, rival: Candidate) -> bool:
    """A name that is said twice fills two inputs only if cues give it to each."""
    is_same = [v.text for v in candidate.values] == [v.text for v in rival.values]
    return is_same and min(candidate.weight, rival.weight) <= SURE


def _fill(utterance: Utterance, slot: Slot, odds: list[tuple[float, Choice]]) -> Fill | None:
    total = sum(share for share, _ in odds)
    shares: dict[object, float] = defaultdict(float)
    examples: dict[object, Candidate] = {}
    for share, chosen in odds:
        if each := chosen.get(slot):
            # Two equal counts of different things, as in "2 adults and 2 children", are two values.
            counted = utterance.key(each.place.stop) if not slot.names and slot.unit is None else ""
            key = each.values, each.grade, counted
            shares[key] += share / total
            examples.setdefault(key, each)
    if sum(shares.values()) <= 1 - ENOUGH:
        return None
    ranked = sorted(shares, key=lambda key: -shares[key])
    best = examples[ranked[0]]
    said = utterance.quote(best.place)
    if shares[ranked[0]] >= ENOUGH:
        return Fill(Evidence[best.grade.name], best.values, said)
    likely = [examples[key] for key in ranked if shares[key] > (1 - ENOUGH) / 3]
    values = [value for each in likely if each.grade != Grade.UNLISTED for value in each.values]
    listed = tuple(dict.fromkeys(value for value in values if value.codes))
    return Fill(
        Evidence.INFERRED if listed else Evidence.UNCLEAR, listed, said if len(likely) == 1 else ""
    )
