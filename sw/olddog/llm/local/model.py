"""A Llama model on this machine's processor, decoded greedily."""

from collections.abc import Generator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from ..checkpoint.chat_template import ChatTemplate
from ..checkpoint.files import Checkpoint
from ..checkpoint.tokenizer import Tokenizer
from ..interface import ContextFull, Message, Model
from ..thoughts import OPENINGS
from .convert import GRAPH
from .llama_config import read_config
from .prompt_lookup import guess_next
from .ranking import path_probabilities
from .session import Network
from .token_masks import TokenMask, Vocabulary


class LocalModel(Model):
    """It has one KV cache, so it writes one reply at a time."""

    can_rank = True

    def __init__(self, name: str, folder: Path, threads: int | None = None) -> None:
        checkpoint = Checkpoint(str(folder), folder)
        config = read_config(checkpoint)
        self.name = name
        self._context = config.context
        self._tokenizer = Tokenizer(checkpoint, config.vocabulary)
        self._template = ChatTemplate(checkpoint)
        self._network = Network(folder / GRAPH, config.context, threads)
        self._reply: list[int] = []
        self._thought_openings = self._tokenizer.added_tokens(OPENINGS)

    def room(self, messages: Sequence[Message]) -> int:
        return self._context - self.count(messages)

    def count(self, messages: Sequence[Message]) -> int:
        return len(self._prompt(messages))

    def write(
        self, messages: Sequence[Message], written: bytes, grammar: str | None
    ) -> Generator[bytes, None, None]:
        prompt = self._prompt(messages)
        reply = self._reply = self._tokens_of(written)
        mask = TokenMask(self._vocabulary, grammar) if grammar else None
        if mask and (only := mask.only_text()):
            # Where the grammar leaves no choice, the weights need not be read.
            for token in self._tokenizer.encode_bytes(only):
                reply.append(token)
                yield self._tokenizer.tokens[token]
            return
        while len(prompt) + len(reply) < self._context:
            tokens = prompt + reply
            draft = guess_next(tokens)[: self._context - len(tokens) - 1]
            rows = self._network.logits_along(tokens, draft)
            for logits, guessed in zip(rows, [*draft, None], strict=True):
                logits[self._thought_openings] = -np.inf
                if mask:
                    logits[~mask.allowed()] = -np.inf
                token = int(logits.argmax())
                if token in self._tokenizer.stops or not self._tokenizer.tokens[token]:
                    return
                if mask:
                    mask.advance(token)
                reply.append(token)
                yield self._tokenizer.tokens[token]
                if token != guessed:
                    break
        raise self._full()

    def rank(
        self, messages: Sequence[Message], written: bytes, texts: Sequence[str]
    ) -> list[float]:
        start = self._prompt(messages) + self._tokenizer.encode_bytes(written)
        paths = [self._tokenizer.encode_bytes(text.encode(errors="replace")) for text in texts]
        if len(start) + max(map(len, paths)) > self._context:
            raise self._full()
        return path_probabilities(self._network.logits, start, paths)

    def _full(self) -> ContextFull:
        return ContextFull(f"the {self._context:,} tokens of {self.name}'s context are full")

    def _prompt(self, messages: Sequence[Message]) -> list[int]:
        quoted = [Message(each.role, self._tokenizer.quote(each.content)) for each in messages]
        return self._tokenizer.encode_prompt(self._template.render(quoted))

    def _tokens_of(self, written: bytes) -> list[int]:
        """The model's own tokens as far as they still stand, since those are in the KV cache."""
        kept, offset = [], 0
        for token in self._reply:
            if not written.startswith(self._tokenizer.tokens[token], offset):
                break
            kept.append(token)
            offset += len(self._tokenizer.tokens[token])
        return kept + self._tokenizer.encode_bytes(written[offset:])

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._tokenizer)
