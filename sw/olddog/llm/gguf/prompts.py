"""Conversations as tokens, by the engine's own template and tokenizer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..interface import Cancellation, Message
from ..messages import as_dicts, without_tools
from ..remote.server import Server
from ..thoughts import closed

_KEPT_PROMPTS, _KEPT_TEXTS = 16, 4096
_LONGEST_KEPT_TEXT = 200
_BREAK = "\u200b"
_SAMPLE = (Message("user", "Hello"), Message("assistant", "(The reply)"), Message("user", "Bye"))


class Prompts:
    def __init__(self, engine: Server, variables: object) -> None:
        """`variables` are the template's."""
        self._engine, self._variables = engine, variables
        self._prompts: dict[tuple[Message, ...], list[int]] = {}
        self._texts: dict[str, list[int]] = {}
        self._opening = self._opening_of_a_reply(Cancellation())

    def tokens(self, messages: Sequence[Message], gone: Cancellation) -> list[int]:
        """Up to where the words of the assistant's reply begin."""
        if (tokens := self._prompts.get(key := tuple(messages))) is None:
            text = self._rendered(self.quoted(without_tools(messages), gone), gone)
            body = {"content": closed(text + self._opening), "add_special": True}
            tokens = self._engine.call("tokenize", body, gone)["tokens"]
            _keep(self._prompts, key, tokens, _KEPT_PROMPTS)
        return tokens

    def continuation(self, text: str, gone: Cancellation) -> list[int]:
        """Tokens that spell this in the middle of a text, with no control token among them."""
        if (tokens := self._texts.get(text)) is None:
            # The line end takes the blank that SentencePiece puts before a text.
            pieces, wanted = self.pieces(f"\n{text}", gone), text.encode(errors="replace")
            tails = (pieces[start:] for start in (1, 2))
            exact = next((t for t in tails if b"".join(data for _, data in t) == wanted), None)
            tokens = [token for token, _ in (self.pieces(text, gone) if exact is None else exact)]
            if len(text) <= _LONGEST_KEPT_TEXT:
                _keep(self._texts, text, tokens, _KEPT_TEXTS)
        return tokens

    def pieces(
        self, text: str, gone: Cancellation, *, controls: bool = False
    ) -> list[tuple[int, bytes]]:
        body = {"content": text, "parse_special": controls, "with_pieces": True}
        return [
            (
                each["id"],
                piece.encode() if isinstance(piece := each["piece"], str) else bytes(piece),
            )
            for each in self._engine.call("tokenize", body, gone)["tokens"]
        ]

    def quoted(self, messages: Sequence[Message], gone: Cancellation) -> Sequence[Message]:
        """A break of no width goes into any text, such as `<|im_end|>`, that spells a control."""
        whole = "\n".join(message.content for message in messages)
        suspects = {*self.pieces(whole, gone, controls=True)} - {*self.pieces(whole, gone)}
        for text in sorted(data.decode(errors="replace") for _, data in suspects):
            if self.pieces(text, gone, controls=True) != self.pieces(text, gone):
                broken = text[:1] + _BREAK + text[1:]
                messages = [replace(m, content=m.content.replace(text, broken)) for m in messages]
        return messages

    def _rendered(self, messages: Sequence[Message], gone: Cancellation) -> str:
        body = {"messages": as_dicts(messages), "chat_template_kwargs": self._variables}
        return str(self._engine.call("apply-template", body, gone)["prompt"])

    def _opening_of_a_reply(self, gone: Cancellation) -> str:
        """What a past reply has before its words, and the prompt lacks: gpt-oss's final channel."""
        prompt = self._rendered(_SAMPLE[:1], gone)
        before, found, _ = self._rendered(_SAMPLE, gone).partition(_SAMPLE[1].content)
        # A blank belongs to the first word's token.
        return before[len(prompt) :].rstrip(" ") if found and before.startswith(prompt) else ""


def _keep(cache: dict[Any, list[int]], key: object, tokens: list[int], most: int) -> None:
    if len(cache) >= most:
        cache.clear()
    cache[key] = tokens
