"""Splits the time of a reply between the model and the socket."""

import time
from collections.abc import Sequence
from contextlib import closing

from olddog.llm.interface import LanguageModel, Message
from olddog.llm.recorder import Call, Recorder
from olddog.runtime.driver import Driver
from olddog.runtime.socket import Socket
from olddog.runtime.spans import Span, merged

from ..row import Disagreement


class Rehearsal:
    """A reply as it is written beside a socket that wastes no step, to be written again."""

    def __init__(
        self,
        model: LanguageModel,
        socket: Socket,
        messages: Sequence[Message],
        grammar: str | None,
        max_tokens: int,
    ) -> None:
        self._model, self._max_tokens = model, max_tokens
        self._messages, self._grammar = messages, grammar
        self.spans, self._calls, _ = self._drive(socket)
        self.steps = sum(len(call.steps) for call in self._calls)

    def bare_seconds(self) -> float:
        """With no socket and no driver. The model is handed the forced text."""
        watch = Recorder(self._model)
        for call in self._calls:
            with closing(watch.write(call.messages, call.written, call.grammar)) as tokens:
                for _ in call.steps:
                    next(tokens, None)
        return self._needed_seconds(watch.calls)

    def added_seconds(self, socket: Socket) -> float:
        """All the time outside the model, and the model's time on steps that were thrown away."""
        spans, calls, seconds = self._drive(socket)
        if spans != self.spans:
            raise Disagreement(f"the reply on {socket.device} was {spans}, not {self.spans}")
        return seconds - self._needed_seconds(calls)

    def _drive(self, socket: Socket) -> tuple[tuple[Span, ...], list[Call], float]:
        socket.reset()
        watch, started = Recorder(self._model), time.perf_counter()
        spans = list(
            Driver(
                watch, socket, self._messages, max_tokens=self._max_tokens, grammar=self._grammar
            )
        )
        seconds = time.perf_counter() - started
        return merged(spans), watch.calls, seconds

    def _needed_seconds(self, calls: list[Call]) -> float:
        return sum(map(_seconds_to_match, calls, self._calls))


def _seconds_to_match(call: Call, other: Call) -> float:
    """The time of the steps that wrote what `other` did, however they cut it into tokens."""
    wanted = b"".join(token or b"" for token, _ in other.steps)
    to_the_end, text, seconds = other.steps[-1][0] is None, b"", 0.0
    for token, more in call.steps:
        text, seconds = text + (token or b""), seconds + more
        if text.startswith(wanted) and (token is None or not to_the_end):
            return seconds
    raise Disagreement(f"the model wrote {text!r}, and before that {wanted!r}")
