"""A child process that does not outlive olddog, however olddog ends."""

import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress

from olddog_implants.errors import OlddogError

# The system closes its input when olddog ends, even by SIGKILL, which no handler could see.
_WATCHDOG = "import os, sys\nfor child in sys.stdin.read().split(): os.kill(int(child), 9)"
_KEPT_LINES = 200


class Process:
    """It has a session of its own, because Ctrl-C at a terminal is only meant to stop a reply."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self.last_lines: deque[str] = deque(maxlen=_KEPT_LINES)
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WATCHDOG],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        assert self._watchdog.stdin is not None
        try:
            self._child = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            self._watchdog.communicate()
            raise OlddogError(f"cannot run {command[0]}: {error.strerror}") from error
        self.pid = self._child.pid
        self._watchdog.stdin.write(b"%d" % self.pid)
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._follower.start()

    def ending(self, patience: float = 0) -> str | None:
        """How it ended, or None while it runs."""
        self._follower.join(patience)
        if self._follower.is_alive():
            return None
        if (status := self._child.returncode) < 0:
            with suppress(ValueError):
                return f"was killed by {signal.Signals(-status).name}"
        return f"ended with status {status}"

    def stop(self) -> None:
        self._child.kill()  # it has nothing to save
        if threading.current_thread() is not self._follower:  # a finaliser may run on any thread
            self._follower.join(5)

    def _follow(self) -> None:
        # The watchdog goes with the child, whose number the system may then give to another.
        with self._watchdog, self._child:
            for line in self._child.stdout or ():
                self.last_lines.append(line)
            self._child.wait()
            self._watchdog.kill()
