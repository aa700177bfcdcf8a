"""Puts a query to the socket."""

from collections.abc import Callable
from dataclasses import dataclass, field

from olddog_sim.reference.trigger import Trigger

from ...evidence.decision import Query
from ...evidence.slots import Table
from ...prompting.styles import NamedArrow, field_label
from ...runtime.spans import Span
from ..reply import Reply


@dataclass
class Lookup:
    """A query, what it forced, the device's clock count by then, and a model's prose after it."""

    query: Span
    trigger: Trigger
    clocks: int | None
    prose: list[Span] = field(default_factory=list)


def look_up(
    reply: Reply, table: Table, query: Query | None, write: Callable[[str, str], Span]
) -> list[Lookup]:
    """With no `query`, the live state and then its answer. Nothing is shown yet.

    `write` is given what these lookups have added to the reply so far, and the text to add next.
    """
    socket, explainer, lookups, written = reply.socket, reply.explainer, [], ""
    style = NamedArrow(table.implant, ascii=socket.ascii, says_implant=len(socket.implants) > 1)
    explainer.start_reply()
    try:
        for text in _texts(table, query, style):
            span = write(written, text)
            forced = socket.feed(text.encode(errors="replace")).forced.decode(errors="replace")
            explainer.follow(text)
            lookups.append(Lookup(span, trigger := explainer.explain(forced), socket.clocks))
            written += text + forced
            if trigger.fault:
                break
    finally:
        socket.end_reply()
    return lookups


def _texts(table: Table, query: Query | None, style: NamedArrow) -> list[str]:
    arrow = style.spelled(" →")
    if query is None:
        return [style.spelled("⟦state⟧") + arrow, arrow]
    terms = (field_label(slot.field) + query[slot].text for slot in table.slots if slot in query)
    return [style.query("; ".join(terms)) + arrow]
