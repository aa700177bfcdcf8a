"""Notices that a board was reset or unplugged, and brings it back."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from olddog_sim.device import DeviceError

from ...runtime.socket import Socket

_PULSE_SECONDS = 0.25

_log = logging.getLogger("olddog.serve")


class BoardKeeper:
    def __init__(self, socket: Socket) -> None:
        self._socket, self._is_board = socket, socket.has_round_trip
        self._cause = self._obstacle = ""

    @property
    def failure(self) -> str | None:
        if not (cause := self._socket.failure):
            return None
        return f"{cause}; olddog is reconnecting" + (self._obstacle and f", but {self._obstacle}")

    def check(self) -> None:
        if failure := self.failure:
            raise DeviceError(failure)

    @contextmanager
    def running(self) -> Iterator[None]:
        stop = threading.Event()

        def run() -> None:
            while not stop.wait(_PULSE_SECONDS):
                self._pulse()

        if self._is_board:
            # Ctrl-C need not wait for a port that does not answer.
            threading.Thread(target=run, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _pulse(self) -> None:
        try:
            self._socket.reconnect(self._report)
        except Exception as error:  # a port that vanishes as it is opened raises termios.error
            if self._cause and self._obstacle != str(error):
                self._obstacle = str(error)
                _log.warning("warning: cannot reconnect yet: %s", error)
            return
        if self._cause:
            _log.warning("The board is back, with its implants and live words.")
        self._cause = self._obstacle = ""

    def _report(self, cause: str) -> None:
        if not self._cause:
            _log.warning("warning: %s; reconnecting", cause)
        self._cause = cause
