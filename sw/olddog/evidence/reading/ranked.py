"""Where the cues leave an input open, the model's odds are added to theirs."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..candidates.candidate import Candidate
from ..cues.utterance import Utterance
from ..opinion import Opinion
from ..slots import Slot, Table
from .assignment import assign

_TRUST = 0.5  # in the model's odds, beside the cues'
_MOST_SWAY = 2.5
_LEAST_SHARE = 1e-9


def ranked(
    utterance: Utterance, table: Table, candidates: list[Candidate], opinion: Opinion
) -> list[Candidate]:
    for slot in table.slots:
        fills, chosen = assign(utterance, table, candidates)
        own = [each for each in candidates if each.slot is slot and each.weight > 0 and each.values]
        if len(own) < 2 or slot not in fills or fills[slot].is_given:
            continue
        spellings = [{each.values[0].text, utterance.quote(each.place)} for each in own]
        options = sorted(set().union(*spellings))
        others = {other: each.values[0].text for other, each in chosen.items() if each.values}
        if (shares := opinion.rank(table, slot, options, others)) is None:
            continue
        odds = [sum(shares[options.index(text)] for text in some) for some in spellings]
        sway = dict(zip(own, _sways(odds), strict=True))
        if not _may_follow_the_text(table, slot, sway):
            candidates = [replace(e, weight=e.weight + sway.get(e, 0)) for e in candidates]
    return candidates


def _sways(shares: Sequence[float]) -> list[float]:
    """What each candidate's weight loses. The model's favourite loses nothing."""
    odds = [share + _LEAST_SHARE for share in shares]
    best = max(odds)
    return [max(_TRUST * math.log(each / best), -_MOST_SWAY) for each in odds]


def _may_follow_the_text(table: Table, slot: Slot, sway: dict[Candidate, float]) -> bool:
    """A model tends to fill like inputs in the order of the text, which then shows nothing."""
    if not (rivals := table.rivals[slot]):
        return False
    first = min(sway, key=lambda each: each.place.start)
    return not sway[first] or table.slots.index(slot) > table.slots.index(rivals[0])
