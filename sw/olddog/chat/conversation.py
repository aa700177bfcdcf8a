"""The turns of a conversation: what the model is sent, and what came of each reply."""

import logging
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from olddog_sim.reference.trigger import Trigger

from ..llm.interface import ContextFull, LanguageModel, Message
from ..prompting.prompt import Prompt
from ..runtime.driver import Driver, GrammarSwitch, Limit
from ..runtime.explainer import Explainer
from ..runtime.playback import answers_in
from ..runtime.socket import Socket
from ..runtime.spans import Span, merged
from .explain import Answer, explain
from .setup import ChatOptions

_log = logging.getLogger("olddog.chat")

_LEAST_ROOM = 16  # tokens, for a reply to be worth starting


@dataclass(frozen=True)
class Turn:
    """One reply. `cut_short` names the limit that ended it, if one did."""

    spans: tuple[Span, ...]
    answers: tuple[Answer, ...]
    cut_short: Limit | None

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


class Conversation:
    """`earlier` pairs what the user has said with each reply. `triggers` are the last reply's."""

    def __init__(
        self,
        socket: Socket,
        model: LanguageModel,
        prompt: Prompt,
        options: ChatOptions,
        *,
        earlier: Sequence[tuple[str, str]] = (),
        switch: GrammarSwitch | None = None,
    ) -> None:
        self._socket, self._model, self._prompt = socket, model, prompt
        self._options, self._switch = options, switch
        self._explainer = Explainer(socket)
        self._history: list[Message] = []
        self._said: list[str] = []  # for each turn, what the user wrote and the socket forced
        self._replying: Generator[Span, None, None] | None = None
        self._last_turn: Turn | None = None
        self.triggers: list[Trigger] = []
        for said, reply in earlier:
            self._history += [self._question(said), Message("assistant", reply.strip())]
            self._said.append(said + answers_in(reply, ascii=socket.ascii))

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
        self._explainer = Explainer(self._socket)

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
        socket, prompt, options = self._socket, self._prompt, self._options
        question, said = self._admit(text), "\n".join([*self._said, text])
        driver = Driver(
            self._model,
            socket,
            prompt.messages([*self._history, question]),
            max_tokens=options.max_tokens,
            grammar=prompt.grammar(said, state=socket.state is not None)
            if options.grammar
            else None,
            switch=self._switch if options.grammar else None,
        )
        spans: list[Span] = []
        answers: list[Answer] = []
        self._explainer.start_reply()
        self.triggers, forced, clocks = [], "", socket.clocks
        with closing(iter(driver)) as reply:
            for span in reply:
                if span.forced:
                    self.triggers.append(trigger := self._explainer.explain(span.text))
                    now = socket.clocks
                    spent = None if now is None or clocks is None else now - clocks
                    answer = explain(trigger, prompt.mentions, text, said + forced)
                    answers.append(replace(answer, clocks=spent))
                    forced, clocks = forced + span.text, now
                else:
                    self._explainer.follow(span.text)
                spans.append(span)
                yield span
        turn = self._last_turn = Turn(merged(spans), tuple(answers), driver.cut_short)
        self._history += [question, Message("assistant", turn.text.strip())]
        self._said.append(text + forced)

    def _question(self, text: str) -> Message:
        return self._prompt.question(text, self._said, state=self._socket.state is not None)

    def _admit(self, text: str) -> Message:
        """The user's message, once there is room for it and for a reply."""

        def room(*conversation: Message) -> int:
            return self._model.room(self._prompt.messages(conversation))

        if (lacking := _LEAST_ROOM - room(Message("user", text))) > 0:
            raise ContextFull(
                f"the prompt is too long for {self._model.name}, by {lacking:,} tokens"
            )
        question = self._question(text)
        while self._said and room(*self._history, question) < self._options.max_tokens:
            # Forgetting costs the KV cache, so it is done seldom and in bulk.
            turns = (len(self._said) + 1) // 2
            del self._said[:turns], self._history[: 2 * turns]
            _log.warning("warning: the context is full; forgetting the oldest turns (%d)", turns)
        return question
