"""Explains a forced answer, which is exact only for the query that the model chose to write."""

from dataclasses import dataclass, replace

from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import escape
from olddog_implants.schema.terms import spell_value
from olddog_sim.reference.trigger import Kind, Trigger, fault_in

from .doubts import Doubts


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
    fields = trigger.implant.schema.inputs
    return Answer(
        text, "; ".join(f"{escape(f.name)}: {_as_read(f, f.extract(address))}" for f in fields)
    )


def _as_read(field: Field, code: int) -> str:
    """The code at an open end stands for every value beyond it."""
    value, scale = spell_value(field, code), field.scale
    if scale and scale.open_below and code == 0:
        return f"<= {value}"
    if scale and scale.open_above and code == field.top:
        return f">= {value}"
    return value
