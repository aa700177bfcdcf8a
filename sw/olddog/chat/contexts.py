"""Remembers what recent conversations were about, so that a stateless server need not reread them."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence

from ..evidence.interpreter import Context

_MOST = 256


class Contexts:
    def __init__(self) -> None:
        self._entries: OrderedDict[bytes, tuple[Context, str]] = OrderedDict()
        self._lock = threading.Lock()

    def put(self, said: Sequence[str], context: Context, last_words: str) -> None:
        """`last_words` end the reply to the last of the messages that the user `said`."""
        with self._lock:
            self._entries[key := _digest(said)] = context, last_words.strip()
            self._entries.move_to_end(key)
            if len(self._entries) > _MOST:
                self._entries.popitem(last=False)

    def get(self, said: Sequence[str], reply: str) -> Context | None:
        """Two users may say the same and be asked different things, so the reply must match too."""
        with self._lock:
            context, last_words = self._entries.get(_digest(said), (None, ""))
        return context if reply.strip().endswith(last_words) else None


def _digest(said: Sequence[str]) -> bytes:
    return hashlib.sha256(ascii(list(said)).encode()).digest()
