"""Candidates for an input that is yes or no. Its own name is the word that people use."""

import re
from collections.abc import Iterator

from ..cues.answers import NO, answer_at
from ..cues.stance import is_denied, is_unreal, preference
from ..cues.utterance import Utterance
from ..recognisers.words import stem
from ..slots import Slot, Table
from ..values import of_name
from .candidate import FIRM, LIKELY, SURE, UNLIKELY, Candidate, Grade

_STATED = re.compile(
    rf"(?:(?:\? )?(?:[:=?-]|is|\( \w / \w \) :?) )?(?P<word>yes|y|true|1|{NO.pattern}|0)(?: \W|$)"
)
_UNSURE = re.compile(r"\b(?:whether|not sure|don't know|dunno|with and without|with or without)\b")
_OPPOSITES = [
    tuple(frozenset(side.split()) for side in pair.split("/"))
    for pair in (
        "one single 1 mono/two double 2 dual both multi",
        "day daytime/night overnight",
        "weekday midweek/weekend",
        "indoor inside/outdoor outside",
        "online/offline",
        "full/part",
    )
]


def switch_candidates(utterance: Utterance, slot: Slot, table: Table) -> Iterator[Candidate]:
    others = table.asked_for.union(*(each.header for each in table.slots if each is not slot))
    index = 0
    while index < len(utterance.keys):
        key, stop = utterance.keys[index], index + 1
        is_negated = _is_negated(key, slot)
        if " " in slot.label and key == slot.label.lower().replace(" ", ""):
            yield _candidate(
                slot, range(index, stop), not is_denied(utterance, range(index, stop)), SURE
            )
        elif is_negated or utterance.stems[index] in slot.header - others:
            while utterance.key(stop + (gap := utterance.key(stop) == "-")) and (
                utterance.stems[stop + gap] in slot.header
            ):
                stop += gap + 1
            yield _of_its_name(utterance, slot, table, range(index, stop), is_negated)
        else:
            yield from _answer(utterance, slot, index)
        index = stop


def bit_candidates(utterance: Utterance, slot: Slot) -> Iterator[Candidate]:
    """A column of 0 and 1 may be a count, so only a yes or a no is taken for one of them."""
    for index in range(len(utterance.keys)):
        yield from _answer(utterance, slot, index)


def _answer(utterance: Utterance, slot: Slot, index: int) -> Iterator[Candidate]:
    if (is_yes := answer_at(utterance, index)) is not None:
        yield _candidate(slot, range(index, index + 1), is_yes, UNLIKELY - 1)


def _of_its_name(
    utterance: Utterance, slot: Slot, table: Table, place: range, is_negated: bool
) -> Candidate:
    if stated := _STATED.match(utterance.joined(range(place.stop, place.stop + 9))):
        length = len(stated.string[: stated.end("word")].split())
        is_yes = not NO.fullmatch(stated["word"]) and stated["word"] != "0"
        return _candidate(slot, range(place.start, place.stop + length), is_yes, SURE + 3)
    after = utterance.after(place)
    is_negated |= bool(re.match(r"(?:- )?(?:free|less)\b", utterance.joined(after)))
    lead = place.start - 1 - (utterance.key(place.start - 1) == "-")
    is_whole = slot.header <= {utterance.stems[index] for index in place} or is_negated
    likeness = None if is_whole else _likeness(utterance.key(lead), slot)
    if likeness is not None:
        place, is_whole, is_negated = range(lead, place.stop), True, not likeness
    is_yes = is_negated == is_denied(utterance, place)
    # "There is one, but …" goes on to say that it does not count.
    is_hedged = utterance.key(after.stop) == "but" or preference(utterance, place) < 0
    is_doubtful = bool(_UNSURE.search(utterance.joined(utterance.before(place))))
    is_doubtful |= utterance.key(place.stop) in (":", "=")  # a label with some other value
    is_doubtful |= is_yes and (
        is_hedged or is_unreal(utterance, place) or _is_of_others(utterance, slot, place)
    )
    if not is_whole:
        # Another word in place of part of the name may make its opposite, or something else.
        is_doubtful |= utterance.key(lead) in ("last", "this", "that", "next", "good")
        is_first = utterance.stems[place.start] == stem(slot.label.lower().split()[0])
        beside = after[:1] if is_first else range(max(lead, 0), lead + 1)
        is_doubtful |= any(
            utterance.words[at].is_content and utterance.stems[at] not in table.topic
            for at in beside
        )
    weight = FIRM if is_doubtful else SURE if is_whole else LIKELY
    return _candidate(slot, place, is_yes, weight, is_doubtful)


def _candidate(
    slot: Slot, place: range, is_yes: bool, weight: float, is_doubtful: bool = False
) -> Candidate:
    yes, no = slot.yes_and_no or ("1", "0")
    value = of_name(slot.field, yes if is_yes else no)
    return Candidate(slot, place, (value,), weight, Grade.INFERRED if is_doubtful else Grade.QUOTED)


def _likeness(key: str, slot: Slot) -> bool | None:
    """Whether a word means the same as one in the input's name, or the opposite."""
    words = set(slot.label.lower().split())
    for pair in _OPPOSITES:
        for own, opposite in pair, pair[::-1]:
            if own & words and key in own | opposite:
                return key in own
    return None


def _is_of_others(utterance: Utterance, slot: Slot, place: range) -> bool:
    """ "I teach students" does not make me one, as "we are students" does."""
    key, lead = utterance.keys[place[-1]], utterance.before(place)[-1:]
    is_plural = key.endswith("s") and key[:-1] == slot.label.lower()
    return is_plural and any(utterance.words[index].is_content for index in lead)


def _is_negated(key: str, slot: Slot) -> bool:
    bare = re.sub(r"^(?:non|un)", "", key)
    return bare != key and stem(key) not in slot.header and stem(bare) in slot.header
