"""A conversation with a language model that has a socket attached."""

import copy
import logging
import os
import re
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from olddog_implants.errors import OlddogError

from ..llm import DEFAULT_MODEL, open_model
from ..llm.interface import ContextFull, LanguageModel, Message
from ..prompting.few_shot import opening_messages, question_message, set_apart
from ..prompting.styles import open_style
from ..runtime.driver import Driver, Limit
from ..runtime.socket import Socket
from ..runtime.spans import Span, dotted_query, merged
from .explain import Answer, explain, explain_address

_log = logging.getLogger("olddog.chat")

DEFAULT_MAX_TOKENS = 256

_LEAST_ROOM = 16  # tokens, for a reply to be worth starting
_STATE_ADDRESS = 0
_WRITTEN_ANSWER = re.compile(r"(?:→|->|∋|-:)( ⟦[^⟦⟧]*⟧| \[\[[^\[\]]*\]\])")
# A program's load, if nothing has been answered since, and MAR still holds its address.
_LOAD = re.compile(r"^[ \t`]*load MAR MDR\b(?:(?!✨|==>|MAR).)*\Z", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Turn:
    """One reply. `cut_short` names the limit that ended it, if one did."""

    spans: tuple[Span, ...]
    answers: tuple[Answer, ...]
    cut_short: Limit | None

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


class Chat:
    """Talks to `llm`, a Hugging Face name or a folder, which is taught the first implant.

    `style` is the form that it is taught to ask in: "named", "dotted" or "microcode".
    """

    def __init__(
        self,
        socket: Socket,
        llm: str | os.PathLike[str] | LanguageModel = DEFAULT_MODEL,
        *,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        grammar: bool = True,
        style: str = "named",
    ) -> None:
        if not socket.implants:
            raise OlddogError("a chat needs an implant")
        if max_tokens < 1:
            raise OlddogError(f"a reply needs at least one token, not {max_tokens}")
        self._style = open_style(style, socket.implants[0], ascii=socket.ascii)
        _check_socket(socket, style)
        self._model = open_model(llm) if isinstance(llm, str | os.PathLike) else llm
        # Imported only now that `open_model` has checked for the extra.
        from ..prompting.mentions import Mentions

        self._socket = socket
        self._mentions = Mentions(self._style.implant.schema)
        self._max_tokens = max_tokens
        self._uses_grammar = grammar
        self._opening = opening_messages(self._style, socket.live.get(_STATE_ADDRESS))
        self._history: list[Message] = []
        self._said: list[str] = []  # for each turn, what the user wrote and the socket forced
        self._replying: Generator[Span, None, None] | None = None
        self._last_turn: Turn | None = None

    @property
    def socket(self) -> Socket:
        return self._socket

    @property
    def last_turn(self) -> Turn | None:
        """The reply that `stream` last finished."""
        return self._last_turn

    def reset(self) -> None:
        """Start a new conversation, with the socket's registers cleared."""
        if self._replying is not None:
            self._replying.close()
        self._history, self._said, self._last_turn = [], [], None
        self._socket.reset()

    def branch(
        self,
        socket: Socket,
        llm: LanguageModel,
        *,
        system: str = "",
        earlier: Sequence[tuple[str, str]] = (),
        max_tokens: int = DEFAULT_MAX_TOKENS,
    ) -> "Chat":
        """A new conversation with this one's prompt, on a socket with the same implants.

        `system` adds to the system text. `earlier` pairs what the user said with each reply.
        """
        chat = copy.copy(self)
        chat._socket, chat._model, chat._max_tokens = socket, llm, max_tokens
        chat._replying = chat._last_turn = None
        first, *examples = self._opening
        chat._opening = [Message("system", f"{first.content}\n{system}".strip()), *examples]
        chat._history, chat._said = [], []
        follows = _STATE_ADDRESS in socket.live
        for said, reply in earlier:
            question = question_message(self._mentions, said, follows=follows)
            chat._history += [question, Message("assistant", reply.strip())]
            chat._said.append(said + "".join(_WRITTEN_ANSWER.findall(reply)))
            follows = follows or bool(self._mentions.meant(chat._said[-1]))
        return chat

    def say(self, text: str) -> Turn:
        for _ in self.stream(text):
            pass
        assert self._last_turn is not None
        return self._last_turn

    def stream(self, text: str) -> Generator[Span, None, None]:
        """The reply as it is written. One that is abandoned stays out of the conversation."""
        if self._replying is not None:
            self._replying.close()
        self._replying = self._reply_to(text)
        return self._replying

    def _reply_to(self, text: str) -> Generator[Span, None, None]:
        question = self._admit(text)
        said = "\n".join([*self._said, text])
        driver = Driver(
            self._model,
            self._socket,
            self._messages(question),
            max_tokens=self._max_tokens,
            grammar=self._grammar(said),
        )
        spans: list[Span] = []
        answers: list[Answer] = []
        forced, clocks = "", self._socket.clocks
        with closing(iter(driver)) as reply:
            for span in reply:
                if span.forced:
                    before, now = "".join(each.text for each in spans), self._socket.clocks
                    spent = None if now is None or clocks is None else now - clocks
                    answer = self._explain(before, span.text, text, said + forced)
                    answers.append(replace(answer, clocks=spent))
                    forced, clocks = forced + span.text, now
                spans.append(span)
                yield span
        turn = self._last_turn = Turn(merged(spans), tuple(answers), driver.cut_short)
        self._history += [question, Message("assistant", turn.text.strip())]
        self._said.append(text + forced)

    def _messages(self, question: Message) -> list[Message]:
        return [*self._opening, *set_apart([*self._history, question])]

    def _admit(self, text: str) -> Message:
        """The user's message, once there is room for it and for a reply."""
        room = self._model.room([*self._opening, *set_apart([Message("user", text)])])
        if room < _LEAST_ROOM:
            raise ContextFull(
                f"the prompt is too long for {self._model.name}, by {_LEAST_ROOM - room:,} tokens"
            )
        follows = _STATE_ADDRESS in self._socket.live or any(map(self._mentions.meant, self._said))
        question = question_message(self._mentions, text, follows=follows)
        while self._said and (self._model.room(self._messages(question)) < self._max_tokens):
            # Forgetting costs the KV cache, so it is done seldom and in bulk.
            turns = (len(self._said) + 1) // 2
            del self._said[:turns], self._history[: 2 * turns]
            _log.warning("warning: the context is full; forgetting the oldest turns (%d)", turns)
        return question

    def _grammar(self, said: str) -> str | None:
        from ..prompting.grammar import reply_grammar

        if not self._uses_grammar:
            return None
        state = _STATE_ADDRESS in self._socket.live
        return reply_grammar(self._style, self._mentions, said, state=state)

    def _explain(self, before: str, forced: str, question: str, said: str) -> Answer:
        # Microcode can select another implant, and only the device knows whether it did.
        if self._socket.microcode and len(self._socket.implants) > 1:
            return Answer(forced.strip())
        ascii = self._socket.ascii
        address = dotted_query(before, ascii=ascii)
        if self._socket.microcode and _LOAD.search(before) and not Answer(forced.strip()).is_fault:
            address = self._socket.registers()["MAR"]
        any_window = any(base is not None for base in self._socket.bases)
        if address is None or address in self._socket.live or any_window:
            return explain(before, forced, self._mentions, question, said, ascii=ascii)
        return explain_address(address, forced.strip(), self._mentions, question, said)


def _check_socket(socket: Socket, style: str) -> None:
    if style == "microcode" and not socket.microcode:
        raise OlddogError("the microcode style needs a socket with microcode=True")
    if style != "named" and any(base is not None for base in socket.bases):
        raise OlddogError(f"the {style} style reads from address 0: mount no implant at a base")
