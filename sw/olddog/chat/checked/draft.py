"""A reply that a model wrote freely, held back until its queries have been checked."""

from collections.abc import Mapping, Sequence
from contextlib import closing

from olddog_implants.errors import Fault
from olddog_implants.schema.notation import name_key, unescape
from olddog_implants.schema.terms import NOT_GIVEN
from olddog_sim.reference.trigger import Kind

from ...evidence.decision import Query
from ...evidence.reading.splitting import MOST_QUESTIONS
from ...evidence.slots import Slot, Table
from ...evidence.values import written
from ...runtime.driver import Driver
from ...runtime.spans import Span
from ..reply import Reply
from ..written import table_of, values_in
from .lookups import Lookup

_SURE = 0.97


class Draft:
    """It is also the opinion of a model that cannot rank: what the model wrote, it believes."""

    def __init__(self, reply: Reply, driver: Driver, tables: Sequence[Table]) -> None:
        self._tables = tables
        self.prose: list[Span] = []
        self.lookups: list[Lookup] = []
        prose, passed = self.prose, 0
        with closing(reply.follow(driver)) as events:
            for event in events:
                if isinstance(event, Span):
                    prose.append(event)
                    continue
                text = "".join(span.text for span in prose).encode()
                start = max(event.start - passed, 0)
                before, query = (p.decode(errors="replace") for p in (text[:start], text[start:]))
                prose[:] = [Span(before)] if before.strip() else []
                self.lookups.append(Lookup(Span(query), event, reply.socket.clocks))
                prose, passed = self.lookups[-1].prose, passed + len(text)
                if len(self.lookups) > MOST_QUESTIONS or event.fault is Fault.SYNTAX:
                    break
        # The limit counts only if the draft's prose is shown.
        self.cut_short, reply.cut_short = driver.cut_short, None
        if self.cut_short and self.lookups:
            prose.clear()

    @property
    def queries(self) -> list[Lookup]:
        return [
            each
            for each in self.lookups
            if each.trigger.kind == Kind.NAMED_ARROW and each.trigger.written
        ]

    def lookup_of(self, table: Table, query: Query) -> Lookup | None:
        """One that read the address that the evidence gives."""
        for lookup in self.queries if len(query) == len(table.slots) else ():
            address = lookup.trigger.inputs
            if lookup.trigger.implant is not table.implant or address is None:
                continue
            if all(slot.field.extract(address) in value.codes for slot, value in query.items()):
                return lookup
        return None

    def is_lookup(self, table: Table) -> float:
        return float(bool(self.lookups))

    def rank(
        self, table: Table, slot: Slot, options: Sequence[str], others: Mapping[Slot, str]
    ) -> list[float] | None:
        texts = [
            text
            for each in self.queries
            if table_of(self._tables, each.trigger) is table
            for own, text in values_in(table, each.trigger)
            if own is slot
        ]
        chosen = [any(_is_same(slot, option, text) for text in texts) for option in options]
        stands_in = any(
            _is_same(slot, each, text)
            for each in (NOT_GIVEN, others.get(slot, ""))
            for text in texts
        )
        if stands_in or not any(chosen):
            return None  # leaving a value out is what a careless model does
        return [_SURE if is_chosen else (1 - _SURE) / len(options) for is_chosen in chosen]

    def are_shunned(self, table: Table, slot: Slot) -> None:
        return None

    def meaning(self, table: Table, slot: Slot, phrase: str) -> tuple[str, float]:
        return "", 0.0


def _is_same(slot: Slot, option: str, text: str) -> bool:
    codes = written(slot.field, option).codes
    return name_key(unescape(option)) == name_key(text) or (
        bool(codes) and codes == written(slot.field, text).codes
    )
