"""A stand-in for a language model that plays a script. It shows nothing about any real model."""

from olddog.llm.interface import ContextFull

END = None


class ScriptedModel:
    """Yields the script's tokens in order, whatever is forced. `END` ends a reply."""

    name = "scripted"

    def __init__(self, *script, context=1_000_000):
        self._script = iter(script)
        self._context = context
        self.calls = []

    def room(self, messages):
        """One token a character."""
        return self._context - sum(len(message.content) for message in messages)

    def write(self, messages, written, grammar):
        self.calls.append((list(messages), written))
        for token in self._script:
            if token is END:
                return
            if len(written) >= self.room(messages):
                raise ContextFull("the scripted context is full")
            data = token.encode() if isinstance(token, str) else token
            written += data
            yield data
