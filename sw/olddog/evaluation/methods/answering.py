"""The ways of answering that are compared."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple, Protocol

from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.schema.terms import written_values
from olddog_sim.reference.trigger import Kind

from ...chat.conversation import Conversation
from ...chat.setup import ChatOptions, ChatSetup
from ...chat.turn import Turn
from ...evidence.decision import Outcome
from ...evidence.slots import Table
from ...evidence.wording import listed
from ...llm import as_model
from ...llm.interface import LanguageModel, Message
from ...prompting.prompt import Prompt
from ...prompting.styles import Query, Style, field_label
from ...runtime.socket import Socket
from ..tool_call import ToolCall
from .hints import NOT_GIVEN
from .peer_prompts import PeerPrompt
from .table_in_prompt import whole_table

METHODS = {
    "none": "no help",
    "table": "table in the prompt",
    "retrieved": "retrieved rows",
    "tool": "JSON tool call",
    "named": "named arrow",
    "named-ascii": "named arrow, ASCII",
    "dotted": "dotted arrow",
    "microcode": "microcode",
    "recognisers": "recognisers alone",
    "evidence": "checked evidence",
}
FROM_THE_PROMPT = ("none", "table", "retrieved")
NO_MODEL = "no model"  # the name of the model in the results of `recognisers`
_CHECKED = ("evidence", "recognisers")
_MOST_CALLS = 3


class Unsuited(OlddogError):
    """A method cannot be used on an implant."""


class Lookup(NamedTuple):
    address: int
    word: int


@dataclass(frozen=True)
class Attempt:
    """`prose` are the words after the last lookup, and `query` that lookup.

    `lookups` are those that gave a value. A method has no `outcome` unless it states one itself.
    """

    reply: list[Message]
    prose: str
    query: str | None = None
    lookups: tuple[Lookup, ...] = ()
    outcome: Outcome | None = None
    asked: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(message.content for message in self.reply)


class Method(Protocol):
    def start(self, today: datetime.date) -> None:
        """Begin a new conversation."""

    def say(self, text: str) -> Attempt: ...


def open_method(
    name: str,
    implant: Implant,
    model: LanguageModel | None,
    max_tokens: int,
    *,
    may_ask_back: bool = False,
) -> Method:
    """`may_ask_back`: the peers see the converted candidates, and learn to ask for an input."""
    if name not in (*FROM_THE_PROMPT, "tool"):
        return _WithASocket(name, implant, model, max_tokens)
    assert model is not None
    table = Table(implant)
    if name == "tool":
        tool = ToolCall(implant)
        prompt = PeerPrompt(Prompt.teaching(tool), table, may_ask_back=may_ask_back)
        return _WithATool(tool, prompt, model, max_tokens)
    taught = Prompt.teaching(_Unaided(implant))
    system = f"{implant.description}\nSay what the answer is, or that you do not know."
    if name == "retrieved":
        system += " Use the one row that matches the question exactly."
    if name == "table":
        rows = whole_table(implant)
        system = "\n".join([f"{system} Use the row of this table that matches:", *(rows or [])])
        room = model.room([Message("system", system), *taught.examples])
        if rows is None or room < 2 * max_tokens:
            raise Unsuited(f"the table of {implant.name} does not fit in the prompt")
    taught = replace(taught, system=system.strip())
    prompt = PeerPrompt(taught, table, may_ask_back=may_ask_back, retrieves=name == "retrieved")
    return _FromThePrompt(prompt, model, max_tokens)


class _Unaided(Style):
    """The worked examples with their lookups left out."""

    def instruction(self) -> str:
        return "Say what the answer is, or that you do not know."

    def lookup(self, query: Query) -> str:
        return ""


class _FromThePrompt:
    def __init__(self, prompt: PeerPrompt, model: LanguageModel, max_tokens: int) -> None:
        self._prompt, self._model, self._max_tokens = prompt, model, max_tokens
        self.start(datetime.date.today())

    def start(self, today: datetime.date) -> None:
        self._today = today
        self._texts: list[str] = []
        self._history: list[Message] = []

    def say(self, text: str) -> Attempt:
        self._texts.append(text)
        self._history.append(self._prompt.question(self._texts, self._today))
        attempt = self._answer(self._prompt.messages(self._history))
        self._history += attempt.reply
        return attempt

    def _answer(self, messages: list[Message]) -> Attempt:
        prose = _write(self._model, messages, self._max_tokens)
        return Attempt([Message("assistant", prose)], prose)


class _WithATool(_FromThePrompt):
    def __init__(
        self, tool: ToolCall, prompt: PeerPrompt, model: LanguageModel, max_tokens: int
    ) -> None:
        super().__init__(prompt, model, max_tokens)
        self._tool = tool

    def _answer(self, messages: list[Message]) -> Attempt:
        tool, prose = self._tool, ""
        reply: list[Message] = []
        queries: list[str | None] = []
        for _ in range(_MOST_CALLS):
            written = _write(
                self._model, messages + reply, self._max_tokens, tool.grammar(), tool.has_call
            )
            reply.append(Message("assistant", written))
            if not tool.has_call(written):
                prose = written
                break
            queries.append(tool.query_in(written))
            terms = written_values(tool.implant.schema.inputs, queries[-1] or "")
            if lacking := [field.name for field, value in terms if value.lower() == NOT_GIVEN]:
                # An application would ask for such an argument, and not pass it on.
                prose = f"What is the {listed(lacking)}?"
                reply[-1] = Message("assistant", prose)
                break
            reply.append(tool.result(queries[-1]))
        return Attempt(reply, prose, queries[-1] if queries else None, (*self._lookups(queries),))

    def _lookups(self, queries: Sequence[str | None]) -> Iterator[Lookup]:
        for query in queries:
            if (address := self._tool.covered_address(query)) is not None:
                yield Lookup(address, self._tool.implant.lookup(address))


class _WithASocket:
    """The product itself: a conversation on the Python model of the socket."""

    def __init__(
        self, name: str, implant: Implant, model: LanguageModel | None, max_tokens: int
    ) -> None:
        self._is_checked = name in _CHECKED
        style = "named" if self._is_checked else name.removesuffix("-ascii")
        self._socket = Socket(implant, microcode=name == "microcode", ascii=name == "named-ascii")
        self._model = None if model is None or name == "recognisers" else as_model(model)
        self._options = ChatOptions(
            max_tokens, style=style, trust="evidence" if self._is_checked else "model"
        )
        try:
            self._briefing = ChatSetup(self._options).briefing(self._socket)
        except OlddogError as error:
            raise Unsuited(str(error)) from None
        self.start(datetime.date.today())

    def start(self, today: datetime.date) -> None:
        self._socket.reset()
        self._chat = Conversation(
            self._socket, self._model, self._briefing, self._options, today=today
        )

    def say(self, text: str) -> Attempt:
        turn = self._chat.say(text)
        after = max((at + 1 for at, span in enumerate(turn.spans) if span.forced), default=0)
        lookups = tuple(
            Lookup(each.inputs, each.outputs)
            for each in self._chat.triggers
            if each.inputs is not None and each.outputs is not None and not each.fault
        )
        return Attempt(
            [Message("assistant", turn.text)],
            "".join(span.text for span in turn.spans[after:]),
            self._query(turn),
            lookups,
            turn.outcome if self._is_checked else None,
            turn.asked,
        )

    def _query(self, turn: Turn) -> str | None:
        """The last one that reached the socket. A name that it refused stands for a query."""
        query, fields = None, self._socket.implants[0].schema.inputs
        for trigger, answer in zip(self._chat.triggers, turn.answers, strict=True):
            if trigger.kind == Kind.NAMED_ARROW or answer.query:
                query = trigger.written or answer.query or query
            elif trigger.fault and trigger.written:
                query = "; ".join(field_label(field) + trigger.written for field in fields)
        return query


def _write(
    model: LanguageModel,
    messages: list[Message],
    max_tokens: int,
    grammar: str | None = None,
    is_done: Callable[[str], bool] = lambda text: False,
) -> str:
    data = b""
    with closing(model.write(messages, b"", grammar)) as tokens:
        for token in islice(tokens, max_tokens):
            data += token
            if is_done(data.decode(errors="replace")):
                break
    return data.decode(errors="replace")
