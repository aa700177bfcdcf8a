"""A reply as a run of spans, each written by the model or the host, or forced by the socket."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from .explainer import Explainer
from .socket import Socket


@dataclass(frozen=True)
class Span:
    """Only the driver sets `forced`, from the device's reply and never from the look of a text."""

    text: str
    forced: bool = False
    source: Literal["model", "socket", "host"] = "model"

    def __post_init__(self) -> None:
        if self.forced:
            object.__setattr__(self, "source", "socket")


class QuerySpan(Span):
    """The relation or the program that asked for a forced answer."""


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Each writer's tokens joined into runs. Each forced answer stays a span of its own."""
    result: list[Span] = []
    for span in spans:
        if result and not span.forced and result[-1].source == span.source:
            result[-1] = Span(result[-1].text + span.text, source=span.source)
        else:
            result.append(span)
    return tuple(result)


def without_socket_text(spans: Iterable[Span], socket: Socket) -> Iterator[Span]:
    """Drops forced answers and the relations or programs that asked. An imitation stays."""
    after_answer, at_blank = False, True
    for span in with_queries_marked(spans, socket):
        if isinstance(span, QuerySpan):
            continue
        text = span.text.lstrip() if after_answer and at_blank else span.text
        after_answer = span.forced or (after_answer and not text)
        if text and not span.forced:
            at_blank = text[-1].isspace()
            yield Span(text, source=span.source)


def with_queries_marked(spans: Iterable[Span], socket: Socket) -> Iterator[Span]:
    """The same text. What may be the start of a query is held back until that is known."""
    return _with_host_queries(_with_model_queries(spans, socket))


def _with_model_queries(spans: Iterable[Span], socket: Socket) -> Iterator[Span]:
    explainer, held, passed = Explainer(socket), b"", 0
    for span in chain(spans, [None]):
        query = b""
        if span and span.source == "model":
            explainer.follow(span.text)
            held += span.text.encode(errors="replace")
            cut = max(explainer.settled() - passed, 0)
            ready, held, passed = held[:cut], held[cut:], passed + cut
        elif span and span.forced and passed + len(held):
            cut = max(explainer.explain(span.text).start - passed, 0)
            ready, query, held, passed = held[:cut], held[cut:], b"", passed + len(held)
        else:
            ready, held, passed = held, b"", 0
            if span:
                explainer.start_reply()
        if ready:
            yield Span(ready.decode())
        if query:
            yield QuerySpan(query.decode())
        if span and span.source != "model":
            yield span


def _with_host_queries(spans: Iterable[Span]) -> Iterator[Span]:
    """The host's part of a query starts a line. Its sentences never reach the socket."""
    held = ""
    for span in chain(spans, [None]):
        if span and span.source == "host":
            held += span.text
            continue
        if ready := held[: held.rfind("\n") + 1] if span and span.forced else held:
            yield Span(ready, source="host")
        if query := held[len(ready) :]:
            yield QuerySpan(query, source="host")
        held = ""
        if span:
            yield span
