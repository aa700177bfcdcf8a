"""What the driver needs from a language model, wherever that model runs."""

import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from typing import Protocol

from olddog_implants.errors import OlddogError

from .job import Cancellation, Cancelled, Job, Usage
from .messages import Message, ToolCall, estimated_tokens, without_tools

__all__ = [
    "Cancellation",
    "Cancelled",
    "ContextFull",
    "Job",
    "LanguageModel",
    "Message",
    "Model",
    "ModelError",
    "ModelProxy",
    "OutOfTokens",
    "Schema",
    "Tokens",
    "ToolCall",
    "UnusableSchema",
    "Usage",
]

Tokens = Generator[bytes, None, None]
Schema = Mapping[str, object]


class ContextFull(OlddogError):
    """The conversation does not fit in the model's context."""


class OutOfTokens(ContextFull):
    """The reply has reached a limit of tokens, though the context may have room."""


class UnusableSchema(OlddogError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"the model cannot be held to this JSON schema: {cause}")


class ModelError(OlddogError):
    """The model's server has failed. `status` is what a proxy tells its own client."""

    def __init__(self, message: str, status: int = 502) -> None:
        super().__init__(message)
        self.status = status


class LanguageModel(Protocol):
    @property
    def name(self) -> str: ...

    def room(self, messages: Sequence[Message]) -> int:
        """How many tokens of reply would fit after these messages."""

    def write(self, messages: Sequence[Message], written: bytes, grammar: str | None) -> Tokens:
        """Go on with the reply that starts with `written`: yield each token's bytes until its end.

        At a trigger the driver closes the generator, and calls again with the forced bytes in
        `written`. `grammar`, in llguidance's Lark dialect, describes only the new text.
        """


class Model(ABC):
    """A `LanguageModel` that also declares what it can do."""

    name: str
    is_remote = False  # it writes many replies at once, and can be left in the middle of one
    can_rank = False
    calls_tools = False

    @abstractmethod
    def room(self, messages: Sequence[Message]) -> int: ...

    @abstractmethod
    def write(self, messages: Sequence[Message], written: bytes, grammar: str | None) -> Tokens: ...

    def write_json(self, messages: Sequence[Message], schema: Schema | None) -> Tokens:
        """One JSON value, by default any object. Not every back end obeys, so check the result."""
        # Left to choose its blanks, a small model may write them for ever.
        layout = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        whole = {**(schema or {"type": "object"}), "x-guidance": layout | {"lenient": True}}
        return self.write(messages, b"", f"start: %json {json.dumps(whole)}")

    def rank(
        self, messages: Sequence[Message], written: bytes, texts: Sequence[str]
    ) -> list[float]:
        """How probably the reply goes on with each text, as far as that differs from the others."""
        raise NotImplementedError

    def count(self, messages: Sequence[Message]) -> int | None:
        """The tokens of a prompt, if the model's own tokenizer is at hand."""
        return None

    def with_limit(self, tokens: int) -> "Model":
        """The same model, whose server is told to write no more than this each time."""
        return self

    def for_job(self, job: Job) -> "Model":
        """The same model, which takes a client's options from `job` and reports there."""
        return _Counted(self, job)

    def failure(self) -> str | None:
        """Why the model cannot write now, if that is known without asking it."""
        return None

    def close(self) -> None:
        """Frees what the model holds outside this process."""
        return


class ModelProxy(Model):
    """Passes each call on. Round a caller's own back end, it declares nothing more."""

    def __init__(self, model: LanguageModel) -> None:
        self.name, self._model = model.name, model
        self.can_rank = isinstance(model, Model) and model.can_rank

    def rank(
        self, messages: Sequence[Message], written: bytes, texts: Sequence[str]
    ) -> list[float]:
        assert isinstance(self._model, Model)
        return self._model.rank(messages, written, texts)

    def room(self, messages: Sequence[Message]) -> int:
        return self._model.room(messages)

    def write(self, messages: Sequence[Message], written: bytes, grammar: str | None) -> Tokens:
        return self._model.write(messages, written, grammar)

    def count(self, messages: Sequence[Message]) -> int | None:
        return self._model.count(messages) if isinstance(self._model, Model) else None

    def with_limit(self, tokens: int) -> Model:
        other = copy.copy(self)
        if isinstance(self._model, Model):
            other._model = self._model.with_limit(tokens)
        return other


class _Counted(ModelProxy):
    """Does a job with a model that knows of none, and so calls no tools."""

    def __init__(self, model: Model, job: Job) -> None:
        super().__init__(model)
        self.is_remote, self._job = model.is_remote, job

    def room(self, messages: Sequence[Message]) -> int:
        return super().room(without_tools(messages))

    def rank(
        self, messages: Sequence[Message], written: bytes, texts: Sequence[str]
    ) -> list[float]:
        self._start(plain := without_tools(messages))
        return super().rank(plain, written, texts)

    def write(self, messages: Sequence[Message], written: bytes, grammar: str | None) -> Tokens:
        self._start(plain := without_tools(messages))
        with closing(super().write(plain, written, grammar)) as tokens:
            for token in tokens:
                self._job.count(0, 1)
                self._job.gone.check()
                yield token

    def _start(self, messages: Sequence[Message]) -> None:
        self._job.gone.check()
        exact = self.count(messages)
        self._job.count(exact or estimated_tokens(messages), 0, is_estimate=exact is None)
