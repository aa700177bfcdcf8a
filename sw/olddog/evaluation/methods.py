"""The ways of answering that are compared. Each takes a question as a conversation of its own."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_sim.reference.trigger import Kind

from ..chat.chat import Chat
from ..chat.turn import Turn
from ..llm.interface import LanguageModel, Message
from ..prompting.prompt import NEW_CONVERSATION, Prompt
from ..prompting.styles import Query, Style, field_label
from ..runtime.socket import Socket
from .table_in_prompt import retrieved, whole_table
from .tool_call import ToolCall

METHODS = {
    "none": "no help",
    "table": "table in the prompt",
    "retrieved": "retrieved rows",
    "tool": "JSON tool call",
    "named": "named arrow",
    "named-ascii": "named arrow, ASCII",
    "dotted": "dotted arrow",
    "microcode": "microcode",
}
ASKING = ("tool", "named", "named-ascii", "dotted", "microcode")
_MOST_CALLS = 3


class Unsuited(OlddogError):
    """A method cannot be used on an implant."""


@dataclass(frozen=True)
class Attempt:
    """`prose` is what the model itself wrote after its last lookup, and `query` that lookup."""

    reply: list[Message]
    prose: str
    query: str | None = None


Method = Callable[[str], Attempt]


def open_method(name: str, implant: Implant, model: LanguageModel, max_tokens: int) -> Method:
    if name == "tool":
        return _WithATool(implant, model, max_tokens)
    if name in ASKING:
        return _WithASocket(name, implant, model, max_tokens)
    return _FromThePrompt(name, implant, model, max_tokens)


class _Unaided(Style):
    """The worked examples with their lookups left out."""

    def instruction(self) -> str:
        return "Say what the answer is, or that you do not know."

    def lookup(self, query: Query) -> str:
        return ""


class _FromThePrompt:
    def __init__(self, name: str, implant: Implant, model: LanguageModel, max_tokens: int) -> None:
        self._implant, self._model, self._max_tokens = implant, model, max_tokens
        self._retrieves = name == "retrieved"
        prompt = Prompt.teaching(_Unaided(implant))
        self._mentions, examples = prompt.mentions, prompt.examples
        system = f"{implant.description}\nSay what the answer is, or that you do not know."
        if self._retrieves:
            system += " Use the one row that matches the question exactly."
        if name == "table":
            rows = whole_table(implant)
            system = "\n".join([f"{system} Use the row of this table that matches:", *(rows or [])])
            if rows is None or model.room([Message("system", system), *examples]) < 2 * max_tokens:
                raise Unsuited(f"the table of {implant.name} does not fit in the prompt")
        with_rows, said = [], ""
        for message in examples:
            if message.role == "user":
                follows_up = not message.content.startswith(NEW_CONVERSATION)
                said = f"{said}\n{message.content}" if follows_up else message.content
                message = self._with_rows(message, said)
            with_rows.append(message)
        self._prompt = replace(prompt, system=system.strip(), examples=tuple(with_rows))

    def __call__(self, text: str) -> Attempt:
        messages = self._prompt.messages([self._with_rows(self._prompt.question(text), text)])
        prose = _write(self._model, messages, self._max_tokens)
        return Attempt([Message("assistant", prose)], prose)

    def _with_rows(self, question: Message, said: str) -> Message:
        if not self._retrieves:
            return question
        rows = retrieved(self._implant, self._mentions, said) or ["(none match)"]
        return Message("user", "\n".join([question.content, "Rows:", *rows]))


class _WithATool:
    def __init__(self, implant: Implant, model: LanguageModel, max_tokens: int) -> None:
        self._model, self._max_tokens = model, max_tokens
        self._tool = ToolCall(implant)
        self._prompt = Prompt.teaching(self._tool)

    def __call__(self, text: str) -> Attempt:
        messages = self._prompt.messages([self._prompt.question(text)])
        reply: list[Message] = []
        query = None
        for _ in range(_MOST_CALLS):
            tool = self._tool
            written = _write(
                self._model, messages + reply, self._max_tokens, tool.grammar(), tool.has_call
            )
            reply.append(Message("assistant", written))
            if not tool.has_call(written):
                return Attempt(reply, written, query)
            query = tool.query_in(written)
            reply.append(tool.result(query))
        return Attempt(reply, "", query)


class _WithASocket:
    """The product itself: a `Chat` on the Python model of the socket."""

    def __init__(self, name: str, implant: Implant, model: LanguageModel, max_tokens: int) -> None:
        self._style, _, notation = name.partition("-")
        self._socket = Socket(implant, microcode=name == "microcode", ascii=bool(notation))
        try:
            self._chat = Chat(self._socket, model, max_tokens=max_tokens, style=self._style)
        except OlddogError as error:
            raise Unsuited(str(error)) from None

    def __call__(self, text: str) -> Attempt:
        self._chat.reset()
        turn = self._chat.say(text)
        last = turn.spans[-1:]
        prose = "".join(span.text for span in last if not span.forced)
        return Attempt([Message("assistant", turn.text)], prose, self._query(turn))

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
