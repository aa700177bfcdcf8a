"""The one interface that every device has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

from olddog_hw.language.mounts import Mounts
from olddog_hw.language.settings import Settings
from olddog_implants.errors import OlddogError


class DeviceError(OlddogError):
    """A device cannot start or has stopped. The message says why, and how to mend it."""


@dataclass(frozen=True)
class Reply:
    """What the socket did with some bytes.

    `taken` counts the bytes consumed: all of them, or those up to and including a trigger.
    `forced` is empty unless there was a trigger.
    """

    taken: int
    forced: bytes = b""


class Device(ABC):
    """A socket. Implants, settings and live words belong to the device; the parser, the pending
    program, the registers and the selected implant make up the *conversation*."""

    has_round_trip = False  # each exchange costs a wait, so it pays to send tokens in bursts

    @abstractmethod
    def load(self, mounts: Mounts) -> None:
        """Replace the implants, and start a new conversation."""

    @abstractmethod
    def configure(self, settings: Settings) -> None:
        """Change the settings. The current line and the pending program are forgotten."""

    @abstractmethod
    def write_live(self, words: Mapping[int, int]) -> None:
        """Replace the live words."""

    @abstractmethod
    def submit(self, data: bytes) -> None:
        """Start on bytes that the model wrote. The next call must be `collect`."""

    @abstractmethod
    def collect(self) -> Reply:
        """Wait for the outcome of `submit`."""

    @abstractmethod
    def end_reply(self) -> bytes:
        """End the line, which may force bytes, and then forget the pending program."""

    @abstractmethod
    def read(self, address: int) -> int | None:
        """The word that a `load` would find, or None for `!address`. The parser is undisturbed.

        Raises `QueryError` for `!width`.
        """

    @abstractmethod
    def registers(self) -> list[int]:
        """In the order of `olddog_hw.language.syntax.REGISTERS`."""

    @abstractmethod
    def save(self) -> object:
        """The conversation, for `restore` on this device with the same implants and settings."""

    @abstractmethod
    def restore(self, conversation: object) -> None: ...

    @abstractmethod
    def reset(self) -> None:
        """Start a new conversation."""

    @property
    def clocks(self) -> int | None:
        """Clocks spent on text so far. None on a device that is not RTL."""
        return None

    def failure(self) -> str | None:
        """Why the device can no longer be trusted, if so. A board is asked."""
        return None

    def close(self) -> None:  # noqa: B027 - most devices hold nothing to release
        """Release the device."""
