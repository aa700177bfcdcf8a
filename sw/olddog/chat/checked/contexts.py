"""What earlier turns were about, for a server that is sent the whole conversation each time."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace

from ...evidence.decision import Decision
from ...evidence.interpreter import Context, Understanding
from ...evidence.request import Evidence, Fill, Request
from ...evidence.wording import question

_MOST = 256


class Contexts:
    """The most recent ones, so that their turns need not be read again."""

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
        """Two users may say the same and be asked different things, so the reply counts too."""
        with self._lock:
            context, last_words = self._entries.get(_digest(said), (None, ""))
        return context if reply.strip().endswith(last_words) else None


def as_replied(reread: Understanding, reply: str) -> Context:
    """A second reading may guess otherwise, and a "yes" confirms only what the user was shown."""
    unseen = [d for d in reread.decisions if d.outcome == "asked" and question(d) not in reply]
    if not unseen:
        return reread.context
    requests = (_unguessed(each) if each in unseen else each.request for each in reread.decisions)
    return replace(reread.context, requests=tuple(requests))


def _unguessed(decision: Decision) -> Request:
    fills = {
        slot: Fill(Evidence.UNCLEAR) if fill.evidence == Evidence.INFERRED else fill
        for slot, fill in decision.request.fills.items()
    }
    return replace(decision.request, fills=fills)


def _digest(said: Sequence[str]) -> bytes:
    return hashlib.sha256(ascii(list(said)).encode()).digest()
