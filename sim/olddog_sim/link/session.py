"""One frame at a time, each sent again until its response arrives whole."""

import itertools
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from olddog_hw.isa import CONTROL
from olddog_hw.protocol.link import (
    CRC_BYTES,
    PATIENCE_SECONDS,
    SEQUENCE_BITS,
    START,
    VERSION,
    Request,
    Response,
)

from ..device import DeviceError
from .frames import Frame, FrameReader, frame_bytes

GIVE_UP_SECONDS = 4.0
# The board's own patience, and a USB bridge's latency each way.
_FIRST_WAIT_SECONDS = PATIENCE_SECONDS + 2 * 0.016
_LONGEST_WAIT_SECONDS = 0.4
# No board's buffer is smaller. It says how large its own is once it is asked.
_LEAST_ROOM = 64
# A frame cannot be shortened once it is sent, so frames grow only while the line proves clean.
_CLEAN_FRAMES_TO_GROW = 8
# Damaged responses show that the board is there, and a long one may take many tries.
_MOST_DAMAGED = 200
_WELCOME_OF_ANY_VERSION = Response.WELCOME - VERSION


class Port(Protocol):
    """The part of `serial.Serial` that a session needs. `read` waits a little, not for ever."""

    baudrate: int

    @property
    def in_waiting(self) -> int: ...
    def read(self, size: int, /) -> bytes: ...
    def write(self, data: bytes, /) -> int | None: ...
    def close(self) -> None: ...


class Session:
    """Starts at whichever of `bauds` the board answers. After any error it stays broken, since
    what the processor has taken is then unknown."""

    def __init__(self, port: Port, name: str, bauds: Sequence[int]) -> None:
        self.room = _LEAST_ROOM
        self.retries = 0
        self._length, self._clean_frames = _LEAST_ROOM, 0
        self._damaged = 0
        self._port, self._name = port, name
        self._reader = FrameReader()
        # Random, lest a response that an earlier host left behind be taken for ours.
        self._sequence = secrets.randbits(SEQUENCE_BITS)
        self._frame = b""
        self._unsent: Sequence[int] | None = None
        self._broken: str | None = None
        self._greet(Request.HELLO, bauds, GIVE_UP_SECONDS)

    def begin(self, symbols: Sequence[int]) -> None:
        """Send the first frame of an exchange, and return at once."""
        if self._broken:
            raise DeviceError(f"{self._broken}; open a new socket")
        self._broken = f"an exchange with {self._name} was interrupted"
        self._send(Request.DATA, symbols[: self._length])
        self._unsent = symbols[self._length :]

    def exchange(self, symbols: Sequence[int], replies: int, most_seconds: float) -> list[int]:
        """Send the symbols unless they are begun, and gather output up to `replies` replies."""
        if self._unsent is None:
            self.begin(symbols)
        unsent, self._unsent = self._unsent or (), None
        output, deadline = list[int](), time.monotonic() + most_seconds
        while True:
            response = self._await_response()
            output += response.symbols
            replies -= sum(symbol >= CONTROL for symbol in response.symbols)
            if replies <= 0 and not unsent:
                self._broken = None
                return output
            if (response.kind == Response.IDLE and not unsent) or time.monotonic() > deadline:
                raise self._fail(f"the processor on {self._name} has stopped answering")
            room = 0 if response.kind == Response.FULL else self._length
            self._send(Request.DATA, unsent[:room])
            unsent = unsent[room:]

    def failure(self) -> str | None:
        """An empty frame finds out whether the board still has this session."""
        if not self._broken:
            with suppress(DeviceError):
                self.exchange((), 0, GIVE_UP_SECONDS)
        return self._broken

    def close(self) -> None:
        """Leave the board in terminal mode, if it is still there."""
        try:
            self._greet(Request.GOODBYE, [self._port.baudrate], _LONGEST_WAIT_SECONDS)
        except DeviceError:
            pass
        finally:
            self._broken = self._broken or f"{self._name} is closed"
            self._port.close()

    def _greet(self, request: Request, bauds: Sequence[int], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        self._send(request, ())
        # Two tries at each rate. A rate that the bridge lacks is just one more that fails.
        for baud in itertools.cycle(rate for rate in bauds for _ in range(2)):
            response = self._listen(2 * _FIRST_WAIT_SECONDS)
            if response and response.kind == Response.WELCOME:
                return
            if response and response.kind > _WELCOME_OF_ANY_VERSION:
                version = response.kind - _WELCOME_OF_ANY_VERSION
                raise self._fail(
                    f"the board on {self._name} speaks version {version} of the link, "
                    f"and this olddog version {VERSION}; build and flash it again"
                )
            if time.monotonic() > deadline:
                rates = " or ".join(f"{rate:,}" for rate in bauds)
                raise self._fail(
                    f"no olddog board answers on {self._name} at {rates} baud; check the port, "
                    "the baud rate, and that the board has been flashed"
                )
            try:
                if self._port.baudrate != baud:
                    self._port.baudrate = baud
            except (OSError, ValueError):
                continue
            self._send_again()

    def _await_response(self) -> Frame:
        deadline = time.monotonic() + GIVE_UP_SECONDS
        wait = _FIRST_WAIT_SECONDS + 10 * (len(self._frame) + 2 * self.room) / self._port.baudrate
        retries, damaged, self._damaged = self.retries, 0, 0
        while not (response := self._listen(wait)):
            if damaged < self._damaged <= _MOST_DAMAGED:
                damaged, deadline = self._damaged, time.monotonic() + GIVE_UP_SECONDS
            if time.monotonic() > deadline:
                raise self._fail(f"the board on {self._name} no longer answers; check its cable")
            self.retries += 1
            self._send_again()
            wait = min(1.5 * wait, max(wait, _LONGEST_WAIT_SECONDS))
        self._fit_length(clean=self.retries == retries)
        if response.kind not in (Response.IDLE, Response.WORKING, Response.FULL):
            raise self._fail(f"the board on {self._name} was reset, and has lost the conversation")
        return response

    def _fit_length(self, *, clean: bool) -> None:
        if not clean:
            self._length, self._clean_frames = max(self._length // 2, _LEAST_ROOM), 0
        elif len(self._frame) > self._length:
            self._clean_frames += 1
            if self._clean_frames == _CLEAN_FRAMES_TO_GROW:
                self._length, self._clean_frames = min(2 * self._length, self.room), 0

    def _send(self, request: Request, symbols: Sequence[int]) -> None:
        self._sequence = (self._sequence + 1) % (1 << SEQUENCE_BITS)
        self._frame = frame_bytes(request, self._sequence, symbols)
        self._write(self._frame)

    def _send_again(self) -> None:
        # A board that missed a byte is still waiting for the rest of a CRC.
        self._write(bytes([START] * CRC_BYTES) + self._frame)

    def _write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except OSError as error:
            raise self._lost(error) from error

    def _listen(self, seconds: float) -> Frame | None:
        """The response to the last frame. None if it is damaged, or does not come in time."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                frames = self._reader.take(self._port.read(max(self._port.in_waiting, 1)))
            except OSError as error:
                raise self._lost(error) from error
            for frame in frames:
                if frame and frame.sequence == self._sequence:
                    return frame
            self._damaged += None in frames
            if None in frames or time.monotonic() > deadline:
                return None

    def _lost(self, error: OSError) -> DeviceError:
        return self._fail(f"the connection to {self._name} is lost ({error}); check its cable")

    def _fail(self, cause: str) -> DeviceError:
        self._broken = cause
        return DeviceError(cause)
