"""`/v1/chat/completions`. Each reply is written by a thread, whatever pace its client reads at."""

import asyncio
import json
import secrets
import threading
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from ..chat.turn import Turn
from ..runtime.spans import Span
from .chat_request import ChatRequest
from .errors import described, error_body, error_response, json_response
from .service import Abandoned, Question, Refusal, Service

MAX_REPLIES = 64

_Event = Span | Turn | Exception


class _Reply:
    """Spans, and then the turn or an error. It stops when its client goes."""

    def __init__(self, service: Service, question: Question, slots: threading.Semaphore) -> None:
        if not slots.acquire(blocking=False):
            raise Refusal(f"{MAX_REPLIES} replies are under way; try again shortly", 429)
        self._events: asyncio.Queue[_Event] = asyncio.Queue()
        self._gone = threading.Event()
        self._loop = asyncio.get_running_loop()
        # Ctrl-C need not wait for a silent server, but a local model must finish its step.
        daemon = service.model is not None and service.model.is_remote
        threading.Thread(target=self._write, args=(service, question, slots), daemon=daemon).start()

    def _write(self, service: Service, question: Question, slots: threading.Semaphore) -> None:
        last: _Event
        try:
            last = service.reply(question, self._put, self._gone)
        except Exception as error:
            last = error
        slots.release()
        self._put(last)

    def _put(self, event: _Event) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._events.put_nowait, event)

    async def next(self) -> _Event:
        return await self._events.get()

    async def watch(self, request: Request) -> None:
        try:
            while (await request.receive())["type"] != "http.disconnect":
                pass
        finally:
            self._gone.set()


class Completions:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._slots = threading.Semaphore(MAX_REPLIES)
        self._watchers: set[asyncio.Task[None]] = set()

    async def respond(self, request: Request) -> Response:
        asked = ChatRequest.model_validate_json(await request.body())
        reply = _Reply(self._service, asked.question(), self._slots)
        # The server reports a disconnection at the end of a response too, which ends this task.
        watcher = asyncio.create_task(reply.watch(request))
        self._watchers.add(watcher)
        watcher.add_done_callback(self._watchers.discard)
        head = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "created": int(time.time()),
            "model": self._service.model and self._service.model.name,
        }
        # Until the first text, a failure can still have a status of its own.
        event, texts = await reply.next(), []
        if asked.stream and not isinstance(event, Exception):
            return StreamingResponse(_chunks(head, event, reply), media_type="text/event-stream")
        while isinstance(event, Span):
            texts.append(event.text)
            event = await reply.next()
        if isinstance(event, Abandoned):
            return Response(status_code=204)
        if isinstance(event, Exception):
            return error_response(*described(event))
        message = {"role": "assistant", "content": "".join(texts)}
        choice = {"index": 0, "message": message, "finish_reason": _finish_reason(event)}
        return json_response(
            {**head, "object": "chat.completion", "choices": [choice], "olddog": _metadata(event)}
        )


async def _chunks(head: dict[str, Any], event: _Event, reply: _Reply) -> AsyncIterator[bytes]:
    def chunk(delta: dict[str, str], ending: str | None = None, **more: object) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": ending}
        return _data({**head, "object": "chat.completion.chunk", "choices": [choice], **more})

    yield chunk({"role": "assistant", "content": ""})
    while isinstance(event, Span):
        yield chunk(
            {"content": event.text}, olddog={"forced": event.forced, "source": event.source}
        )
        event = await reply.next()
    if isinstance(event, Turn):
        yield chunk({}, _finish_reason(event), olddog=_metadata(event))
        yield b"data: [DONE]\n\n"
    elif not isinstance(event, Abandoned):
        yield _data(error_body(*described(event)))


def _data(content: object) -> bytes:
    # In ASCII, since some clients also end a line at U+2028 and its like.
    return b"data: " + json.dumps(content).encode() + b"\n\n"


def _finish_reason(turn: Turn) -> str:
    return "length" if turn.cut_short else "stop"


def _metadata(turn: Turn) -> dict[str, Any]:
    return {
        "text": turn.text,
        "spans": [asdict(span) for span in turn.spans],
        "answers": [{**asdict(answer), "is_fault": answer.is_fault} for answer in turn.answers],
        "cut_short": turn.cut_short,
        "outcome": turn.outcome,
        "asked": list(turn.asked),
    }
