"""The body of a request for a chat completion."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from olddog_implants.errors import OlddogError

from ..interface import Job, Message, Schema
from ..messages import calls_as_dicts
from .dialects import Dialect, Fields
from .gbnf import to_gbnf
from .resuming import GO_ON
from .wishes import Wish

_OWN_FIELDS = ("messages", "model", "n", "stop", "stream")


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    job: Job = field(default_factory=Job)
    limit: int | None = None
    so_far: str = ""
    prefills: bool = False
    grammar: str | None = None
    schema: Schema | None = None

    @property
    def servers_limit(self) -> int | None:
        """In a new turn a model may first copy the reply so far, at no more than a token a byte."""
        copy = 0 if self.prefills else len(self.so_far.encode())
        return None if self.limit is None else self.limit + copy

    def fields(self, dialect: Dialect) -> dict[str, object]:
        messages = list(self.messages)
        if self.so_far:
            messages += [Message("assistant", self.so_far), *([] if self.prefills else [GO_ON])]
        prefill = dialect.prefill_fields if self.prefills else {}
        tools, choice = self._tools, self.job.tool_choice
        if tools and isinstance(choice, Mapping) and not dialect.heeds_a_named_tool:
            named = [each for each in self.job.tools if _name(each) == _name(choice)]
            tools = {**tools, "tools": named, "tool_choice": "required"}
        return {"messages": list(map(_spelled, messages)), "stream": True, **prefill, **tools}

    def wishes(self, dialect: Dialect) -> list[Wish]:
        wishes = [
            Wish(name, [{name: value}], is_clients=name in self.job.sampling)
            for name, value in {"temperature": 0, **self.job.sampling}.items()
        ]
        if self.limit is not None:
            forms = [{name: self.servers_limit} for name in dialect.limit_fields]
            wishes.append(Wish("a limit of tokens", forms, is_clients=True))
        if self.schema is not None:
            described = {"name": "reply", "schema": self.schema}
            formats = [{"type": "json_schema", "json_schema": described}, {"type": "json_object"}]
            shapes = [{"response_format": each} for each in formats]
            signs = ("schema", "json", "grammar", "samplers")
            wishes.append(Wish("a format of JSON", shapes, signs, lasting=False))
        # A server holds calls to a grammar of its own, and takes no second one.
        elif self.grammar and dialect.grammar_field and not self._tools:
            grammar = dialect.grammar_fields(to_gbnf(self.grammar))
            wishes.append(Wish("a grammar", [grammar], ("grammar",)))
        signs = ("reasoning", "thinking", "enable_thinking", "chat_template")
        return [
            *wishes,
            Wish("less thinking", dialect.least_thinking, signs, is_missed=False),
            Wish("counts", dialect.usage_fields, ("include_usage", "continuous"), is_missed=False),
        ]

    @property
    def _tools(self) -> Fields:
        job = self.job
        if not job.tools or job.tool_choice == "none" or self.schema is not None:
            return {}
        options = {"tool_choice": job.tool_choice, "parallel_tool_calls": job.parallel_tool_calls}
        return {"tools": list(job.tools)} | {k: v for k, v in options.items() if v is not None}


def _name(tool: Mapping[str, Any]) -> object:
    return tool["function"]["name"]


def _spelled(message: Message) -> dict[str, object]:
    spelled: dict[str, object] = {"role": message.role, "content": message.content}
    if message.tool_calls:
        spelled["tool_calls"] = calls_as_dicts(message.tool_calls)
    if message.tool_call_id is not None:
        spelled["tool_call_id"] = message.tool_call_id
    return spelled


def checked_extra(extra: Fields) -> Fields:
    if not isinstance(extra, Mapping):
        raise OlddogError('--extra-body must be a JSON object, such as {"top_k": 1}')
    if name := next(filter(extra.__contains__, _OWN_FIELDS), None):
        raise OlddogError(f"--extra-body cannot set {name!r}, on which the socket depends")
    try:
        return dict(json.loads(json.dumps(dict(extra), allow_nan=False)))
    except (TypeError, ValueError) as error:
        raise OlddogError(f"--extra-body is not JSON: {error}") from None


def patched(body: Fields, patch: Fields) -> dict[str, object]:
    """As in RFC 7396: objects are merged, and null removes a field."""
    merged = dict(body)
    for name, value in patch.items():
        old = merged.pop(name, None)
        if isinstance(value, Mapping):
            merged[name] = patched(old if isinstance(old, Mapping) else {}, value)
        elif value is not None:
            merged[name] = value
    return merged
