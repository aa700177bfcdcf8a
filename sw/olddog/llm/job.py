"""What one client's request brings to a model besides its messages, and what it takes back."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from .messages import ToolCall


class Cancelled(Exception):
    """Nobody waits for the reply any more."""


class Cancellation(threading.Event):
    """Any thread may set it. That also interrupts a wait for the model's server."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._interruptions: list[Callable[[], None]] = []

    def set(self) -> None:
        with self._lock:
            super().set()
            for interrupt in self._interruptions:
                interrupt()

    def check(self) -> None:
        if self.is_set():
            raise Cancelled

    @contextmanager
    def on_set(self, interrupt: Callable[[], None]) -> Iterator[None]:
        """`interrupt` is called by the thread that sets this, or at once if it is set already."""
        with self._lock:
            if self.is_set():
                interrupt()
            self._interruptions.append(interrupt)
        try:
            yield
        finally:
            with self._lock:
                self._interruptions.remove(interrupt)


@dataclass(frozen=True)
class Usage:
    """The longest prompt that the model was given, and all the tokens that it wrote."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    is_estimate: bool = False


@dataclass
class Job:
    """`tools` and `tool_choice` have the form that they have in a chat completion's request."""

    sampling: Mapping[str, float] = field(default_factory=dict)
    tools: Sequence[Mapping[str, object]] = ()
    tool_choice: str | Mapping[str, object] | None = None
    parallel_tool_calls: bool | None = None
    gone: Cancellation = field(default_factory=Cancellation)
    calls: list[ToolCall] = field(default_factory=list, init=False)
    usage: Usage = field(default=Usage(), init=False)

    def count(self, prompt: int, completion: int, *, is_estimate: bool = False) -> None:
        old = self.usage
        self.usage = Usage(
            max(old.prompt_tokens, prompt),
            old.completion_tokens + completion,
            old.is_estimate or is_estimate,
        )
