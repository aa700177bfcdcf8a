"""Candidates for a column of currency codes, by a currency's name or sign."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from olddog_implants.support.unit_names import WORDLIKE_CURRENCIES, units_at

from ..cues.utterance import Utterance
from ..slots import Slot
from ..values import of_name
from .candidate import SURE, Candidate, Grade

_START = re.compile(r"(?<![^\W\d])[^\W\d]|[^\w\s]")


def currency_candidates(utterance: Utterance, slot: Slot) -> Iterator[Candidate]:
    """A shared name, such as "dollars", is asked about."""
    text, reached = utterance.text, 0
    for match in _START.finditer(text):
        units, end = units_at(text, match.start()) if match.start() >= reached else ((), 0)
        codes = [code for unit in units if unit.is_money for code in unit.meanings]
        said = text[match.start() : end]
        if (
            not codes
            or (said.lower() in WORDLIKE_CURRENCIES and not said.isupper())
            or (len(said) < 3 and said.isalpha())
        ):
            continue
        reached, place = end, utterance.place(match.start(), end)
        listed = tuple(value for code in codes if (value := of_name(slot.field, code)).codes)
        if not listed:
            yield Candidate(slot, place, (of_name(slot.field, said),), SURE, Grade.UNLISTED)
        else:
            is_plain = len(listed) == 1 and listed[0].text.upper() == codes[0]
            yield Candidate(slot, place, listed, SURE, Grade.QUOTED if is_plain else Grade.INFERRED)


def apart_from(currencies: Sequence[Candidate], number: Candidate) -> Candidate:
    """In "300 EUR", the number and the currency go to different inputs."""
    taken = {index for each in currencies for index in each.place}
    own = [index for index in number.place if index not in taken]
    return replace(number, place=range(own[0], own[-1] + 1)) if own else number
