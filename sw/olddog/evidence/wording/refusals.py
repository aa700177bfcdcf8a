"""The sentences that say why there is no answer."""

from collections.abc import Iterator

from olddog_implants.errors import Fault
from olddog_implants.queries.partial import cases
from olddog_implants.schema.notation import unescape

from ..decision import Decision, Query
from ..reading.splitting import MOST_QUESTIONS
from ..recognisers.names import nearest_names
from ..slots import Kind
from .phrases import (
    MOST_CHOICES,
    holds_for,
    listed,
    shown_value,
    span,
)

TOO_MANY = f"That is more than {MOST_QUESTIONS} questions. Please ask fewer at a time."
NO_LOOKUP = "That is not a question for the table."
NOTHING_FOUND = "I cannot tell from that what to look up."
UNEXPLAINED = "The device's answer is not the one that the implant holds, so do not rely on it."
_FAULTS = {
    Fault.SYNTAX: "The query was malformed, so nothing was looked up",
    Fault.FIELD: "The query did not give each of the table's inputs once, so nothing was looked up",
    Fault.SIZE: "The query was too long for the socket, so nothing was looked up",
    Fault.NAME: "The query holds a name that is not in the table",
    Fault.RANGE: "The query holds a number or a date that the table cannot take",
    Fault.UNKNOWN: "No rule of the table covers the query",
    Fault.MISSING: "The query lacks a value, so please give it",
    Fault.WIDTH: "The table answers named queries only, so nothing was looked up",
    Fault.ADDRESS: "Nothing is mounted or set at the address that was read",
    Fault.LABEL: "The program jumps to a label that is missing or defined twice",
    Fault.LIMIT: "The program ran past its limit of instructions",
    Fault.DIVIDE: "The program divided by zero",
}
_MOST_RANGES = 64


def fault_sentence(fault: Fault, cause: str = "") -> str:
    return f"{_FAULTS[fault]}{f' ({cause})' if cause else ''}."


def refusal(decision: Decision) -> str:
    fills = decision.request.fills
    if not decision.about:
        known = {slot: fill.values[0] for slot, fill in fills.items() if fill.is_given}
        ranges = _covered_ranges(decision, known)
        return " ".join([f"No rule of the table covers {holds_for(known)}.", *ranges])
    (slot,) = decision.about
    value = fills[slot].values[0]
    if not slot.names:
        known = {s: v for s, v in decision.queries[0].items() if s is not slot}
        ranges = _covered_ranges(decision, {**known, slot: value})
        return " ".join(
            [f"The table does not cover {slot.label} {shown_value(slot, value)}.", *ranges]
        )
    said = fills[slot].said or unescape(value.text)
    if len(slot.names) <= MOST_CHOICES:
        others = f" It has {listed(slot.names)}."
    else:
        nearest = nearest_names(slot.names, said)
        others = (
            f" The nearest {'are' if nearest[1:] else 'is'} {listed(nearest)}." if nearest else ""
        )
    return f"The table has no “{said}” under {slot.label}.{others}"


def _covered_ranges(decision: Decision, query: Query) -> Iterator[str]:
    """For each number, the least and the greatest that a rule covers, given the other inputs."""
    implant = decision.request.table.implant
    for slot in (slot for slot in query if not slot.names and slot.kind != Kind.DIGITS):
        known = {s.name: v.codes[0] for s, v in query.items() if s is not slot and v.codes}
        found = (
            cases(implant, known, slot.name, _MOST_RANGES)
            if len(known) + 1 == len(decision.request.fills)
            else None
        )
        if found:
            whole = range(found[0][0].start, found[-1][0].stop)
            if not (query[slot].codes and query[slot].codes[0] in whole):
                yield f"It covers {span(slot, whole)}."
