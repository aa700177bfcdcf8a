"""llama.cpp's server on a free port of the loopback address, behind a key of its own."""

import logging
import os
import re
import secrets
import socket
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from olddog_implants.errors import OlddogError

from ..interface import Cancellation, Cancelled, ModelError
from ..remote.connections import Response
from ..remote.errors import ServerFault, printable
from ..remote.server import Server
from .process import Process
from .program import PROGRAM_VARIABLE, installed_program

_log = logging.getLogger("olddog.llm")

_HOST = "127.0.0.1"
_PORTS_TRIED = 3
_POLL_SECONDS, _DYING_SECONDS, _ANSWER_SECONDS = 0.05, 0.5, 0.8
_FLAGS = ("--offline", "--no-webui", "--no-slots", "--jinja")
# llama.cpp's own variables, so a user can set any of them otherwise.
_DEFAULTS = {
    "LLAMA_ARG_CTX_SIZE": "8192",
    "LLAMA_ARG_N_PARALLEL": "1",
    "LLAMA_ARG_CACHE_RAM": "1024",
    "LLAMA_ARG_SWA_FULL": "1",  # ranking goes back and forth in the cache
}
_COMPLAINT = re.compile(r"error|failed|invalid|GGML_ASSERT|out of memory", re.IGNORECASE)
_LOG_PREFIX = re.compile(r"^[\d.]+ [A-Z] ")


class Engine(Server):
    """After a crash, the next request starts it again."""

    def __init__(self, file: Path, threads: int | None, timeout: float) -> None:
        _check_start(file)
        key = secrets.token_hex(16)
        super().__init__(f"http://{_HOST}", timeout, own_key=key)
        # By its alias it is told from whatever else may have taken its port.
        self._file, self._alias = file, f"olddog-{secrets.token_hex(8)}"
        self._command = [installed_program(), "--model", str(file.absolute()), *_FLAGS]
        self._command += ["--alias", self._alias, "--host", _HOST]
        self._command += ["--threads", str(threads)] if threads else []
        self._environment = {**_DEFAULTS, **os.environ, "LLAMA_API_KEY": key}
        self._lock, self._is_closed, self._clashes = threading.Lock(), False, 0
        self._start()
        try:
            self._wait_until_up(Cancellation())
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._stop()
        super().close()

    def failure(self) -> str | None:
        if (ending := self.process.ending()) is None:
            return None
        return f"llama.cpp {ending} while it ran {self._file.name}{self._last_words()}"

    def request(
        self, path: str, body: object, gone: Cancellation
    ) -> AbstractContextManager[Response]:
        self._wait_until_up(gone)
        return super().request(path, body, gone)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            with super().explaining():
                yield
        except ModelError as error:
            if self._was_up and self.process.ending(_DYING_SECONDS):
                raise ModelError(f"{self.failure()}; the next request restarts it", 503) from error
            raise

    def _start(self) -> None:
        port = self._port = _free_port()
        self.url, self._was_up = f"http://{_HOST}:{port}", False
        self._deadline = time.monotonic() + self.timeout
        self.process = Process([*self._command, "--port", str(port)], self._environment)
        self._stop = weakref.finalize(self, self.process.stop)
        self._has_failed = False

    def _wait_until_up(self, gone: Cancellation) -> None:
        while not self._is_up(gone):
            gone.wait(_POLL_SECONDS)

    def _is_up(self, gone: Cancellation) -> bool:
        gone.check()
        with self._lock:
            if self._is_closed:
                raise OlddogError(f"{self._file.name} has been closed")
            ending = self.process.ending()
            if self._has_failed or (ending and self._was_up):
                _log.warning("warning: %s; starting it again", self.failure())
                self._restart()
            elif ending:
                self._after_a_false_start(ending)
            elif not self._was_up:
                self._was_up = self._answers()
                if not self._was_up and time.monotonic() > self._deadline:
                    self._stop()
                    raise self._cannot_start(f"it took more than {self.timeout:g} s (--timeout)")
            return self._was_up

    def _restart(self) -> None:
        self._stop()
        self._start()

    def _answers(self) -> bool:
        # What holds the port in a clash may never answer.
        impatience = Cancellation()
        timer = threading.Timer(_ANSWER_SECONDS, impatience.set)
        timer.start()
        try:
            with (
                suppress(ServerFault, Cancelled),
                super().request("models", None, impatience) as response,
            ):
                return self._alias in response.text()
            return False
        finally:
            timer.cancel()

    def _after_a_false_start(self, ending: str) -> None:
        if _is_taken(self._port):  # its own word on that may be lost as it exits
            self._clashes += 1
            if self._clashes % _PORTS_TRIED:
                return self._restart()
            raise self._cannot_start(
                f"{_PORTS_TRIED} ports were taken before it could listen, the last at {self.url}"
            )
        said = "".join(self.process.last_lines)
        is_too_old = "invalid argument" in said or "unknown model architecture" in said
        advice = f"; name a newer llama-server in {PROGRAM_VARIABLE}" if is_too_old else ""
        raise self._cannot_start(f"{self._command[0]} {ending}{self._last_words()}{advice}")

    def _cannot_start(self, cause: str) -> ModelError:
        self._has_failed = True
        return ModelError(f"llama.cpp cannot load {self._file}: {cause}", 503)

    def _last_words(self) -> str:
        """The first complaint names the cause, and the others its consequences."""
        lines = list(self.process.last_lines)[-5 if self._was_up else 0 :]
        complaint = next(filter(_COMPLAINT.search, lines), None)
        return f" ({printable(_LOG_PREFIX.sub('', complaint))})" if complaint else ""


def _check_start(file: Path) -> None:
    """Before llama.cpp is downloaded for it."""
    try:
        with file.open("rb") as opened:
            start = opened.read(40)
    except OSError as error:
        raise OlddogError(f"cannot read {file}: {error.strerror}") from None
    if start.startswith(b"version https://git-lfs"):
        raise OlddogError(f"{file} is only Git LFS's pointer to a model; run `git lfs pull`")
    if not start.startswith(b"GGUF"):
        raise OlddogError(f"{file} is not a GGUF file, since it does not start with 'GGUF'")


def _is_taken(port: int) -> bool:
    with suppress(OSError), socket.create_server((_HOST, port)):
        return False
    return True


def _free_port() -> int:
    with socket.create_server((_HOST, 0)) as listener:
        return int(listener.getsockname()[1])
