"""Candidates for an input that holds a time of day."""

import re
from collections.abc import Iterator

from ..cues.utterance import Utterance
from ..recognisers.times import find_times
from ..slots import Slot
from ..values import of_code
from .candidate import LIKELY, POSSIBLE, SURE, Candidate, Grade

_NOT_THEN = re.compile(
    r"\b(?:after|before|by|until|till|than|between|around|about|roughly|approximately|ish|since"
    r"|least|latest|earliest|within|past|half|\d+ to|five to|ten to|twenty to)$"
)
_ELSEWHERE = re.compile(
    r"(?:utc|gmt|z|(?:[cewmp]|ce|we|ee|b|i|j|ae)[sd]?t|\w+ time|[-–+]|ish|or (?:so|later|earlier)"
    r"|onwards?|to \d+|thirty|fifteen|forty|twenty|fifty|ten|oh|\d\d)(?: |$)"
)


def time_candidates(utterance: Utterance, slot: Slot) -> Iterator[Candidate]:
    """A bound, an estimate and a time in another zone give no value, so the user is asked."""
    step = slot.field.scale.time if slot.field.scale else 1
    for moment in find_times(utterance.text):
        place = utterance.place(moment.start, moment.end)
        after = utterance.after(place)
        ends = not after or not utterance.words[after.start].is_content
        weight = SURE if not moment.is_bare else LIKELY if moment.follows_at and ends else POSSIBLE
        is_vague = _NOT_THEN.search(utterance.joined(utterance.before(place)))
        if is_vague or _ELSEWHERE.match(utterance.joined(after)) or not moment.seconds:
            if moment.seconds or not moment.is_bare:
                yield Candidate(slot, place, (), weight, Grade.UNCLEAR)
            continue
        # One between two steps has both its neighbours.
        steps = (end for at in moment.seconds for end in (at // step, -(-at // step)))
        codes = dict.fromkeys(each % (slot.field.last_code + 1) for each in steps)
        grade = Grade.QUOTED if weight > POSSIBLE or moment.follows_at else Grade.INFERRED
        yield Candidate(slot, place, tuple(of_code(slot.field, c) for c in codes), weight, grade)
