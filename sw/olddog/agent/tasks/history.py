"""A conversation as it is stored: turns, the results of tasks, and the host's notices."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from olddog.runtime.spans import Span

from ..store import Store

Kind = Literal["turn", "result", "notice"]

_WINDOW = 20


@dataclass(frozen=True)
class Entry:
    """`said` is the user's message in a turn, and the reminder that led to a result."""

    id: int
    kind: Kind
    said: str
    spans: tuple[Span, ...]

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


class History:
    def __init__(self, store: Store, conversation: str) -> None:
        self._store, self._conversation = store, conversation

    def add(self, kind: Kind, said: str, spans: Sequence[Span], task: int | None = None) -> None:
        reply = json.dumps([_stored(span) for span in spans])
        insert = "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?)"
        self._store.run(insert, self._conversation, kind, said, reply, task)

    def notice(self, text: str) -> None:
        self.add("notice", "", [Span(text)])

    def entries(self, after: int = 0) -> list[Entry]:
        rows = self._store.run(
            "SELECT id, kind, said, reply FROM history WHERE conversation = ? AND id > ? "
            "ORDER BY id",
            *(self._conversation, after),
        )
        return [
            Entry(number, kind, said, tuple(Span(*span) for span in json.loads(reply)))
            for number, kind, said, reply in rows
        ]

    def recent_turns(self) -> list[tuple[str, str]]:
        """For the model. Old turns go in bulk, since each cut costs the KV cache."""
        turns = [(each.said, each.text) for each in self.entries() if each.kind != "notice"]
        return turns[max(len(turns) // _WINDOW - 1, 0) * _WINDOW :]


def _stored(span: Span) -> list[str | bool]:
    """`forced` tells the other two sources apart, as it always has in schema 1."""
    return [span.text, span.forced, "host"] if span.source == "host" else [span.text, span.forced]
