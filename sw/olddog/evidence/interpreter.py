"""Reads a message against every mounted implant, and says whether it is a lookup at all."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace

from olddog_implants.implant import Implant

from .cues.utterance import Utterance
from .decision import Decision, asking_anew, decide
from .opinion import Opinion
from .reading.intent import asks_for_a_value, lookup_odds
from .reading.reader import Reading
from .reading.splitting import MOST_QUESTIONS
from .request import Evidence, Fill, Request
from .slots import Kind, Table
from .values import Value, of_input

_BRIEF = 4  # words
_SPOKEN = (Evidence.QUOTED, Evidence.UNLISTED, Evidence.INFERRED)


@dataclass(frozen=True)
class Context:
    """What a follow-up builds on. `waiting` is a message whose table the user was asked for."""

    requests: tuple[Request, ...] = ()
    state: int | None = None  # the live state when the requests were made
    waiting: str = ""


@dataclass(frozen=True)
class Understanding:
    """With no `decisions`, no `tables` to choose from and no `excess`, the message is no lookup.

    `of_state`: it is about the live state as it stands. `excess`: it holds too many questions.
    """

    context: Context
    decisions: tuple[Decision, ...] = ()
    tables: tuple[Table, ...] = ()
    of_state: bool = False
    excess: bool = False


class Interpreter:
    """It never changes, so conversations can share it. The live state is the first implant's."""

    def __init__(self, implants: Sequence[Implant]) -> None:
        self.tables = [Table(implant) for implant in implants]

    def readings(
        self, text: str, context: Context, state: int | None, today: datetime.date | None = None
    ) -> list[Reading]:
        """One for each table, the best fit first."""
        utterance, today = Utterance(text), today or datetime.date.today()
        readings = [
            Reading(utterance, table, self._earlier(table, context, state), today)
            for table in self.tables
        ]
        return (
            sorted(readings, key=lambda each: -self._fit(each, context))
            if readings[1:]
            else readings
        )

    def understand(
        self,
        text: str,
        context: Context,
        state: int | None,
        opinion: Opinion | None,
        today: datetime.date | None = None,
    ) -> Understanding:
        chosen = self._named_in(text) if context.waiting else None
        text = context.waiting if chosen else text
        context = replace(context, waiting="")
        readings = [
            r for r in self.readings(text, context, state, today) if chosen in (None, r.table)
        ]
        best, *others = readings
        rivals = [
            r for r in others if r.given and self._fit(r, context) > self._fit(best, context) - 1
        ]
        if rivals := [r for r in rivals if r.shares_words_with(best)]:
            tables = tuple(each.table for each in (best, *rivals))
            return Understanding(replace(context, waiting=text), tables=tables)
        also = [r for r in others if r.is_complete and not r.shares_words_with(best)]
        return self._of_tables([best, *also], context, state, opinion)

    def _of_tables(
        self, readings: list[Reading], context: Context, state: int | None, opinion: Opinion | None
    ) -> Understanding:
        best, table = readings[0], readings[0].table
        earlier = [each for each in context.requests if each.table is table]
        belief = opinion.is_lookup(table) if opinion else None
        requests = best.requests(opinion, readings[1:])
        news = [fill for each in requests for fill in each.fills.values() if fill.is_new]
        is_quoted = any(fill.evidence == Evidence.QUOTED for fill in news)
        given = max(best.given, sum(fill.evidence in _SPOKEN for fill in news))
        follows = bool(self._earlier(table, context, state))
        odds = lookup_odds(best, given, belief, follows=follows)
        is_brief = len(best.utterance.words) <= _BRIEF
        is_reply = bool(given or (news and is_brief)) and any(each.asked for each in earlier)
        if not is_reply and odds < (0 if is_quoted else 1):
            return Understanding(context)
        has_other_business = best.leftovers.words and not (is_reply or asks_for_a_value(best))
        if news and has_other_business and _values(requests) == _values(earlier):
            return Understanding(context)  # it only mentions what was asked before
        if not news and state is not None and table is self.tables[0]:
            decision = decide(self._of_state(state))
            return Understanding(Context((decision.request,), state), (decision,), of_state=True)
        if not news:
            # A default or the last query would answer a question that nobody put.
            pending = [slot for slot in table.slots if any(slot.name in e.asked for e in earlier)]
            decision = asking_anew(table, pending or table.slots)
            return Understanding(
                context if earlier else Context((decision.request,), state), (decision,)
            )
        requests += [each for other in readings[1:] for each in other.requests(opinion, readings)]
        if len(requests) > MOST_QUESTIONS:
            return Understanding(context, excess=True)
        may_list = is_quoted and len(requests) == 1 and best.may_list(requests[0])
        decisions = tuple(decide(each, may_list=may_list) for each in requests)
        return Understanding(Context(tuple(each.request for each in decisions), state), decisions)

    def _earlier(self, table: Table, context: Context, state: int | None) -> list[Request]:
        own = [each for each in context.requests if each.table is table]
        if state is not None and table is self.tables[0] and (not own or state != context.state):
            return [self._of_state(state)]
        return own

    def _of_state(self, state: int) -> Request:
        table = self.tables[0]
        values = {slot: of_input(slot.field, slot.field.extract(state)) for slot in table.slots}
        return Request(
            table,
            {
                slot: Fill(Evidence.CARRIED, (value,), is_new=False)
                for slot, value in values.items()
            },
        )

    def _fit(self, reading: Reading, context: Context) -> float:
        """Values count most, then the table's own words, then the inputs that stay open."""
        slots = reading.table.slots
        current = [each for each in context.requests if each.table is reading.table]
        required = sum(slot.default is None and slot.kind != Kind.FLAGS for slot in slots)
        lacking = 0 if current else max(required - reading.given, 0)
        bonus = 2.5 if any(each.asked for each in current) else 1.2 if current else 0
        return (
            2 * reading.given + 1.5 * min(reading.own_words(self.tables), 2) - lacking / 2 + bonus
        )

    def _named_in(self, text: str) -> Table | None:
        stems = set(Utterance(text).stems)
        own = {
            t: len(stems & t.topic.difference(*(o.topic for o in self.tables if o is not t)))
            for t in self.tables
        }
        named = [table for table, count in own.items() if count and count == max(own.values())]
        return named[0] if len(named) == 1 else None


def _values(requests: Sequence[Request]) -> list[list[tuple[Value, ...]]]:
    return [[fill.values for fill in each.fills.values()] for each in requests]
