"""A listed name within an unlisted one: South Sudan is not Sudan."""

import re
from collections.abc import Collection

from ..cues.utterance import Utterance
from ..recognisers.words import stems
from ..slots import Kind, Table
from .candidate import Candidate, Grade

# Beside a name, these make another thing of it.
_QUALIFIES = re.compile(
    r"(?:north|south|east|west)(?:ern)?|upper|lower|greater|extra|super|ultra|semi|premium|mini"
    r"|pre|ex"
)
_ARTICLES = ("a", "an", "the", "my", "our", "old", "new")
_QUALIFIES_AFTER = re.compile(r"plus|\+|pro|max|lite|xl|mini|ultra|north|south|east|west")


def is_part_of_more(
    utterance: Utterance, candidate: Candidate, table: Table, taken: Collection[int]
) -> bool:
    place = candidate.place
    if candidate.slot.kind not in (Kind.NAME, Kind.FLAGS) or candidate.grade == Grade.UNLISTED:
        return False
    left = place.start - 1 - (utterance.key(place.start - 1) == "-")
    right = place.stop
    is_name = candidate.slot.kind == Kind.NAME

    def is_free(index: int, clause: range) -> bool:
        return index in clause and index not in taken and utterance.stems[index] not in table.topic

    if is_free(left, utterance.before(place)):
        word = utterance.words[left]
        is_a_verb = word.key.endswith(("ing", "ed")) and utterance.key(left - 1) not in _ARTICLES
        if (is_name and _QUALIFIES.fullmatch(word.key)) or _is_one_title(utterance, left, place):
            return True
        if candidate.is_loose and word.is_content and not is_a_verb:
            return True
    if is_free(right, utterance.after(place)):
        word = utterance.words[right]
        is_a_sum = word.key in ("plus", "+") and bool(utterance.after(range(right, right + 1)))
        if is_name and _QUALIFIES_AFTER.fullmatch(word.key) and not is_a_sum:
            return True
        goes_on = candidate.is_loose and word.is_content and not _is_the_head(utterance, candidate)
        return goes_on or _is_one_title(utterance, right, place)
    return False


def _is_the_head(utterance: Utterance, candidate: Candidate) -> bool:
    """Whether the words end the name, so that what follows them is no part of it."""
    last = utterance.stems[candidate.place[-1]]
    return all(last in list(stems(value.text))[-1:] for value in candidate.values)


def _is_one_title(utterance: Utterance, index: int, place: range) -> bool:
    own, word = utterance.words[place.start].text, utterance.words[index]
    is_title = own[0].isupper() and not own.isupper() and word.text[1:].islower()
    return is_title and word.is_content and utterance.is_proper(index)
