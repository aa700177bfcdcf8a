"""Candidates for the inputs that an IP address can go to."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from olddog_implants.schema.notation import WORD_BITS

from ..cues.utterance import Utterance
from ..headers import fits_addresses
from ..recognisers.addresses import Address
from ..slots import Kind, Slot, Table
from ..values import of_name
from .candidate import LIKELY, POSSIBLE, Candidate, Grade

_RANGE = ("-", "–", ". .", "through")


def address_candidates(
    utterance: Utterance, addresses: Sequence[Address], table: Table
) -> Iterator[Candidate]:
    """One that is malformed, or of the other family, must not leave an earlier one in use."""
    slots = [slot for slot in table.slots if fits_addresses(slot.field)]
    likely = [slot for slot in slots if slot.holds_addresses] or slots
    places = [utterance.place(each.start, each.end) for each in addresses]
    for address, place in zip(addresses, places, strict=True):
        said = utterance.text[address.start : address.end]
        if not slots and address.bits == WORD_BITS:
            yield from _as_a_word(said, place, table)
        for slot in [slot for slot in slots if slot.field.bits == address.bits] or slots:
            # Another table may take that family, and `::` may be mere punctuation.
            is_likely = slot in likely and slot.field.bits == address.bits and said != "::"
            weight = LIKELY if is_likely else POSSIBLE
            if address.value is None or _ends_a_range(utterance, place, places, slot):
                yield Candidate(slot, place, (), weight, Grade.UNCLEAR)
            elif slot.field.bits > address.bits:
                mapped = of_name(slot.field, f"::ffff:{said}")
                yield Candidate(slot, place, (mapped,), weight, Grade.INFERRED)
            else:
                yield Candidate(slot, place, (of_name(slot.field, said),), weight)
        for slot in (slot for slot in table.slots if slot.lists_addresses):
            if not (value := of_name(slot.field, said)).codes:
                yield Candidate(slot, place, (value,), LIKELY, Grade.UNLISTED)


def _as_a_word(said: str, place: range, table: Table) -> Iterator[Candidate]:
    """A query may write any whole number with dots."""
    for slot in (slot for slot in table.slots if slot.kind == Kind.NUMBER and not slot.unit):
        if (value := of_name(slot.field, said)).codes:
            yield Candidate(slot, place, (value,), POSSIBLE)


def _ends_a_range(utterance: Utterance, place: range, places: Sequence[range], slot: Slot) -> bool:
    """ "A to B" is one only for an input that is neither a source nor a destination."""
    joints = _RANGE if slot.direction else (*_RANGE, "to")
    for first, second in (pair for pair in pairwise(places) if place in pair):
        gap = utterance.joined(range(first.stop, second.start))
        if gap in joints or (gap == "and" and utterance.key(first.start - 1) == "between"):
            return True
    return False
