"""What a conversation is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

BYTES_A_TOKEN = 3


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON, as the model wrote it


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None  # the call that a tool's message answers


SAMPLE = (Message("system", "The system's text"), Message("user", "The user's text"))


def estimated_tokens(messages: Sequence[Message]) -> int:
    texts = [message.content for message in messages]
    texts += [call.name + call.arguments for message in messages for call in message.tool_calls]
    return len("".join(texts).encode(errors="replace")) // BYTES_A_TOKEN


def without_tools(messages: Sequence[Message]) -> Sequence[Message]:
    """Calls and their results as plain turns. Many templates refuse two in a row from one side."""
    if not any(message.tool_calls or message.role == "tool" for message in messages):
        return messages
    return [
        Message(role, "\n".join(message.content for message in run))
        for role, run in groupby(map(_plain, messages), key=lambda message: message.role)
    ]


def _plain(message: Message) -> Message:
    if message.role == "tool":
        return Message("user", f"(The tool gave: {message.content})")
    calls = [f"(I called {call.name} with {call.arguments})" for call in message.tool_calls]
    return Message(message.role, "\n".join(filter(None, [message.content, *calls])))


def as_dicts(messages: Sequence[Message]) -> list[dict[str, str]]:
    """As a chat template reads them."""
    return [{"role": message.role, "content": message.content} for message in messages]


def calls_as_dicts(calls: Sequence[ToolCall]) -> list[dict[str, object]]:
    """As chat completions spell them."""
    return [
        {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
        for c in calls
    ]


def takes_system(render: Callable[[Sequence[Message]], str]) -> bool:
    """A chat template that has no system role refuses such a message, or silently drops it."""
    try:
        return SAMPLE[0].content in render(SAMPLE)
    except Exception:  # the template's own code can raise anything
        return False


def with_system_as_user(messages: Sequence[Message]) -> Sequence[Message]:
    """For a chat template that has no system role."""
    if len(messages) < 2 or messages[0].role != "system":
        return messages
    system, first, *rest = messages
    return [Message("user", f"{system.content}\n\n{first.content}"), *rest]
