"""All that a model is told before the conversation, and the form of the user's messages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from ..llm.interface import Message
from .few_shot import examples, system_text
from .grammar import reply_grammar
from .mentions import Mentions
from .shortlist import hint
from .styles import Style

NEW_CONVERSATION = "(New conversation)\n"


@dataclass(frozen=True)
class Prompt:
    """It never changes, so conversations can share it, and a model can keep it in its cache."""

    style: Style
    mentions: Mentions
    system: str
    examples: tuple[Message, ...] = ()

    @classmethod
    def teaching(cls, style: Style, state: int | None = None) -> Self:
        """The examples keep clear of the live `state`, and of its answer."""
        prompt = cls(style, Mentions(style.implant.schema), system_text(style, state is not None))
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

    def question(self, text: str, earlier: Sequence[str] = (), *, state: bool = False) -> Message:
        """The user's message with its hint. `earlier` turns or a `state` may hold more flags."""
        follows = state or any(map(self.mentions.meant, earlier))
        return Message("user", text + hint(self.mentions, text, follows=follows))

    def messages(self, conversation: Sequence[Message] = ()) -> list[Message]:
        # Unless its start is marked, a small model takes the examples for its earlier turns.
        marked = [Message("user", NEW_CONVERSATION + first.content) for first in conversation[:1]]
        return [Message("system", self.system), *self.examples, *marked, *conversation[1:]]

    def grammar(self, said: str, *, state: bool) -> str | None:
        return reply_grammar(self.style, self.mentions, said, state=state)
