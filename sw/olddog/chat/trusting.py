"""A reply under `trust="model"`: whatever query the model writes is answered."""

import re
from collections.abc import Sequence
from contextlib import closing

from olddog_implants.errors import Fault
from olddog_implants.schema.notation import name_key
from olddog_implants.schema.terms import NOT_GIVEN
from olddog_sim.reference.trigger import Kind, Trigger

from ..evidence.decision import Decision, Outcome, asking_anew
from ..evidence.retelling import contradicts
from ..evidence.slots import Table
from ..evidence.wording import fault_sentence, question
from ..runtime.driver import Driver
from ..runtime.spans import Span
from .reply import Reply, Spans
from .retelling import query_of, retell
from .setup import ChatOptions
from .turn import REFUSALS, outcome_of
from .written import table_of, values_in

# A model retells these as "not in the table", or writes them again and again.
_MALFORMED = (Fault.SYNTAX, Fault.FIELD, Fault.SIZE, Fault.MISSING, Fault.WIDTH)
_MOST_MALFORMED = 3  # in a row
_OPENING = re.compile(r"[⟦⟨<]|\[\[")
# A cause quotes the model, and a reader of the reply must not take that for a query.
_NOTATION = re.compile(r"[⟦⟧⟨⟩→∈∋✨]|\[\[|\]\]|->|-:|:-|==>")
_WHOLE_SENTENCES = re.compile(r".*(?:[.!?](?!\S)|\n)", re.DOTALL)


def trusting_reply(
    reply: Reply, driver: Driver, tables: Sequence[Table], options: ChatOptions
) -> Spans:
    """Prose that may have to be replaced is held back until the next trigger, or the end."""
    try:
        yield from _told(reply, driver, _Teller(reply, tables, options))
    finally:
        reply.outcomes = _outcomes(reply.triggers)


def _told(reply: Reply, driver: Driver, teller: "_Teller") -> Spans:
    text, offset = "", 0  # what the model wrote since the last trigger, and its bytes before that
    with closing(reply.follow(driver)) as events:
        for event in events:
            if isinstance(event, Span):
                text += event.text
                yield from reply.show([] if teller.is_holding else [event])
                continue
            if teller.is_holding and _is_a_loop(reply.triggers, event, text):
                break
            data = text.encode(errors="replace")
            cut = max(event.start - offset, 0)
            prose, query = (part.decode(errors="ignore") for part in (data[:cut], data[cut:]))
            yield from teller.before(query, prose, is_chained=_is_chained(event, text))
            yield from teller.answer(event)
            text, offset = "", offset + len(data)
    yield from teller.finish(text)


class _Teller:
    """Sees to the words that follow each answer."""

    def __init__(self, reply: Reply, tables: Sequence[Table], options: ChatOptions) -> None:
        self._reply, self._options = reply, options
        self._tables = tables
        self._untold: list[Trigger] = []

    @property
    def is_holding(self) -> bool:
        return any(map(self._is_worded, self._untold))

    def answer(self, trigger: Trigger) -> Spans:
        self._untold.append(trigger)
        return self._reply.show_answer(trigger)

    def before(self, query: str, prose: str, *, is_chained: bool) -> Spans:
        """Nothing may come between an answer and an arrow that takes it for its query."""
        if not self.is_holding:
            # What is left of a sentence leads up to the next query.
            told = _WHOLE_SENTENCES.match(prose)
            yield from self.finish(told[0] if told else "")
        elif is_chained:
            yield from self._reply.show([Span(prose + query)])
        else:
            yield from self.finish(prose.rstrip())
            yield from self._reply.show([Span(("\n" if "\n" in prose else " ") + query)])

    def finish(self, prose: str) -> Spans:
        was_held = self.is_holding
        untold, self._untold = self._untold, []
        for trigger in untold:
            own = prose if trigger is untold[-1] else ""
            if self._is_worded(trigger):
                yield from self._word(trigger, own)
            else:
                yield from self._reply.show([Span(own)] if was_held and own else [])
                self._check(trigger, own)

    def _is_worded(self, trigger: Trigger) -> bool:
        """Whether the host has a say in the words after it."""
        if trigger.fault in _MALFORMED and self._options.style == "named":
            return True
        return self._options.wording is not None and bool(trigger.fault or self._table(trigger))

    def _word(self, trigger: Trigger, prose: str) -> Spans:
        if trigger.fault == Fault.MISSING and (lacking := self._lacking(trigger)):
            self._reply.asked += lacking.request.asked
            yield from self._reply.say(question(lacking))
            return
        if trigger.fault:
            cause = "" if _NOTATION.search(trigger.cause) else trigger.cause
            yield from self._reply.say(fault_sentence(trigger.fault, cause))
            return
        table = self._table(trigger)
        assert table and trigger.outputs is not None
        own = [Span(prose)] if self._options.wording == "model" else []
        yield from retell(self._reply, table, query_of(table, trigger), trigger.outputs, own)

    def _lacking(self, trigger: Trigger) -> Decision | None:
        """A question for each input that the model did not know."""
        table = table_of(self._tables, trigger)
        if table is None:
            return None
        marked = (slot for slot, text in values_in(table, trigger) if name_key(text) == NOT_GIVEN)
        slots = [slot for slot in dict.fromkeys(marked) if NOT_GIVEN not in slot.names]
        return asking_anew(table, slots) if slots else None

    def _check(self, trigger: Trigger, prose: str) -> None:
        if prose.strip() and (table := self._table(trigger)):
            assert trigger.outputs is not None
            if contradicts(table, query_of(table, trigger), trigger.outputs, prose):
                self._reply.note("the words after this answer may not agree with it")

    def _table(self, trigger: Trigger) -> Table | None:
        """The one that answered a named query."""
        is_answer = trigger.kind == Kind.NAMED_ARROW and trigger.outputs is not None
        return table_of(self._tables, trigger) if is_answer and not trigger.fault else None


def _is_chained(trigger: Trigger, text: str) -> bool:
    is_program = trigger.kind in (Kind.PROGRAM, Kind.PROGRAM_WITH_LOAD)
    return not is_program and not _OPENING.search(text)


def _is_a_loop(earlier: Sequence[Trigger], trigger: Trigger, text: str) -> bool:
    """A new query after a fault is a correction. The same one again, or none at all, is not."""
    if trigger.fault not in _MALFORMED or not earlier[-1].fault:
        return False
    written = (trigger.written or "").strip()
    is_repeated = any(each.fault and each.written == trigger.written for each in earlier)
    recent = [each.fault in _MALFORMED for each in earlier[-_MOST_MALFORMED:]]
    is_hopeless = sum(recent) == _MOST_MALFORMED
    return _is_chained(trigger, text) or written.startswith("!") or is_repeated or is_hopeless


def _outcomes(triggers: Sequence[Trigger]) -> list[Outcome]:
    """Reading the state is an answer only if no lookup follows from it."""
    reads = [t for t in triggers if t.is_read or t.fault in (*REFUSALS, *_MALFORMED)]
    lookups = [each for each in reads if each.kind != Kind.STATE]
    return [outcome_of(each.fault) for each in lookups or reads]
