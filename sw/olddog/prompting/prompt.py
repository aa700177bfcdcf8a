"""All that a model is told before the conversation, and the form of the user's messages."""

import copy
import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from ..evidence.slots import Slot, Table
from ..llm.interface import Message
from . import ranking_prompt
from .few_shot import examples, system_text
from .grammar import reply_grammar
from .hints import hint
from .styles import NamedArrow, Style

NEW_CONVERSATION = "(New conversation)\n"
_TAUGHT_AT_ONCE = 4


@dataclass(frozen=True)
class Prompt:
    """It never changes, so conversations can share it, and a model can keep it in its cache."""

    style: Style
    table: Table
    system: str
    examples: tuple[Message, ...] = ()
    others: Mapping[Table, NamedArrow] = field(default_factory=dict)  # which may be asked too

    @classmethod
    def teaching(
        cls,
        style: Style,
        state: int | None = None,
        table: Table | None = None,
        others: Mapping[Table, NamedArrow] | None = None,
    ) -> Self:
        """The examples keep clear of the live `state`, and of its answer.

        Pass the implant's `table` if there is one already, since its names are costly to index.
        """
        others = others or {}
        system = system_text(style, state is not None, list(others.values()))
        prompt = cls(style, table or Table(style.implant), system, others=others)
        for conversation in examples(style, state):
            turns: list[Message] = []
            for said, reply in conversation:
                earlier = [turn.content for turn in turns]
                turns += [prompt.question(said, earlier, state=state is not None), *reply]
            prompt = prompt.with_example(turns)
        return prompt

    def with_system(self, text: str) -> Self:
        return replace(self, system=f"{self.system}\n{text}".strip())

    def with_example(self, conversation: Sequence[Message]) -> Self:
        return replace(self, examples=tuple(self.messages(conversation)[1:]))

    def question(
        self,
        text: str,
        earlier: Sequence[str] = (),
        *,
        state: bool = False,
        today: datetime.date | None = None,
    ) -> Message:
        """The user's message with its hint. `earlier` turns or a `state` may hold more flags."""
        return Message("user", text + hint(self.table, text, earlier, state=state, today=today))

    def messages(self, conversation: Sequence[Message] = ()) -> list[Message]:
        return [Message("system", self.system), *self.examples, *_marked(conversation)]

    def grammar(self, said: str, *, state: bool) -> str | None:
        return reply_grammar(self.style, self.table, said, state=state, others=self.others)


class RankingPrompt:
    """For a model that ranks candidates. It is taught the tables a few at a time."""

    def __init__(self, tables: Sequence[Table], state: int | None, *, ascii: bool) -> None:
        self._tables, self._state, self._system = list(tables), state, ""
        self.styles = {
            table: NamedArrow(table.implant, ascii=ascii, says_implant=len(tables) > 1)
            for table in tables
        }
        self.shunned: dict[Slot, bool | None] = {}
        self.leniency: dict[Table, float] = {}
        self._taught: dict[Table, list[Message]] = {}

    def with_system(self, text: str) -> Self:
        other = copy.copy(self)
        other._system = text
        return other

    def group(self, table: Table) -> list[Table]:
        first = self._tables.index(table) // _TAUGHT_AT_ONCE * _TAUGHT_AT_ONCE
        return self._tables[first : first + _TAUGHT_AT_ONCE]

    def messages(self, table: Table, conversation: Sequence[Message]) -> list[Message]:
        group = self.group(table)
        if group[0] not in self._taught:
            state = self._state if group[0] is self._tables[0] else None
            taught = [Message("system", ranking_prompt.system_text(group, self.styles))]
            for example in ranking_prompt.examples(group, self.styles, state):
                taught += _marked(example)
            self._taught[group[0]] = taught
        system, *examples = self._taught[group[0]]
        return [
            Message("system", f"{system.content}\n{self._system}".strip()),
            *examples,
            *_marked(conversation),
        ]


def _marked(conversation: Sequence[Message]) -> list[Message]:
    """Unless its start is marked, a small model takes the examples for its earlier turns."""
    marked = [Message("user", NEW_CONVERSATION + first.content) for first in conversation[:1]]
    return [*marked, *conversation[1:]]
