"""A socket on any device, with its implants mounted."""

import copy
import operator
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from types import TracebackType
from typing import Self

from olddog_hw.language.mounts import Mount, Mounts, only_by_name
from olddog_hw.language.settings import Settings
from olddog_hw.language.syntax import DEFAULT_LIMIT, MAX_LIVE_WORDS, REGISTERS
from olddog_implants.errors import Fault, OlddogError, QueryError
from olddog_implants.implant import Implant
from olddog_implants.schema.notation import WORD_MAX, dotted, parse_word
from olddog_sim.device import Device, DeviceError, Reply
from olddog_sim.multiplexer import Share
from olddog_sim.registry import open_device

STATE_ADDRESS = 0

Word = int | str
ImplantLike = Implant | str | os.PathLike[str]


@dataclass(frozen=True)
class _Conversation:
    socket: "Socket"
    mounts: Mounts
    state: object


class Socket:
    """Reads the bytes that a model writes, and says what to force.

    Each implant is an `Implant`, anything that `Implant.load` takes, or a pair of one and the
    base to mount it at. Words are ints, or dotted or decimal strings.
    """

    def __init__(
        self,
        *implants: ImplantLike | tuple[ImplantLike, Word],
        device: str = "model",
        live: Mapping[Word, Word] | None = None,
        microcode: bool = False,
        ascii: bool = False,
        limit: int = DEFAULT_LIMIT,
        waveform: str | os.PathLike[str] | None = None,
    ) -> None:
        self._mounts = mounts_of(implants)
        self._settings = Settings(microcode=microcode, ascii=ascii, limit=limit)
        # Every conversation of the device has these three in common.
        self._live: dict[int, int] = {}
        self._lock = threading.Lock()
        self.live_watchers: list[Callable[[], None]] = []  # called after each `write_live`
        self._device_name = device
        self._submitted = False
        self._opened: Device | None = open_device(device, Path(waveform) if waveform else None)
        try:
            self._device.load(self._mounts)
            self._device.configure(self._settings)
            for address, word in (live or {}).items():
                self.write_live(address, word)
        except BaseException:
            self.close()
            raise

    @property
    def _device(self) -> Device:
        if self._opened is None:
            raise OlddogError("the socket is closed")
        if self._submitted:
            raise OlddogError("call collect() after submit()")
        return self._opened

    @property
    def implants(self) -> tuple[Implant, ...]:
        return tuple(mount.implant for mount in self._mounts)

    @property
    def bases(self) -> tuple[int | None, ...]:
        """Where each implant is mounted."""
        return tuple(mount.base for mount in self._mounts)

    @property
    def mounts(self) -> Mounts:
        return self._mounts

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def has_round_trip(self) -> bool:
        return self._device.has_round_trip

    @property
    def device(self) -> str:
        return self._device_name

    @property
    def microcode(self) -> bool:
        return self._settings.microcode

    @property
    def ascii(self) -> bool:
        return self._settings.ascii

    @property
    def live(self) -> dict[int, int]:
        """A copy of the live words."""
        with self._lock:
            return dict(self._live)

    @property
    def state(self) -> int | None:
        """The live word that `⟦state⟧ →` reads, if it is set."""
        return self.live.get(STATE_ADDRESS)

    @state.setter
    def state(self, word: Word | None) -> None:
        self.write_live(STATE_ADDRESS, word)

    @property
    def clocks(self) -> int | None:
        """Clocks that the processor has spent on text. None on a device that is not RTL."""
        return self._device.clocks

    def feed(self, data: bytes) -> Reply:
        """Pass the model's bytes. Those past a trigger are not consumed."""
        self.submit(data)
        return self.collect()

    def submit(self, data: bytes) -> None:
        """The first half of `feed`, so that other work can overlap the device's."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(f"the socket reads bytes, not {type(data).__name__}")
        self._device.submit(bytes(data))
        self._submitted = True

    def collect(self) -> Reply:
        if not self._submitted:
            raise OlddogError("call submit() before collect()")
        self._submitted = False
        return self._device.collect()

    def end_reply(self) -> bytes:
        """End the line, forget any pending program, and return what the line's end forced."""
        return self._device.end_reply()

    def write_live(self, address: Word, word: Word | None) -> None:
        """Set a live word, or remove it with None."""
        with self._lock:
            live = dict(self._live)
            if word is None:
                live.pop(_word(address), None)
            else:
                if self.implants and all(each.schema.is_wide for each in self.implants):
                    raise OlddogError(only_by_name(self.implants[0]))
                live[_word(address)] = _word(word)
            _check_count(live)
            self._device.write_live(live)
            self._live.clear()
            self._live.update(live)
        for watcher in tuple(self.live_watchers):
            watcher()

    def load(
        self, *implants: ImplantLike | tuple[ImplantLike, Word], state: Word | None = None
    ) -> None:
        """Replace the implants, and start a new conversation. Any other conversation ends.

        A `state` changes together with them. If the device refuses or fails, the old ones stay.
        """
        mounts = mounts_of(implants)
        with self._lock:
            live = self._live | ({} if state is None else {STATE_ADDRESS: _word(state)})
            _check_count(live)
            try:
                self._device.load(mounts)
                if state is not None:
                    self._device.write_live(live)
            except OlddogError as error:
                try:
                    self._device.load(self._mounts)
                except DeviceError:
                    raise error from None  # the first error has the cause
                raise
            self._mounts = mounts
            self._live.update(live)
        for watcher in () if state is None else tuple(self.live_watchers):
            watcher()

    @property
    def failure(self) -> str | None:
        """Why the board is out of use, as far as a conversation or `reconnect` has found."""
        return self._opened.known_failure if isinstance(self._opened, Share) else None

    def reconnect(self, on_failure: Callable[[str], None] = lambda _cause: None) -> None:
        """Ask a board whether it was reset or unplugged. If so, end every conversation, open its
        port again, and load the implants and live words. Raises `DeviceError` until that works."""
        with self._lock:
            share = self._share()
        if not (cause := share.failure()):
            return
        on_failure(cause)
        with self._lock:
            if not share.known_failure:
                return
            # Every change fails from here on, so these stay current without the lock.
            share.release()
            mounts, live = self._mounts, dict(self._live)
        with ExitStack() as on_error:
            device = on_error.enter_context(closing(open_device(self._device_name)))
            device.load(mounts)
            device.configure(self._settings)
            device.write_live(live)
            with self._lock:
                share.take_over(device)
            on_error.pop_all()

    def _share(self) -> Share:
        if not isinstance(device := self._device, Share):
            self._opened = device = Share(device, self._settings)
        return device

    def conversation(self, *, microcode: bool | None = None) -> "Socket":
        """A socket with its own registers and parser, on the same device and live words.

        Each can be used from a thread of its own. Closing this socket closes them all.
        """
        with self._lock:
            share = self._share()
            other = copy.copy(self)
            if microcode is not None:
                other._settings = replace(self._settings, microcode=microcode)
            other._opened = Share(share, other._settings)
        return other

    def read(self, address: Word) -> int:
        """What `⟨address⟩ →` would answer, without disturbing the conversation."""
        word = self._device.read(_word(address))
        if word is None:
            raise QueryError(Fault.ADDRESS, f"nothing is mounted at {dotted(_word(address))}")
        return word

    def registers(self) -> dict[str, int]:
        return dict(zip(REGISTERS, self._device.registers(), strict=True))

    def save(self) -> object:
        """The conversation so far: parser, pending program, registers and selected implant."""
        return _Conversation(self, self._mounts, self._device.save())

    def restore(self, conversation: object) -> None:
        if not isinstance(conversation, _Conversation) or conversation.socket is not self:
            raise OlddogError("restore() takes what save() returned on this same socket")
        if conversation.mounts is not self._mounts:
            raise OlddogError("the implants were replaced after this conversation was saved")
        self._device.restore(conversation.state)

    def reset(self) -> None:
        """Start a new conversation. Implants and live words stay."""
        self._device.reset()

    def close(self) -> None:
        if self._opened is not None:
            self._opened.close()
            self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()


def mounts_of(implants: Iterable[ImplantLike | tuple[ImplantLike, Word]]) -> Mounts:
    return Mounts([_mount(entry) for entry in implants])


def _mount(entry: ImplantLike | tuple[ImplantLike, Word]) -> Mount:
    source, base = (entry[0], _word(entry[1])) if isinstance(entry, tuple) else (entry, None)
    return Mount(source if isinstance(source, Implant) else Implant.load(source), base)


def _check_count(live: Mapping[int, int]) -> None:
    if len(live) > MAX_LIVE_WORDS:
        raise OlddogError(f"a socket holds at most {MAX_LIVE_WORDS} live words")


def _word(value: Word) -> int:
    word = parse_word(value) if isinstance(value, str) else operator.index(value)
    if not 0 <= word <= WORD_MAX:
        raise OlddogError(f"{word} is not a word: it must be 0 to {WORD_MAX}")
    return word
