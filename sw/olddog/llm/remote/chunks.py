"""Reads the stream of one chat completion."""

import json
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..interface import ToolCall
from .connections import Response
from .errors import Broken, Refused, ServerFault, Silent

_NO_CHUNK = (AttributeError, KeyError, TypeError, ValueError)


class Completion:
    """`pieces` yields its text. The other members say what else has come so far."""

    def __init__(self, response: Response, timeout: float) -> None:
        self._response, self._timeout = response, timeout
        self.ending: str | None = None
        self.calls: list[ToolCall] = []
        self.counted: tuple[int, int] | None = None  # the server's tokens of prompt and of reply
        self.chunks = 0  # those that held anything, thoughts included
        self._open_calls: dict[object, int] = {}

    def pieces(self) -> Iterator[str]:
        events, heard = self._response.events(), time.monotonic()
        for data in events:
            if data == b"[DONE]":
                self.ending = "stop"  # Ollama gives no reason unless its runner gave one
                break
            before = self.chunks
            try:
                text = self._read(json.loads(data)) if data else ""
            except _NO_CHUNK as error:  # half an event, or one that is no chunk
                raise Broken("the stream holds something else than chunks") from error
            if text:
                yield text
            if self.ending:
                break
            if self.chunks > before:
                heard = time.monotonic()
            elif time.monotonic() - heard > self._timeout:
                raise Silent
        else:
            raise Broken("the stream ended early")
        self._read_the_rest(events)

    def _read_the_rest(self, events: Iterator[bytes]) -> None:
        """The counts come last, and only a connection that was read to its end can be kept."""
        self._response.expect_the_end()
        with suppress(ServerFault, *_NO_CHUNK):
            for _, data in zip(range(8), events, strict=False):
                if data.startswith(b"{"):
                    self._count(json.loads(data))

    def _read(self, chunk: dict[str, Any]) -> str:
        if chunk.get("error") or chunk.get("object") == "error":
            raise Refused(None, json.dumps(chunk))
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        text = content = delta.get("content") or delta.get("refusal") or ""
        if isinstance(content, list):  # Mistral's, whose other parts are thoughts
            text = "".join(part["text"] for part in content if part.get("type") == "text")
        for call in (calls := delta.get("tool_calls") or ()):
            self._add_to_call(call)
        if content or calls or delta.get("reasoning") or delta.get("reasoning_content"):
            self.chunks += 1
            self.counted = None
        self._count(chunk)
        self.ending = str(choice.get("finish_reason") or "") or None
        # JSON can hold half of a surrogate pair, and UTF-8 cannot.
        return str(text.encode(errors="replace").decode())

    def _count(self, chunk: dict[str, Any]) -> None:
        with suppress(*_NO_CHUNK):
            if usage := chunk.get("usage"):
                counts = int(usage["prompt_tokens"]), int(usage["completion_tokens"])
            else:
                timings = chunk["timings"]  # llama.cpp's
                counts = int(timings["cache_n"] + timings["prompt_n"]), int(timings["predicted_n"])
            if counts[0] > 0:
                self.counted = counts

    def _add_to_call(self, part: dict[str, Any]) -> None:
        """Some servers give every call the same index, or none, and some give no id."""
        index, given_id, function = part.get("index"), part.get("id"), part.get("function") or {}
        at = self._open_calls.get(index)
        if at is None or (given_id and given_id != self.calls[at].id):
            at = self._open_calls[index] = len(self.calls)
            self.calls.append(ToolCall(str(given_id or f"call_{secrets.token_hex(12)}"), "", ""))
        call, more = self.calls[at], function.get("arguments") or ""
        self.calls[at] = replace(
            call,
            name=call.name or str(function.get("name") or ""),
            arguments=call.arguments + (more if isinstance(more, str) else json.dumps(more)),
        )
