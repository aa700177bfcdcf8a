"""Counts and times the tokens that a model writes."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from .interface import LanguageModel, Message, ModelProxy


@dataclass
class Call:
    """One `write`. Each step is a token, or None for the end, and the seconds that it took."""

    messages: Sequence[Message]
    written: bytes
    grammar: str | None
    steps: list[tuple[bytes | None, float]] = field(default_factory=list)


class Recorder(ModelProxy):
    def __init__(self, model: LanguageModel) -> None:
        super().__init__(model)
        self.calls: list[Call] = []

    @property
    def tokens(self) -> int:
        return sum(token is not None for call in self.calls for token, _ in call.steps)

    def write(
        self, messages: Sequence[Message], written: bytes, grammar: str | None
    ) -> Generator[bytes, None, None]:
        self.calls.append(call := Call(messages, written, grammar))
        with closing(super().write(messages, written, grammar)) as tokens:
            while True:
                started = time.perf_counter()
                token = next(tokens, None)
                call.steps.append((token, time.perf_counter() - started))
                if token is None:
                    return
                yield token
