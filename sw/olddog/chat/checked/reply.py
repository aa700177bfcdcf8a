"""Carries out what was decided about a message."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from olddog_sim.reference.trigger import Trigger

from ...evidence import wording
from ...evidence.decision import Decision, Outcome, Query
from ...evidence.interpreter import Understanding
from ...evidence.slots import Table
from ...llm.interface import Message, Model
from ...llm.recorder import Recorder
from ...prompting.grammar import only
from ...runtime.driver import Driver
from ...runtime.spans import Span
from ..reply import Reply, Spans
from ..retelling import query_of, retell
from ..setup import ChatOptions
from ..turn import REFUSALS
from .draft import Draft
from .lookups import Lookup, look_up
from .prose import Prose

_Steps = Generator[Span, None, Outcome]


class _OutOfTokens(Exception):
    pass


class CheckedReply:
    """A `model` that ranked the candidates writes each query, under a grammar that allows no other.

    Of a `draft`, only the queries that passed are shown. The host writes those that no model did.
    Every lookup starts a line.
    """

    def __init__(
        self,
        reply: Reply,
        options: ChatOptions,
        *,
        model: Model | None = None,
        messages: Callable[[Table | None], Sequence[Message]] = lambda table: (),
        draft: Draft | None = None,
        is_a_call: bool = False,
    ) -> None:
        self._reply, self._options, self._socket = reply, options, reply.socket
        self._model = None if model is None else Recorder(model)
        self._messages, self._draft, self._is_a_call = messages, draft, is_a_call

    @property
    def has_shown_its_draft(self) -> bool:
        """Whether every lookup in it has passed the check."""
        lookups = self._draft.lookups if self._draft else ()
        return all(each.trigger in self._reply.triggers for each in lookups)

    def spans(self, understood: Understanding) -> Spans:
        reply = self._reply
        if understood.tables:
            reply.outcomes.append("asked")
            yield from reply.say(wording.which_table(understood.tables))
        elif understood.excess:
            reply.outcomes.append("declined")
            yield from reply.say(wording.TOO_MANY)
        elif not understood.decisions:
            yield from self._talk()
        try:
            for decision in understood.decisions:
                reply.outcomes.append(decision.outcome)  # in case a stop ends the reply
                reply.asked += decision.request.asked
                reply.outcomes[-1] = yield from self._carry_out(decision, understood.of_state)
        except _OutOfTokens:
            reply.outcomes.pop()
            reply.cut_short = "tokens"

    def _carry_out(self, decision: Decision, of_state: bool) -> _Steps:
        if decision.outcome == "asked":
            return self._ask(decision)
        if decision.outcome == "listed":
            return self._list(decision)
        if decision.outcome == "declined":
            return self._decline(decision)
        return self._answer(decision, of_state)

    def _talk(self) -> Spans:
        reply, draft, tried_a_query = self._reply, self._draft, False
        if self._model:
            prose = self._prose(self._model, None)
            with closing(iter(prose)) as spans:
                yield from reply.show(spans)
            reply.cut_short, tried_a_query = prose.cut_short, prose.tried_a_query
        elif draft and draft.lookups:
            tried_a_query = True  # the prose that led up to it goes with it
        elif draft:
            yield from reply.show(draft.prose)
            reply.cut_short = draft.cut_short
        if tried_a_query or not (reply.spans or reply.cut_short or self._is_a_call):
            yield from reply.say(wording.NOTHING_FOUND if tried_a_query else wording.NO_LOOKUP)

    def _ask(self, decision: Decision) -> _Steps:
        if (question := wording.question(decision)) not in self._reply.text:
            yield from self._reply.say(question, new_line=True)
        return "asked"

    def _list(self, decision: Decision) -> _Steps:
        reply, table = self._reply, decision.request.table
        yield from reply.say(wording.conversions(decision))
        yield from reply.say(wording.list_opening(decision))
        for query, case in zip(decision.queries, decision.cases, strict=True):
            (lookup,) = look_up(reply, table, query, _by_host)
            yield from self._show([lookup])
            word = lookup.trigger.outputs
            if word is None or lookup.trigger.fault:
                yield from reply.say(_why_no_value(lookup.trigger))
            else:
                yield from reply.say(wording.case_sentence(decision, case, word))
        return "listed"

    def _decline(self, decision: Decision) -> _Steps:
        """The socket's answer is shown only if it is a refusal too."""
        table = decision.request.table
        lookups = [each for query in decision.queries for each in self._look_up(table, query)]
        refused = [each for each in lookups if each.trigger.fault in REFUSALS]
        yield from self._show(refused)
        yield from self._reply.say(wording.refusal(decision), new_line=not refused)
        return "declined"

    def _answer(self, decision: Decision, of_state: bool) -> _Steps:
        reply, table, (query,) = self._reply, decision.request.table, decision.queries
        lookups = self._look_up(table, None if of_state else query)
        if (
            of_state
            and self._socket.implants[1:]
            and lookups[-1].trigger.implant is not table.implant
        ):
            # The state is spelled for the selected implant, and the caller has selected another.
            of_state, lookups = False, self._look_up(table, query)
        yield from self._show(lookups)
        trigger = lookups[-1].trigger
        if trigger.outputs is None or trigger.fault:
            yield from reply.say(_why_no_value(trigger))
            return "declined"
        if of_state:
            query = query_of(table, trigger)  # the state may have changed since it was read
        prose = self._words_after(table, lookups[-1])
        if of_state and not prose:
            yield from reply.say(wording.state_sentence(table, query, trigger.outputs))
            return "answered"
        yield from retell(reply, table, query, trigger.outputs, prose, decision.idle)
        yield from reply.say(wording.conversions(decision))
        return "answered"

    def _look_up(self, table: Table, query: Query | None) -> list[Lookup]:
        if self._draft and query and (drafted := self._draft.lookup_of(table, query)):
            return [drafted]
        if (model := self._model) is None:
            return look_up(self._reply, table, query, _by_host)

        def by_model(added: str, text: str) -> Span:
            written = (self._reply.text + self._lead + added).encode(errors="replace")
            tokens = b"".join(model.write(self._messages(table), written, only(text)))
            if model.tokens > self._options.max_tokens:
                raise _OutOfTokens
            return Span(text) if tokens == text.encode(errors="replace") else _by_host(added, text)

        return look_up(self._reply, table, query, by_model)

    @property
    def _lead(self) -> str:
        return "\n" if self._reply.spans else ""

    def _show(self, lookups: Sequence[Lookup]) -> Spans:
        if lookups:
            yield from self._reply.show([Span(self._lead, source="host")])
        for lookup in lookups:
            yield from self._reply.show([lookup.query])
            yield from self._reply.show_answer(lookup.trigger, lookup.clocks)

    def _words_after(self, table: Table, lookup: Lookup) -> list[Span]:
        """The model's sentence for an answer, if one is wanted and the model finished it."""
        if self._options.wording != "model":
            return []
        spans = lookup.prose
        if self._model:
            spans = list(prose := self._prose(self._model, table))
            if prose.cut_short:
                return []
        text = "".join(span.text for span in spans).strip()
        return [Span(f" {text}")] if text else []

    def _prose(self, model: Recorder, table: Table | None) -> Prose:
        driver = Driver(
            model,
            self._socket,
            self._messages(table),
            max_tokens=self._options.max_tokens - model.tokens,
            prefill=self._reply.text,
        )
        return Prose(driver)


def _by_host(added: str, text: str) -> Span:
    return Span(text, source="host")


def _why_no_value(trigger: Trigger) -> str:
    fault = trigger.fault
    return wording.fault_sentence(fault, trigger.cause) if fault else wording.UNEXPLAINED
