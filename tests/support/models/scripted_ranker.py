"""A stand-in for a model that ranks. It shows nothing about any real model."""

import json
import re

from olddog.llm.interface import Model


class ScriptedRanker(Model):
    """It takes a message for a lookup unless that starts with "Hello", and guesses no value.

    It obeys a grammar that allows one text, and otherwise writes the next of its `replies`.
    """

    name = "scripted ranker"
    can_rank = True

    def __init__(self, *replies):
        self._replies = iter(replies)
        self.read = []

    def room(self, messages):
        return 100_000 - sum(len(message.content) for message in messages)

    def rank(self, messages, written, texts):
        self.read.append(said := messages[-1].content.removeprefix("(New conversation)\n"))
        if not written:
            return [0.0 if said.startswith("Hello") else 1 / len(texts)] * len(texts)
        return [0.99 if text.startswith(" ?") else 1e-6 for text in texts]

    def write(self, messages, written, grammar):
        text = json.loads(grammar.removeprefix("start: ")) if grammar else next(self._replies, "")
        yield from (token.encode() for token in re.findall(".{1,3}", text, re.DOTALL))
