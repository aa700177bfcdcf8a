"""Candidates for an input that holds a string of digits, such as a telephone number."""

import re
from collections.abc import Iterator

from ..cues.utterance import Utterance
from ..slots import Kind, Slot, Table
from ..values import written
from .candidate import BARE, POSSIBLE, SURE, Candidate, Grade

_GROUP = r"(?:[0-9]+|\([0-9]+\))"
_DIGITS = re.compile(rf"(?<![\w.,:])\+?{_GROUP}(?:[ .-]?\([0-9]+\)|(?:[ .-]|(?<=\)))[0-9]+)*")
_TRUNK_PREFIX = "(0)"  # dialled only from inside the country
_LONG = 7  # digits


def digit_string_candidates(utterance: Utterance, slot: Slot, table: Table) -> Iterator[Candidate]:
    """Groups make one string. That is a guess unless it starts as a telephone number does."""
    has_rivals = any(each.kind in (Kind.NUMBER, Kind.TIME, Kind.DATE) for each in table.slots)
    for match in _DIGITS.finditer(utterance.text):
        said, following = match[0], utterance.text[match.end() : match.end() + 2]
        digits = re.sub(r"\D", "", said)
        is_dialled = said[0] in "+(0" and len(digits) > 1 and not said.startswith("0.")
        is_odd = _TRUNK_PREFIX in said or re.match(r"\w|[,:/]\d", following)
        is_plain = not is_odd and (is_dialled or said == digits)
        is_telling = is_dialled or (len(digits) >= _LONG and (said == digits or not has_rivals))
        weight = SURE if is_telling else POSSIBLE if has_rivals or is_odd else BARE
        value = written(slot.field, re.sub(r"\D", "", said.replace(_TRUNK_PREFIX, "")) or digits)
        place = utterance.place(*match.span())
        yield Candidate(slot, place, (value,), weight, Grade.QUOTED if is_plain else Grade.INFERRED)
