"""Where requests wait. Each stops waiting, with `Cancelled`, as soon as its client has gone."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...llm.interface import Cancellation


class _Waiting:
    def __init__(self) -> None:
        self._changed = threading.Condition()

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    @contextmanager
    def _when(self, is_ready: Callable[[], bool], gone: Cancellation) -> Iterator[None]:
        with gone.on_set(self._wake), self._changed:
            self._changed.wait_for(lambda: gone.is_set() or is_ready())
            gone.check()
            yield


class Gate(_Waiting):
    """Lets in many conversations, or one change of implants. A change goes first."""

    def __init__(self) -> None:
        super().__init__()
        self._inside = 0
        self.is_shut = False

    @contextmanager
    def passing(self, gone: Cancellation | None = None) -> Iterator[None]:
        with self._when(lambda: not self.is_shut, gone or Cancellation()):
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()

    @contextmanager
    def shut(self, hurry: Callable[[], None] = lambda: None) -> Iterator[None]:
        """`hurry` is called once nobody else can come in."""
        with self._changed:
            self._changed.wait_for(lambda: not self.is_shut)
            self.is_shut = True
        try:
            hurry()
            with self._changed:
                self._changed.wait_for(lambda: not self._inside)
            yield
        finally:
            with self._changed:
                self.is_shut = False
                self._changed.notify_all()


class Line(_Waiting):
    """Gives turns in the order of arrival: one at a time, unless it `is_open` to all at once."""

    def __init__(self, *, is_open: bool = False) -> None:
        super().__init__()
        self._is_open = is_open
        self._places: deque[object] = deque()

    @contextmanager
    def turn(self, gone: Cancellation) -> Iterator[None]:
        with self._changed:
            self._places.append(place := object())
        try:
            with self._when(lambda: self._is_open or self._places[0] is place, gone):
                pass
            yield
        finally:
            with self._changed:
                self._places.remove(place)
                self._changed.notify_all()
