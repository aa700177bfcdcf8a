"""Many conversations on one device, from any number of threads."""

import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from olddog_hw.language.mounts import Mounts
from olddog_hw.language.settings import Settings
from olddog_hw.language.syntax import ASCII_SPELLING

from .device import Device, DeviceError, Reply

# With microcode off, only the last byte of an operator can trigger.
OPERATORS = [spelling.encode() for glyph in "→∈∋" for spelling in (glyph, ASCII_SPELLING[glyph])]
_MAY_TRIGGER = re.compile(b"|".join(re.escape(operator[-1:]) for operator in OPERATORS))
_MOST_DEFERRED_BYTES = 4096


class _Shared:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.lock = threading.RLock()
        self.holder: Share | None = None  # whose conversation the device has now
        self.settings: Settings | None = None
        self.loads = 0
        self.last_load = ""  # what a conversation from before it is told
        self.failure: str | None = None
        self.is_open = True


class Share(Device):
    """One conversation, with its own settings. Implants and live words are common to all.

    To change hands costs a board far more than a token does, so while another share has the
    device, bytes that cannot trigger wait here.
    """

    def __init__(self, source: Device, settings: Settings) -> None:
        """A share of a device owns it. A share of a share starts a conversation beside it."""
        self._is_owner = not isinstance(source, Share)
        self._shared: _Shared = source._shared if isinstance(source, Share) else _Shared(source)
        self.has_round_trip = source.has_round_trip
        self._settings = settings
        self._loads: int = source._loads if isinstance(source, Share) else 0
        self._parked: object | None = None
        self._submitted = self._deferred = b""
        self._clocks = 0
        if self._is_owner:
            self._shared.holder, self._shared.settings = self, settings
            self._clocks = source.clocks or 0

    @contextmanager
    def _common(self, *, to_load: bool = False) -> Iterator[Device]:
        shared = self._shared
        with shared.lock:
            if not shared.is_open:
                raise DeviceError("the socket is closed")
            if shared.failure and not to_load:
                raise DeviceError(shared.failure)
            try:
                yield shared.device
            except DeviceError:
                self.failure()
                raise

    @contextmanager
    def _own(self, *, to_load: bool = False) -> Iterator[Device]:
        with self._common(to_load=to_load) as device:
            shared = self._shared
            if self._loads != shared.loads:
                raise DeviceError(f"{shared.last_load} during this conversation")
            if shared.holder is not self:
                if shared.holder is not None:
                    shared.holder._parked = device.save()
                shared.holder = None
                if shared.settings != self._settings:
                    device.configure(self._settings)
                    shared.settings = self._settings
                if self._parked is None:
                    device.reset()
                else:
                    device.restore(self._parked)
                shared.holder = self
            before = device.clocks
            if self._deferred:
                device.submit(self._deferred)
                self._deferred = b""
                if device.collect().forced:
                    raise DeviceError("the device answered a text that holds no operator")
            yield device
            self._clocks += (device.clocks or 0) - (before or 0)

    def load(self, mounts: Mounts) -> None:
        with self._own(to_load=True) as device:
            self._end_the_others("the implants were replaced")
            device.load(mounts)
            self._shared.failure = None

    def _end_the_others(self, cause: str) -> None:
        self._loads = self._shared.loads = self._shared.loads + 1
        self._shared.last_load = cause

    @property
    def known_failure(self) -> str | None:
        """Never waits for the device."""
        return self._shared.failure

    def failure(self) -> str | None:
        shared = self._shared
        with shared.lock:
            if shared.is_open and not shared.failure:
                shared.failure = shared.device.failure()
            return shared.failure

    def release(self) -> None:
        """Close a device that has failed, so that its port can be opened again."""
        with self._shared.lock:
            self._shared.device.close()

    def take_over(self, device: Device) -> None:
        """Go on with a device that has the implants, the live words and this share's settings."""
        shared = self._shared
        with self._common(to_load=True):
            self._end_the_others("the connection to the board was lost")
            self._parked, self._deferred = None, b""
            shared.device, shared.holder, shared.settings = device, self, self._settings
            shared.failure = None

    def configure(self, settings: Settings) -> None:
        with self._own() as device:
            device.configure(settings)
            self._settings = self._shared.settings = settings

    def write_live(self, words: Mapping[int, int]) -> None:
        with self._common() as device:
            device.write_live(words)

    def submit(self, data: bytes) -> None:
        # The lock cannot be held until `collect`: the caller may wait for a model in between.
        self._submitted = data

    def collect(self) -> Reply:
        data = self._submitted
        can_wait = not (self._settings.microcode or _MAY_TRIGGER.search(data))
        is_busy = self._shared.holder not in (self, None) and self._loads == self._shared.loads
        if (
            can_wait
            and is_busy
            and self._shared.is_open
            and len(self._deferred) < _MOST_DEFERRED_BYTES
        ):
            self._deferred += data
            return Reply(len(data))
        with self._own() as device:
            device.submit(data)
            return device.collect()

    def end_reply(self) -> bytes:
        with self._own() as device:
            return device.end_reply()

    def read(self, address: int) -> int | None:
        with self._own() as device:
            return device.read(address)

    def registers(self) -> list[int]:
        with self._own() as device:
            return device.registers()

    def save(self) -> object:
        with self._own() as device:
            return device.save()

    def restore(self, conversation: object) -> None:
        with self._own() as device:
            device.restore(conversation)

    def reset(self) -> None:
        with self._own() as device:
            device.reset()

    @property
    def clocks(self) -> int | None:
        return None if self._shared.device.clocks is None else self._clocks

    def close(self) -> None:
        with self._shared.lock:
            if self._shared.holder is self:
                self._shared.holder = None
            if self._is_owner:
                self._shared.is_open = False
                self._shared.device.close()
