"""A reply that a model wrote freely, held back until its queries have been checked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from olddog_implants.schema.notation import name_key, unescape
from olddog_implants.schema.terms import written_values
from olddog_sim.reference.trigger import Kind, Trigger

from ..evidence.opinion import NOT_GIVEN
from ..evidence.slots import Slot, Table
from ..evidence.splitting import MOST_QUESTIONS
from ..evidence.values import written
from ..runtime.spans import Span

_SURE = 0.97


@dataclass
class Lookup:
    """A query from its opening bracket on, what it forced, and the prose after that."""

    query: str
    trigger: Trigger
    prose: list[Span] = field(default_factory=list)


class Draft:
    """It is also the opinion of a model that cannot rank: what the model wrote, it believes."""

    def __init__(self, events: Iterable[Span | Trigger]) -> None:
        self.prose: list[Span] = []
        self.lookups: list[Lookup] = []
        for event in events:
            prose = self.lookups[-1].prose if self.lookups else self.prose
            if isinstance(event, Span):
                prose.append(event)
                continue
            text = "".join(span.text for span in prose)
            start = max(text.rfind("⟦"), text.rfind("[["), 0)
            prose[:] = [Span(text[:start].rstrip())] if text[:start].strip() else []
            self.lookups.append(Lookup(text[start:], event))
            if len(self.lookups) > MOST_QUESTIONS or not text[start:].strip(" →->") and event.fault:
                break

    @property
    def queries(self) -> list[Lookup]:
        return [
            each
            for each in self.lookups
            if each.trigger.kind == Kind.NAMED_ARROW and each.trigger.written
        ]

    def is_lookup(self, table: Table) -> float:
        return float(bool(self.lookups))

    def rank(
        self, table: Table, slot: Slot, options: Sequence[str], others: Mapping[Slot, str]
    ) -> list[float] | None:
        texts = [
            text
            for each in self.queries
            for _, text in written_values([slot.field], each.trigger.written or "")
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


def _is_same(slot: Slot, option: str, text: str) -> bool:
    codes = written(slot.field, option).codes
    return name_key(unescape(option)) == name_key(text) or (
        bool(codes) and codes == written(slot.field, text).codes
    )
