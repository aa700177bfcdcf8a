"""`/v1/responses`. A reply is at most one message, and then any function calls."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from ...chat.turn import Turn
from ...runtime.spans import Span
from .responses_request import ResponsesRequest
from .wire import Wire, event, metadata, new_id, origin

_ECHOED = ("instructions", "max_output_tokens", "temperature", "top_p", "tool_choice", "tools")


class Responses(Wire):
    prefix, takes = "resp_", ResponsesRequest

    def __init__(self, body: bytes, model: str | None) -> None:
        super().__init__(body, model)
        self._numbers, self._text, self._message_id = count(), "", new_id("msg_")
        self._place = {"item_id": self._message_id, "output_index": 0, "content_index": 0}

    def whole(self, text: str, turn: Turn) -> dict[str, Any]:
        status = "incomplete" if turn.cut_short else "completed"
        parts = [_text_part(text)] if text or not (turn.calls or turn.refusal) else []
        parts += [{"type": "refusal", "refusal": turn.refusal}] if turn.refusal else []
        calls = [
            {"id": new_id("fc_"), "type": "function_call", "status": "completed"}
            | {"call_id": call.id, "name": call.name, "arguments": call.arguments}
            for call in turn.calls
        ]
        read, written = turn.usage.prompt_tokens, turn.usage.completion_tokens
        return self._response(status) | {
            "output": ([self._message(parts, status)] if parts else []) + calls,
            "incomplete_details": {"reason": "max_output_tokens"} if turn.cut_short else None,
            "usage": {
                "input_tokens": read,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": written,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": read + written,
            },
            "olddog": metadata(turn),
        }

    def opening(self) -> Iterator[bytes]:
        for kind in ("created", "in_progress"):
            yield self._event(kind, response=self._response("in_progress"))

    def piece(self, span: Span) -> Iterator[bytes]:
        if not self._text:
            yield self._item_added(0, self._message([], "in_progress"))
            yield self._event("content_part.added", **self._place, part=_text_part(""))
        self._text += span.text
        own = {"delta": span.text, "logprobs": [], "olddog": origin(span)}
        yield self._event("output_text.delta", **self._place, **own)

    def closing(self, turn: Turn) -> Iterator[bytes]:
        response = self.whole(self._text, turn)
        for index, item in enumerate(response["output"]):
            is_a_message = item["type"] == "message"
            yield from self._end_message(item) if is_a_message else self._call(index, item)
            yield self._event("output_item.done", output_index=index, item=item)
        yield self._event(response["status"], response=response)

    def failure(self, body: dict[str, Any]) -> Iterator[bytes]:
        """The `openai` package raises at an event with an `error`, and agents at either event."""
        message, code = body["error"]["message"], body["error"]["code"]
        error = {"type": "error", "sequence_number": next(self._numbers), "param": None}
        yield b"event: error\n" + event({**error, "code": code, "message": message, **body})
        failed = {"error": {"code": "server_error", "message": message}}
        yield self._event("failed", response=self._response("failed") | failed)

    def _end_message(self, item: dict[str, Any]) -> Iterator[bytes]:
        if not self._text:
            yield self._item_added(0, self._message([], "in_progress"))
        for index, part in enumerate(item["content"]):
            place = self._place | {"content_index": index}
            if part["type"] == "refusal":
                yield self._event("content_part.added", **place, part=part | {"refusal": ""})
                yield self._event("refusal.delta", **place, delta=part["refusal"])
                yield self._event("refusal.done", **place, refusal=part["refusal"])
            else:
                if not self._text:
                    yield self._event("content_part.added", **place, part=part)
                yield self._event("output_text.done", **place, text=self._text, logprobs=[])
            yield self._event("content_part.done", **place, part=part)

    def _call(self, index: int, item: dict[str, Any]) -> Iterator[bytes]:
        place, arguments = {"item_id": item["id"], "output_index": index}, item["arguments"]
        yield self._item_added(index, item | {"arguments": "", "status": "in_progress"})
        yield self._event("function_call_arguments.delta", **place, delta=arguments)
        yield self._event(
            "function_call_arguments.done", **place, name=item["name"], arguments=arguments
        )

    def _item_added(self, index: int, item: dict[str, Any]) -> bytes:
        return self._event("output_item.added", output_index=index, item=item)

    def _event(self, kind: str, **fields: object) -> bytes:
        own = {"type": f"response.{kind}", "sequence_number": next(self._numbers), **fields}
        return f"event: response.{kind}\n".encode() + event(own)

    def _message(self, parts: list[Any], status: str) -> dict[str, Any]:
        own = {"id": self._message_id, "type": "message", "role": "assistant"}
        return {**own, "status": status, "content": parts}

    def _response(self, status: str) -> dict[str, Any]:
        asked = self.request.model_dump(include={*_ECHOED, "parallel_tool_calls"})
        return asked | {
            "id": self.id,
            "object": "response",
            "created_at": self.created,
            "model": self.model,
            "status": status,
            "output": [],
            "error": None,
            "store": False,
            "tools": asked["tools"] or [],
            "tool_choice": asked["tool_choice"] or "auto",
            "parallel_tool_calls": asked["parallel_tool_calls"] is not False,
        }


def _text_part(text: str) -> dict[str, Any]:
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}
