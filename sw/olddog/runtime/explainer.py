"""Says what a forced answer was for. A device gives only bytes, so the Python model follows it."""

from dataclasses import replace

from olddog_sim.reference.device import ModelDevice
from olddog_sim.reference.trigger import Kind, Trigger

from .socket import Socket

# Python takes some seconds for so many instructions. A longer program goes unexplained.
_MOST_INSTRUCTIONS = 1 << 21


class Explainer:
    """The device's bytes stay the authority: where the model's differ, nothing is explained."""

    def __init__(self, socket: Socket) -> None:
        self._socket, self._mounts = socket, socket.mounts
        self._model = ModelDevice()
        self._model.load(socket.mounts)
        limit = min(socket.settings.limit, _MOST_INSTRUCTIONS)
        self._model.configure(replace(socket.settings, limit=limit))
        self._unread = b""
        self._trigger: Trigger | None = None

    def start_reply(self) -> None:
        """For a socket whose conversation has begun already."""
        self._unread, self._trigger = b"", None
        self._model.end_reply()
        if self._mounts is not self._socket.mounts:
            self._mounts = self._socket.mounts
            self._model.load(self._mounts)
        if self._socket.microcode:
            self._model.set_registers(self._socket.registers().values())

    def follow(self, written: str) -> None:
        """Take the model's own text. It is read only when something is asked about it."""
        self._unread += written.encode(errors="replace")

    def explain(self, forced: str) -> Trigger:
        """The trigger with which the text so far ends, and for which the device forced this."""
        if self._catch_up() is None and forced.endswith("\n"):
            self.follow("\n")  # the reply's end stood for a line end
        trigger = self._catch_up() or Trigger(Kind.UNEXPLAINED, "", *self._model.place)
        self._trigger = None
        if trigger.forced == forced:
            return trigger
        return Trigger(Kind.UNEXPLAINED, forced, trigger.start, trigger.line)

    def settled(self) -> int:
        """How many bytes of the text so far can no longer become part of a question."""
        trigger = self._catch_up()
        return trigger.start if trigger else self._model.place[0]

    def _catch_up(self) -> Trigger | None:
        self._model.write_live(self._socket.live)
        while self._unread:
            self._model.submit(self._unread)
            reply = self._model.collect()
            self._unread = self._unread[reply.taken :]
            self._trigger = self._model.last_trigger if reply.forced else None
        return self._trigger
