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
    explainer, held, passed = Explainer(socket), b"", 0
    after_answer, at_blank, last = False, True, Span("")
    for span in chain(spans, [None]):
        if span is None:
            ready, held = held, b""
        elif span.forced:
            ready = held[: max(explainer.explain(span.text).start - passed, 0)]
            held, passed = b"", passed + len(held)
        else:
            explainer.follow((last := span).text)
            held += span.text.encode(errors="replace")
            cut = max(explainer.settled() - passed, 0)
            ready, held, passed = held[:cut], held[cut:], passed + cut
        text = ready.decode().lstrip() if after_answer and at_blank else ready.decode()
        after_answer = bool(span and span.forced) or (after_answer and not text)
        if text:
            at_blank = text[-1].isspace()
            yield Span(text, source=last.source)
