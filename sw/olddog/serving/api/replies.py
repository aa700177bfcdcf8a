"""Replies under way. Each is written by a thread, whatever pace its client reads at."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from ...chat.turn import Turn
from ...llm.interface import Cancellation, Cancelled
from ...runtime.spans import Span
from ..errors import described, error_body, json_response
from ..question import Question
from ..refusal import Refusal
from ..service import Service
from .citation import Citing
from .wire import Wire, metadata

MAX_REPLIES = 64

_Event = Span | Turn | Exception


class _Reply:
    """Spans, and then the turn or an error. It stops when its client goes."""

    def __init__(
        self, service: Service, question: Question, slots: threading.Semaphore, *, streams: bool
    ) -> None:
        if not slots.acquire(blocking=False):
            raise Refusal(f"{MAX_REPLIES} replies are under way; try again shortly", 429)
        self._streams, self._gone = streams, Cancellation()
        self._citing = (
            Citing() if (service.cite if question.cite is None else question.cite) else None
        )
        self._events: list[_Event] = []
        self._lock, self._ready = threading.Lock(), asyncio.Event()
        self._loop = asyncio.get_running_loop()
        # Ctrl-C need not wait for a silent server, but a local model must finish its step.
        daemon = service.model is not None and service.model.is_remote
        threading.Thread(target=self._write, args=(service, question, slots), daemon=daemon).start()

    def _write(self, service: Service, question: Question, slots: threading.Semaphore) -> None:
        last: Turn | Exception
        try:
            last = service.reply(question, self._emit, self._gone)
        except Exception as error:
            last = error
        slots.release()
        turn = last if isinstance(last, Turn) else None
        is_structured = question.wants_json or question.requires_a_call
        is_text = turn and not (is_structured or turn.calls or turn.refusal)
        if self._citing and (is_text or self._citing.has_text):
            self._put(self._citing.line(turn))
        self._put(last)

    def _emit(self, span: Span) -> None:
        self._put(self._citing.guarded(span) if self._citing else span)

    def _put(self, event: _Event) -> None:
        with self._lock:
            self._events.append(event)
            is_news = len(self._events) == 1 if self._streams else not isinstance(event, Span)
        if is_news:
            with suppress(RuntimeError):  # the server has stopped
                self._loop.call_soon_threadsafe(self._ready.set)

    async def next(self) -> list[_Event]:
        """All that has come since. Unless the reply is streamed, that is the whole of it."""
        await self._ready.wait()
        self._ready.clear()
        with self._lock:
            events, self._events = self._events, []
        return events

    async def watch(self, request: Request) -> None:
        try:
            while (await request.receive())["type"] != "http.disconnect":
                pass
        finally:
            self._gone.set()


class Replies:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._slots = threading.Semaphore(MAX_REPLIES)
        self._watchers: set[asyncio.Task[None]] = set()

    async def respond(self, kind: type[Wire], request: Request) -> Response:
        model = self._service.model
        wire = kind(await request.body(), model.name if model else None)
        question = replace(wire.request.question(), id=wire.id, route=request.scope["path"])
        streams = bool(wire.request.stream)
        reply = _Reply(self._service, question, self._slots, streams=streams)
        # The server reports a disconnection at the end of a response too, which ends this task.
        watcher = asyncio.create_task(reply.watch(request))
        self._watchers.add(watcher)
        watcher.add_done_callback(self._watchers.discard)
        events = await reply.next()
        # Until the first text, a failure can still have a status of its own.
        deciding = events[0] if streams else events[-1]
        if isinstance(deciding, Cancelled):
            return Response(status_code=204)
        if isinstance(deciding, Exception):
            message, status, code = described(deciding)
            return json_response(error_body(message, status, code), status)
        if isinstance(deciding, Turn) and _is_withheld(deciding):
            return json_response({**_withheld(deciding), "olddog": metadata(deciding)}, 422)
        if streams:
            return StreamingResponse(_stream(wire, events, reply), media_type="text/event-stream")
        assert isinstance(deciding, Turn)
        text = "".join(each.text for each in events if isinstance(each, Span))
        return json_response(wire.whole(text + (deciding.data or ""), deciding))


async def _stream(wire: Wire, events: list[_Event], reply: _Reply) -> AsyncIterator[bytes]:
    opening = b"".join(wire.opening())
    while True:
        yield opening + b"".join(_spelled(wire, event) for event in events)
        if not isinstance(events[-1], Span):
            return
        opening, events = b"", await reply.next()


def _spelled(wire: Wire, event: _Event) -> bytes:
    if isinstance(event, Span):
        return b"".join(wire.piece(event))
    if isinstance(event, Cancelled):
        return b""
    if isinstance(event, Exception):
        return b"".join(wire.failure(error_body(*described(event))))
    if _is_withheld(event):
        return b"".join(wire.failure(_withheld(event)))
    data = wire.piece(Span(event.data)) if event.data else ()
    return b"".join([*data, *wire.closing(event)])


def _is_withheld(turn: Turn) -> bool:
    """A question back is a reply, and comes as OpenAI's `refusal`. A false value is an error."""
    return turn.refusal is not None and turn.outcome in ("answered", "none")


def _withheld(turn: Turn) -> dict[str, dict[str, object]]:
    return error_body(str(turn.refusal), 422, "unsupported_value")
