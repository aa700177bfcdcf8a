"""The words that follow a forced answer: the model's if they hold, and otherwise the host's."""

from collections.abc import Sequence

from olddog_implants.schema.notation import escape
from olddog_sim.reference.trigger import Trigger

from ..evidence.decision import Query
from ..evidence.retelling import tells
from ..evidence.slots import Slot, Table
from ..evidence.values import of_input, written
from ..evidence.wording import answer_sentence, holds_for
from ..runtime.spans import Span
from .reply import Reply, Spans
from .written import defaults_used, values_in


def query_of(table: Table, trigger: Trigger) -> Query:
    """A number keeps its own spelling, since a code at an open end stands for many."""
    assert trigger.inputs is not None
    query = {slot: of_input(slot.field, slot.field.extract(trigger.inputs)) for slot in table.slots}
    for slot, text in values_in(table, trigger) + defaults_used(table, trigger):
        if not slot.field.vocabulary:
            query[slot] = written(slot.field, escape(text))
    return query


def retell(
    reply: Reply,
    table: Table,
    query: Query,
    word: int,
    prose: Sequence[Span] = (),
    idle: frozenset[Slot] = frozenset(),
) -> Spans:
    given = {slot: value for slot, value in query.items() if slot not in idle}
    if tells(table, given, word, "".join(span.text for span in prose)):
        yield from reply.show(prose)
        yield from reply.say(f"(That is for {holds_for(given)}.)" if given else "")
    else:
        yield from reply.say(answer_sentence(table, query, word, idle))
