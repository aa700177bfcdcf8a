"""The process's standard streams, which may be closed, full, or a pipe that nobody reads."""

import io
import os
import sys
from typing import Any


class Outlet(io.RawIOBase):
    """Keeps the first failure of a stream. While `is_essential`, the writer is told as well."""

    def __init__(self, stream: Any, *, is_essential: bool) -> None:
        self._stream = stream  # which would close the raw one if it were collected
        self._raw = getattr(stream.buffer, "raw", stream.buffer)
        self.is_essential = is_essential
        self.failure: OSError | None = None

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._raw.fileno())

    def isatty(self) -> bool:
        return bool(self._raw.isatty())

    def write(self, data: Any) -> int | None:
        if self.failure is None:
            try:
                written: int | None = self._raw.write(data)
                return written
            except OSError as error:
                self.failure = error
        if self.is_essential:
            raise self.failure
        return len(data)


def guard_streams() -> Outlet:
    """Put outlets under `sys.stdout` and `sys.stderr`, and return the first."""
    # The next file to be opened would take a closed descriptor, and get whatever is printed.
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    output, sys.stdout = _guarded(sys.stdout, 1, is_essential=True)
    _, sys.stderr = _guarded(sys.stderr, 2, is_essential=False)
    return output


def _guarded(
    stream: Any, descriptor: int, *, is_essential: bool
) -> tuple[Outlet, io.TextIOWrapper]:
    stream = stream or open(descriptor, "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    outlet = Outlet(stream, is_essential=is_essential)
    by_line = stream.line_buffering or stream.write_through
    return outlet, io.TextIOWrapper(io.BufferedWriter(outlet), "utf-8", line_buffering=by_line)
