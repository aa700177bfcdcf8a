"""The body of a request to `/v1/completions`. Its prompt is a message, or a chat written out."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator

from ...llm.interface import Message
from ..question import Question
from .requests import ApiRequest, Count, Stops

# As llama-index writes a chat, and as LangChain does.
_ROLES: dict[str, Literal["system", "user", "assistant"]] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "System": "system",
    "Human": "user",
    "AI": "assistant",
}
_SPEAKER = re.compile(rf"^({'|'.join(_ROLES)}):(?: |$)", re.MULTILINE)


def _one_text(prompt: object) -> object:
    if isinstance(prompt, list) and not (len(prompt) == 1 and isinstance(prompt[0], str)):
        raise ValueError("send one text, and not several or its tokens")
    return prompt[0] if isinstance(prompt, list) else prompt


class PromptRequest(ApiRequest):
    unsupported = dict.fromkeys(("suffix", "echo", "logprobs", "logit_bias")) | {
        "n": 1,
        "best_of": 1,
    }

    prompt: Annotated[str, BeforeValidator(_one_text)]
    max_tokens: Count | None = None
    stop: Stops = ()

    def question(self) -> Question:
        before, *parts = _SPEAKER.split(self.prompt)
        messages, stops = [Message("user", self.prompt)], [each for each in self.stop if each]
        if parts and not before.strip():
            turns = zip(parts[::2], parts[1::2], strict=True)
            messages = [Message(_ROLES[name], text.strip()) for name, text in turns]
            if messages[-1] == Message("assistant", ""):
                messages.pop()
            # A line that the model wrote in the user's name would be evidence in the next turn.
            stops += [f"\n{name}:" for name in _ROLES]
        return self._question(messages, max_tokens=self.max_tokens, stops=stops)
