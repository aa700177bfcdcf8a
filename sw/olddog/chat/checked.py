"""A reply under `trust="evidence"`: a value is shown only if every input of its query has evidence."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext

from olddog_sim.reference.trigger import Trigger

from ..evidence import wording
from ..evidence.decision import Decision, Query
from ..evidence.interpreter import Understanding
from ..evidence.slots import Table
from ..llm.interface import Message, Model
from ..prompting.grammar import PROSE_ONLY, only
from ..prompting.styles import NamedArrow, field_label
from ..runtime.driver import Driver
from ..runtime.spans import Span
from .draft import Draft, Lookup
from .reply import Reply, Spans
from .retelling import retell
from .setup import ChatOptions


class _CutShort(Exception):
    pass


class CheckedReply:
    """A model that ranked the candidates now writes the query, under a grammar that allows no other.

    Of a `draft`, only the queries that passed are shown. The host writes those that no model did.
    """

    def __init__(
        self,
        reply: Reply,
        options: ChatOptions,
        *,
        model: Model | None = None,
        messages: Callable[[Table | None], Sequence[Message]] = lambda table: (),
        draft: Draft | None = None,
    ) -> None:
        self._reply, self._options, self._socket = reply, options, reply.socket
        self._model, self._messages, self._draft = model, messages, draft
        self._tokens_left = options.max_tokens

    def spans(self, understood: Understanding) -> Spans:
        reply = self._reply
        if understood.tables or understood.excess:
            reply.outcomes.append("asked" if understood.tables else "declined")
            yield from reply.say(
                wording.which_table(understood.tables) if understood.tables else wording.TOO_MANY
            )
        elif not understood.decisions:
            yield from reply.show(self._draft.prose if self._draft else self._prose(None))
        try:
            for decision in understood.decisions:
                with selected(reply, decision.request.table):
                    yield from self._carry_out(decision, understood.of_state)
        except _CutShort:
            reply.cut_short = "tokens"

    def _carry_out(self, decision: Decision, of_state: bool) -> Spans:
        reply, table = self._reply, decision.request.table
        if decision.outcome == "asked":
            asked = wording.question(decision)
            yield from reply.say("" if asked in reply.text else asked, new_line=True)
        elif decision.outcome == "listed":
            yield from reply.say(
                " ".join(
                    filter(None, [wording.conversions(decision), wording.list_opening(decision)])
                )
            )
            for query, case in zip(decision.queries, decision.cases, strict=True):
                trigger = yield from self._look_up(table, query, by_host=True)
                yield from self._unless_amiss(
                    trigger,
                    lambda word, case=case: reply.say(wording.case_sentence(decision, case, word)),
                )
        elif decision.outcome == "declined":
            for query in decision.queries:
                yield from self._look_up(table, query)
            yield from reply.say(wording.refusal(decision), new_line=not decision.queries)
        else:
            (query,) = decision.queries
            trigger = yield from self._look_up(table, query, of_state=of_state)
            yield from self._unless_amiss(trigger, lambda word: self._tell(decision, trigger, word))
        reply.outcomes.append(decision.outcome)
        reply.asked += decision.request.asked

    def _unless_amiss(self, trigger: Trigger, tell: Callable[[int], Spans]) -> Spans:
        if trigger.fault:
            return self._reply.say(wording.fault_sentence(trigger.fault, trigger.cause))
        return (
            self._reply.say(wording.UNEXPLAINED)
            if trigger.outputs is None
            else tell(trigger.outputs)
        )

    def _tell(self, decision: Decision, trigger: Trigger, word: int) -> Spans:
        reply, table, prose = self._reply, decision.request.table, list[Span]()
        if self._options.wording == "model":
            drafted = (
                each.prose
                for each in (self._draft.lookups if self._draft else ())
                if each.trigger is trigger
            )
            prose = next(drafted, []) if self._draft else list(self._prose(table))
        if not prose:
            yield from reply.say(wording.conversions(decision))
        yield from retell(reply, table, decision.queries[0], word, prose, decision.idle)
        if prose:
            yield from reply.say(wording.conversions(decision))

    def _look_up(
        self, table: Table, query: Query, *, of_state: bool = False, by_host: bool = False
    ) -> Generator[Span, None, Trigger]:
        reply, style = self._reply, NamedArrow(table.implant, ascii=self._socket.ascii)
        start = "\n" if reply.spans else ""
        start += f"{table.implant.name}: " if self._socket.implants[1:] else ""
        if drafted := self._drafted(table, query):
            yield from reply.show([Span(start + drafted.query)])
            yield from reply.show_answer(drafted.trigger)
            return drafted.trigger
        terms = "; ".join(
            field_label(slot.field) + query[slot].text for slot in table.slots if slot in query
        )
        arrow = style.spelled(" →")
        texts = (
            [style.spelled("⟦state⟧") + arrow, arrow] if of_state else [style.names(terms) + arrow]
        )
        reply.explainer.start_reply()
        try:
            for text in texts:
                yield from reply.show([self._write(table, start + text, by_host)])
                forced = self._socket.feed(text.encode(errors="replace")).forced.decode(
                    errors="replace"
                )
                reply.explainer.follow(text)
                trigger, start = reply.explainer.explain(forced), ""
                yield from reply.show_answer(trigger)
        finally:
            self._socket.end_reply()
        return trigger

    def _drafted(self, table: Table, query: Query) -> Lookup | None:
        lookups = self._draft.queries if self._draft else []
        return next((each for each in lookups if agrees(each.trigger, table, query)), None)

    def _write(self, table: Table, text: str, by_host: bool) -> Span:
        if by_host or self._model is None:
            return Span(text, source="host")
        written = self._reply.text.encode(errors="replace")
        tokens = list(self._model.write(self._messages(table), written, only(text)))
        self._tokens_left -= len(tokens)
        if self._tokens_left < 0:
            raise _CutShort
        return Span(
            text, source="model" if b"".join(tokens) == text.encode(errors="replace") else "host"
        )

    def _prose(self, table: Table | None) -> Iterator[Span]:
        """The model's own words, in which it can write no query."""
        if self._model is None:
            yield Span(wording.NO_LOOKUP, source="host")
            return
        driver = Driver(
            self._model,
            self._socket,
            self._messages(table),
            max_tokens=self._tokens_left,
            grammar=PROSE_ONLY,
            prefill=self._reply.text if table else "",
        )
        with closing(iter(driver)) as spans:
            for span in spans:
                if span.forced:
                    return
                yield span
        self._reply.cut_short = None if table else driver.cut_short


def agrees(trigger: Trigger, table: Table, query: Query) -> bool:
    """Whether a model's query reads the address that the evidence gives."""
    if (
        trigger.implant is not table.implant
        or trigger.inputs is None
        or len(query) < len(table.slots)
    ):
        return False
    return all(slot.field.extract(trigger.inputs) in value.codes for slot, value in query.items())


def selected(reply: Reply, table: Table) -> AbstractContextManager[None]:
    """Named queries go to the selected implant."""
    return reply.explainer.selecting(table.implant) if reply.socket.implants[1:] else nullcontext()
