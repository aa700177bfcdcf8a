"""Deferred tasks on the server: one stored conversation, which the web page holds."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from ..agent.store import Store
from ..agent.tasks.history import Entry
from ..agent.tasks.scheduler import BackBurner, check_for_tasks
from ..agent.tasks.task_chat import TaskChat
from ..chat.setup import ChatOptions
from ..chat.turn import Turn
from ..llm.interface import Cancellation, LanguageModel
from ..runtime.socket import Socket
from ..runtime.spans import Span, without_socket_text
from .errors import json_response
from .question import Question
from .refusal import Refusal
from .service import NO_TASKS, Service


class _Command(BaseModel):
    command: str


class _Cursor(BaseModel):
    after: int = Field(0, ge=0, lt=1 << 63)


class TaskService(Service):
    has_tasks = True

    def __init__(
        self,
        socket: Socket,
        model: LanguageModel,
        options: ChatOptions,
        store: Store,
        *,
        hide_socket: bool = False,
        cite: bool = False,
    ) -> None:
        super().__init__(socket, model, options, hide_socket=hide_socket, cite=cite)
        self._burner = BackBurner(socket, store)
        self._chat = TaskChat(self._burner, model, **vars(options))
        self._floor = threading.Lock()  # one conversation has one speaker at a time

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._burner, self._burner.timer(self._tick):
            yield

    def _check_prompt(self) -> None:
        check_for_tasks(self.socket)
        super()._check_prompt()

    def _tick(self) -> None:
        with self._gate.passing():
            self._burner.check()
        if self._burner.due():
            with self._floor, self._model_turn, self._gate.passing():
                self._chat.resume()

    def reply(self, question: Question, emit: Callable[[Span], None], gone: Cancellation) -> Turn:
        if not question.tasks:
            return super().reply(question, emit, gone)
        if question.has_settings:
            raise Refusal("with olddog.tasks, send one message and no settings of its own", 400)
        with self._floor, self._model_turn, self._gate.passing():
            self._send(self._chat.stream(question.text), question, emit, gone)
            assert self._chat.last_turn is not None
            return self._chat.last_turn

    def command(self, line: str) -> None:
        with self._gate.passing():
            self._chat.command(line)

    def report(self, after: int) -> dict[str, Any]:
        with self._burner.store.transaction():
            tasks, entries = self._burner.tasks(), self._burner.history.entries(after)
        return {"tasks": list(map(asdict, tasks)), "history": list(map(self._entry, entries))}

    def _entry(self, entry: Entry) -> dict[str, Any]:
        prose = without_socket_text(entry.spans, self.socket)
        return {**asdict(entry), "prose": "".join(span.text for span in prose)}


async def respond(service: Service, request: Request) -> Response:
    """`/olddog/tasks`. A POST first runs a slash command."""
    if not isinstance(service, TaskService):
        raise Refusal(NO_TASKS, 404)
    after = _Cursor.model_validate(dict(request.query_params)).after
    if request.method == "POST":
        line = _Command.model_validate_json(await request.body()).command
        await run_in_threadpool(service.command, line)
    return json_response(await run_in_threadpool(service.report, after))
