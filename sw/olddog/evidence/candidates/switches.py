"""Candidates for an input that is yes or no. Its own name is the word that people use."""

import re
from collections.abc import Iterator

from ..cues.stance import is_denied, preference
from ..cues.utterance import Utterance
from ..recognisers.words import is_english, stem
from ..slots import Slot, Table
from ..values import of_name
from .candidate import LIKELY, POSSIBLE, SURE, UNLIKELY, Candidate, Grade

YES = re.compile(r"yes|yeah|yep|yup|true|y|correct|right|sure|ok|okay|exactly")
NO = re.compile(r"no|nope|nah|false|n|none")
_STATED = re.compile(
    rf"(?:(?:[:=?-]|is|\( \w / \w \) :?) )?(?P<word>yes|y|true|1|{NO.pattern}|0)(?: \W|$)"
)
_ONE = frozenset(["one", "single", "1", "mono"])
_SEVERAL = frozenset(["two", "double", "2", "dual", "both", "multi"])
_UNSURE = re.compile(r"\b(?:whether|not sure|don't know|dunno|might|maybe|do i (?:need|have) to)\b")


def switch_candidates(utterance: Utterance, slot: Slot, table: Table) -> Iterator[Candidate]:
    assert slot.yes_and_no
    yes, no = (of_name(slot.field, name) for name in slot.yes_and_no)
    others = table.asked_for.union(*(each.header for each in table.slots if each is not slot))
    index = 0
    while index < len(utterance.keys):
        key, stop = utterance.keys[index], index + 1
        is_negated = _without_prefix(key, slot)
        if is_negated or utterance.stems[index] in slot.header - others or _is_a_slip(key, slot):
            while utterance.key(stop + (gap := utterance.key(stop) == "-")) and (
                utterance.stems[stop + gap] in slot.header
            ):
                stop += gap + 1
            yield _of_its_name(utterance, slot, range(index, stop), is_negated)
        elif YES.fullmatch(key) or NO.fullmatch(key):
            value = yes if YES.fullmatch(key) else no
            yield Candidate(slot, range(index, stop), (value,), UNLIKELY - 1)
        index = stop


def _of_its_name(utterance: Utterance, slot: Slot, place: range, is_negated: bool) -> Candidate:
    assert slot.yes_and_no
    yes, no = (of_name(slot.field, name) for name in slot.yes_and_no)
    if stated := _STATED.match(utterance.joined(range(place.stop, place.stop + 9))):
        is_no = NO.fullmatch(stated["word"]) or stated["word"] == "0"
        length = len(stated.string[: stated.end("word")].split())
        return Candidate(
            slot, range(place.start, place.stop + length), (no if is_no else yes,), SURE + 3
        )
    following = utterance.joined(utterance.after(place))
    is_negated |= bool(re.match(r"(?:- )?(?:free|less)\b", following))
    is_no = is_negated != is_denied(utterance, place)
    values = (no if is_no else yes,)
    is_whole = slot.header <= {utterance.stems[index] for index in place} or is_negated
    # "There is one, but …" goes on to say that it does not count.
    is_hedged = utterance.key(utterance.after(place).stop) == "but"
    is_past = (preference(utterance, place) < 0 or is_hedged) and not is_no
    if is_past or _UNSURE.search(utterance.joined(utterance.before(place))):
        return Candidate(slot, place, values, 2, Grade.INFERRED)
    if is_whole or not _is_modified(utterance, place, slot):
        return Candidate(slot, place, values, SURE if is_whole else LIKELY)
    # Another word in place of part of the name often makes its opposite.
    modifier = utterance.key(place.start - 1 - (utterance.key(place.start - 1) == "-"))
    for own, opposite in (_ONE, _SEVERAL), (_SEVERAL, _ONE):
        if own & set(slot.label.lower().split()) and modifier in own | opposite:
            is_no = is_denied(utterance, range(place.start - 1, place.stop)) != (
                modifier in opposite
            )
            return Candidate(slot, place, (no if is_no else yes,), LIKELY)
    return Candidate(slot, place, (yes if is_no else no,), POSSIBLE + 1, Grade.INFERRED)


def _is_a_slip(key: str, slot: Slot) -> bool:
    from rapidfuzz.distance import OSA

    words = (word for word in slot.label.lower().split() if len(word) > 4 and word[0] == key[0])
    return any(OSA.distance(key, word) == 1 for word in words) and not is_english(key)


def _without_prefix(key: str, slot: Slot) -> bool:
    bare = re.sub(r"^(?:non|un)", "", key)
    return bare != key and stem(key) not in slot.header and stem(bare) in slot.header


def _is_modified(utterance: Utterance, place: range, slot: Slot) -> bool:
    index = place.start - 1 - (utterance.key(place.start - 1) == "-")
    is_word = index >= 0 and (
        utterance.words[index].is_content or utterance.keys[index] in _ONE | _SEVERAL
    )
    return is_word and (utterance.stems[index] not in slot.cues or utterance.keys[index] in _ONE)
