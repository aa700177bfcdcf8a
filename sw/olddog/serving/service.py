"""What the routes do, apart from HTTP. Any number of threads can call it."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress

from olddog_implants.errors import OlddogError, QueryError
from olddog_implants.implant import Implant
from olddog_implants.schema.notation import name_key, parse_word
from olddog_implants.schema.terms import parse_terms, spell_state

from ..chat.setup import ChatOptions, ChatSetup
from ..chat.turn import Turn
from ..llm import as_model
from ..llm.interface import Cancellation, LanguageModel
from ..runtime.socket import STATE_ADDRESS, Socket
from ..runtime.spans import Span, without_socket_text
from ..runtime.state import parse_state, require_words
from ..runtime.workbench import Run, run_text
from .answering import Answering
from .question import Question
from .refusal import Abandoned, Refusal

NO_TASKS = "this server keeps no tasks: start it with --tasks FILE"


class _Gate:
    """Lets in many conversations, or one change of implants. A change goes first."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._inside = 0
        self._is_shut = False

    @contextmanager
    def passing(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._is_shut)
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()

    @contextmanager
    def shut(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._is_shut)
            self._is_shut = True
            self._changed.wait_for(lambda: not self._inside)
        try:
            yield
        finally:
            with self._changed:
                self._is_shut = False
                self._changed.notify_all()


class Service:
    has_tasks = False

    def __init__(
        self,
        socket: Socket,
        model: LanguageModel | None,
        options: ChatOptions,
        *,
        hide_socket: bool = False,
        cite: bool = False,
    ) -> None:
        self.socket, self.model = socket, None if model is None else as_model(model)
        self.options, self.hide_socket, self.cite = options, hide_socket, cite
        self._gate, self._setup = _Gate(), ChatSetup(options)
        is_remote = self.model and self.model.is_remote
        self._model_turn = nullcontext() if is_remote else threading.Lock()
        socket.conversation().close()  # from here on the device is behind its lock
        self._check_prompt()

    @property
    def checks_evidence(self) -> bool:
        return self.model is not None and self.options.checks_evidence(self.model)

    def reply(self, question: Question, emit: Callable[[Span], None], gone: Cancellation) -> Turn:
        """One reply, from one set of implants, in a conversation that starts and ends with it."""
        if question.tasks:
            raise Refusal(NO_TASKS, 404)
        with self._model_turn, self._gate.passing(), self.socket.conversation() as socket:
            if self.model is None:
                raise Refusal("this server has no language model: start it without --no-llm", 503)
            briefing = self._setup.briefing(socket)
            answering = Answering(question, socket, self.model, briefing, self.options, gone)
            self._send(answering.spans(), question, emit, gone)
            return answering.turn

    def _send(
        self,
        reply: Generator[Span, None, None],
        question: Question,
        emit: Callable[[Span], None],
        gone: threading.Event,
    ) -> None:
        hide = self.hide_socket if question.hide_socket is None else question.hide_socket
        with closing(reply):
            spans = _until(gone, reply)
            for span in without_socket_text(spans, self.socket) if hide else spans:
                emit(span)

    def _check_prompt(self) -> None:
        """An implant that the style cannot teach is refused now, and not at each request."""
        if self.model is not None:
            self._setup.briefing(self.socket)

    def run(self, text: str) -> Run:
        with self._gate.passing():
            return run_text(self.socket, text)

    def write_live(self, address: str, word: int | str | None) -> None:
        """A word can be written as the first implant's inputs: `room: Climb; items: Bombs`."""
        with self._gate.passing():
            if isinstance(word, str) and ":" in word:
                word = parse_state(self.socket.implants[0], word)
            if word is not None and parse_word(address) == STATE_ADDRESS:
                require_words(self.socket.implants[0], "a live state")
            self.socket.write_live(parse_word(address), word)

    def swap(self, name: str, new: Implant) -> None:
        """Waits for the replies under way, and holds back new ones."""
        with self._gate.shut():
            socket = self.socket
            old = list(zip(socket.implants, socket.bases, strict=True))
            if all(name_key(each.name) != name_key(name) for each, _ in old):
                mounted = ", ".join(repr(each.name) for each, _ in old)
                raise Refusal(f"no implant is called {name!r}; there are {mounted}", 404)
            swapped = [(new if name_key(e.name) == name_key(name) else e, base) for e, base in old]
            state = socket.state
            restated = None if state is None else _restated(state, old[0][0], swapped[0][0])
            self._mount(swapped, restated)
            try:
                self._check_prompt()
            except OlddogError:
                self._mount(old, state)
                raise

    def _mount(self, implants: list[tuple[Implant, int | None]], state: int | None) -> None:
        self.socket.load(*(each if base is None else (each, base) for each, base in implants))
        self.socket.state = state


def _until(gone: threading.Event, spans: Iterator[Span]) -> Generator[Span, None, None]:
    while not gone.is_set():
        if (span := next(spans, None)) is None:
            return
        yield span
    raise Abandoned


def _restated(state: int, old: Implant, new: Implant) -> int:
    """A recompiled table may number its names anew, and the state must keep its meaning."""
    before, after = old.schema.inputs, new.schema.inputs
    if before == after and not new.schema.is_wide:
        return state
    terms = spell_state(before, state)
    with suppress(QueryError):
        if not new.schema.is_wide:
            return parse_terms(after, terms)
    raise Refusal(f"live word 0 ({terms}) does not carry over to {new.name}; remove it first", 409)
