"""Explains a forced answer, which is exact only for the query that the model chose to write."""

from dataclasses import dataclass, replace

from olddog_sim.reference.trigger import Kind, Trigger, fault_in

from ..evidence.values import of_input
from ..prompting.styles import field_label, implant_label
from .doubts import Doubts
from .written import implant_named


@dataclass(frozen=True)
class Answer:
    """What the socket forced, and for a named query, that query in the implant's own spelling.

    `notes` give the cause of a fault, or a reason to doubt the query. `clocks` were spent since
    the previous answer or the start of the reply; they are None on a device that is not RTL.
    """

    text: str
    query: str | None = None
    notes: tuple[str, ...] = ()
    clocks: int | None = None

    @property
    def is_fault(self) -> bool:
        return fault_in(self.text) is not None


def explain(trigger: Trigger, doubts: Doubts, forced: str, state: int | None) -> Answer:
    """For a query that nobody checked. `forced` is what the socket wrote before it in the reply."""
    answer = as_understood(trigger)
    if answer.notes:
        return replace(answer, notes=(*answer.notes, *doubts.suggestions(trigger)))
    if answer.query in (None, "state"):
        return answer
    return replace(answer, notes=tuple(doubts.notes(trigger, forced, state)))


def as_understood(trigger: Trigger) -> Answer:
    text, address = trigger.forced.strip(), trigger.inputs
    if trigger.kind == Kind.STATE:
        return Answer(text, "state")
    if trigger.implant is None or address is None:
        return Answer(text, None, (trigger.cause,) if trigger.cause else ())
    lead = implant_label(trigger.implant) if implant_named(trigger) else ""
    fields = trigger.implant.schema.inputs
    return Answer(
        text,
        lead + "; ".join(field_label(f) + of_input(f, f.extract(address)).text for f in fields),
    )
