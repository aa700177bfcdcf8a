"""`/v1/chat/completions` and `/v1/completions`, whose replies are much alike."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from ...chat.turn import Turn
from ...llm.messages import calls_as_dicts
from ...runtime.spans import Span
from .chat_request import ChatRequest
from .prompt_request import PromptRequest
from .wire import Wire, event, metadata, origin


class _Completions(Wire):
    whole_kind: ClassVar[str]
    chunk_kind: ClassVar[str]

    def whole(self, text: str, turn: Turn) -> dict[str, Any]:
        choice = {"index": 0, **self._message(text, turn), "finish_reason": _finish_reason(turn)}
        return self._body(self.whole_kind, [choice], usage=_usage(turn), olddog=metadata(turn))

    def piece(self, span: Span) -> Iterator[bytes]:
        yield self._chunk({"content": span.text}, olddog=origin(span))

    def closing(self, turn: Turn) -> Iterator[bytes]:
        yield self._chunk({}, _finish_reason(turn), olddog=metadata(turn))
        if self.request.streams_usage:
            own = {"usage_is_estimate": turn.usage.is_estimate}
            yield event(self._body(self.chunk_kind, [], usage=_usage(turn), olddog=own))
        yield b"data: [DONE]\n\n"

    def _chunk(self, delta: dict[str, Any], ending: str | None = None, **more: object) -> bytes:
        choice = {"index": 0, **self._delta(delta), "finish_reason": ending}
        return event(self._body(self.chunk_kind, [choice], **more))

    def _body(self, kind: str, choices: list[Any], **more: object) -> dict[str, Any]:
        head = {"id": self.id, "object": kind, "created": self.created, "model": self.model}
        return {**head, "choices": choices, **more}

    @abstractmethod
    def _message(self, text: str, turn: Turn) -> dict[str, Any]: ...

    @abstractmethod
    def _delta(self, delta: dict[str, Any]) -> dict[str, Any]: ...


class ChatCompletions(_Completions):
    prefix, takes = "chatcmpl-", ChatRequest
    whole_kind, chunk_kind = "chat.completion", "chat.completion.chunk"

    def opening(self) -> Iterator[bytes]:
        yield self._chunk({"role": "assistant", "content": ""})

    def closing(self, turn: Turn) -> Iterator[bytes]:
        if turn.refusal:
            yield self._chunk({"refusal": turn.refusal})
        for index, call in enumerate(calls_as_dicts(turn.calls)):
            yield self._chunk({"tool_calls": [{"index": index, **call}]})
        yield from super().closing(turn)

    def _message(self, text: str, turn: Turn) -> dict[str, Any]:
        more = {"tool_calls": calls_as_dicts(turn.calls), "refusal": turn.refusal}
        more = {name: value for name, value in more.items() if value}
        return {"message": {"role": "assistant", "content": text or (None if more else ""), **more}}

    def _delta(self, delta: dict[str, Any]) -> dict[str, Any]:
        return {"delta": delta}


class TextCompletions(_Completions):
    prefix, takes = "cmpl-", PromptRequest
    whole_kind = chunk_kind = "text_completion"

    def _message(self, text: str, turn: Turn) -> dict[str, Any]:
        return self._delta({"content": text})

    def _delta(self, delta: dict[str, Any]) -> dict[str, Any]:
        return {"text": delta.get("content", ""), "logprobs": None}


def _finish_reason(turn: Turn) -> str:
    return "length" if turn.cut_short else "tool_calls" if turn.calls else "stop"


def _usage(turn: Turn) -> dict[str, int]:
    read, written = turn.usage.prompt_tokens, turn.usage.completion_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
