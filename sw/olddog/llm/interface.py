"""What the driver needs from a language model, wherever that model runs."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from olddog_implants.errors import OlddogError


class ContextFull(OlddogError):
    """The conversation does not fit in the model's context."""


class ModelError(OlddogError):
    """The model's server has failed. `status` is what a proxy tells its own client."""

    def __init__(self, message: str, status: int = 502) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


class LanguageModel(Protocol):
    @property
    def name(self) -> str: ...

    def room(self, messages: Sequence[Message]) -> int:
        """How many tokens of reply would fit after these messages."""

    def write(
        self, messages: Sequence[Message], written: bytes, grammar: str | None
    ) -> Generator[bytes, None, None]:
        """Go on with the reply that starts with `written`: yield each token's bytes until its end.

        At a trigger the driver closes the generator, and calls again with the forced bytes in
        `written`. `grammar`, in llguidance's Lark dialect, describes only the new text.
        """


class Model(ABC):
    """A `LanguageModel` that also declares what it can do."""

    name: str
    is_remote = False  # it writes many replies at once, and can be left in the middle of one
    can_rank = False

    @abstractmethod
    def room(self, messages: Sequence[Message]) -> int: ...

    @abstractmethod
    def write(
        self, messages: Sequence[Message], written: bytes, grammar: str | None
    ) -> Generator[bytes, None, None]: ...

    def rank(
        self, messages: Sequence[Message], written: bytes, texts: Sequence[str]
    ) -> list[float]:
        """How probably the reply goes on with each text, as far as that differs from the others."""
        raise NotImplementedError

    def with_sampling(self, sampling: Mapping[str, float]) -> "Model":
        """The same model with `temperature` and its like, if it is not always greedy."""
        return self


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

    def write(
        self, messages: Sequence[Message], written: bytes, grammar: str | None
    ) -> Generator[bytes, None, None]:
        return self._model.write(messages, written, grammar)
