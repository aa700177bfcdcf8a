"""Deferred tasks on the server: one stored conversation, which the web page holds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from ..agent.store import Store
from ..agent.tasks import history
from ..agent.tasks.scheduler import BackBurner, check_for_tasks, reminder
from ..agent.tasks.task_chat import TaskChat
from ..chat.setup import ChatOptions
from ..chat.turn import Turn
from ..llm.interface import Cancellation, Cancelled, LanguageModel
from ..runtime.socket import Socket
from ..runtime.spans import Span, without_socket_text
from .errors import json_response
from .question import Question
from .refusal import Refusal
from .service import NO_TASKS, Service
from .upkeep.audit import AuditLog, Entry
from .upkeep.waiting import Line

if TYPE_CHECKING:
    from .upkeep.watching import Watcher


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
        log: AuditLog | None = None,
    ) -> None:
        super().__init__(socket, model, options, hide_socket=hide_socket, cite=cite, log=log)
        self._burner = BackBurner(socket, store)
        self._chat = TaskChat(self._burner, model, **vars(options))
        self._floor = Line()  # one conversation has one speaker at a time
        self._resuming, self._is_stopping = Cancellation(), False

    @contextmanager
    def running(self, watcher: "Watcher | None" = None) -> Iterator[None]:
        with super().running(watcher), self._burner, self._burner.timer(self._tick):
            try:
                yield
            finally:
                self._is_stopping = True
                self._resuming.set()

    def _check_prompt(self, socket: Socket) -> None:
        check_for_tasks(socket)
        super()._check_prompt(socket)

    def _make_way(self) -> None:
        """No client waits for a task's result, and it stays due."""
        self._resuming.set()

    def _tick(self) -> None:
        self._resuming = gone = Cancellation()
        if self._is_stopping:
            return
        with suppress(Cancelled):
            with self._passing(gone):
                self._burner.check()
            for task in self._burner.due():
                entry = Entry("/olddog/tasks", reminder(task.text, task.condition), is_retried=True)
                with self._log.recording(entry), self._floor.turn(gone), self._turn(entry, gone):
                    self._chat.do(task, gone, entry.follow)

    def _reply(
        self, question: Question, emit: Callable[[Span], None], gone: Cancellation, entry: Entry
    ) -> Turn:
        if not question.tasks:
            return super()._reply(question, emit, gone, entry)
        if question.has_settings:
            raise Refusal("with olddog.tasks, send one message and no settings of its own", 400)
        with self._floor.turn(gone), self._turn(entry, gone):
            self._send(self._chat.stream(question.text, gone, entry.follow), question, emit, gone)
            assert self._chat.last_turn is not None
            return self._chat.last_turn

    def command(self, line: str) -> None:
        with self._passing():
            self._chat.command(line)

    def report(self, after: int) -> dict[str, Any]:
        with self._burner.store.transaction():
            tasks, entries = self._burner.tasks(), self._burner.history.entries(after)
        return {"tasks": list(map(asdict, tasks)), "history": list(map(self._entry, entries))}

    def _entry(self, entry: history.Entry) -> dict[str, Any]:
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
