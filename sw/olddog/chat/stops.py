"""A client's stop strings. They end prose, and never a query or a value that was forced."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from olddog_implants.schema.notation import unescape

from ..evidence.wording import listed
from ..runtime.socket import Socket
from ..runtime.spans import QuerySpan, Span, with_queries_marked

_VALUE = re.compile(r": ((?:\\.|[^\\;⟧\]])+)")
_WITHIN_A_NUMBER = re.compile(r"(?<=\d)[.,:/-]?\d|(?<=\d[.,:/-])\d")
_PERHAPS_WITHIN_A_NUMBER = re.compile(r"(?<=\d)[.,:/-]\Z")


class Stopper:
    """Iterate over it for the spans that come before the first stop."""

    def __init__(self, spans: Iterable[Span], stops: Sequence[str], socket: Socket) -> None:
        self.passed: list[Span] = []
        self.has_stopped = False
        self._spans, self._stops = with_queries_marked(spans, socket), stops
        self._values: list[str] = []

    def __iter__(self) -> Iterator[Span]:
        for span in self._until_stop():
            self.passed.append(Span(span.text, span.forced, span.source))
            yield self.passed[-1]

    def _until_stop(self) -> Iterator[Span]:
        prose, held, done = "", list[Span](), 0  # since the last query
        for span in chain(self._spans, [None]):
            is_prose = not (span is None or span.forced or isinstance(span, QuerySpan))
            if span and is_prose:
                prose += span.text
                held.append(span)
            settled = self._settle(prose, done, is_whole=not is_prose)
            yield from _take(held, settled - done)
            done = settled
            if self.has_stopped:
                return
            if span and not is_prose:
                prose, done = "", 0
                self._values += _values_in(span.text) if span.forced else []
                yield span

    def _settle(self, prose: str, start: int, *, is_whole: bool) -> int:
        """Where a stop begins, or may yet turn out to."""
        for at in range(start, len(prose)):
            is_stop = prose.startswith(tuple(self._stops), at)
            if not (is_stop or (not is_whole and _may_follow(prose[at:], self._stops))):
                continue
            starts = [(value, at - n) for value in self._values for n in range(1, len(value))]
            if self._values and (
                _WITHIN_A_NUMBER.match(prose, at)
                or any(place >= 0 and prose.startswith(value, place) for value, place in starts)
            ):
                continue  # "the price is 12" of 12.20 would be a wrong answer
            may_be_within = _PERHAPS_WITHIN_A_NUMBER.match(prose, at) or any(
                place >= 0 and value.startswith(prose[place:]) for value, place in starts
            )
            self.has_stopped = is_stop and (is_whole or not (self._values and may_be_within))
            return at
        return len(prose)


def _may_follow(text: str, stops: Sequence[str]) -> bool:
    return any(stop.startswith(text) for stop in stops)


def _values_in(forced: str) -> list[str]:
    """As the socket spells them, and as a sentence lists them."""
    values = [unescape(value) for value in _VALUE.findall(forced)] or [forced.strip()]
    return [*values, *(listed(value.split(", ")) for value in values)]


def _take(held: list[Span], count: int) -> Iterator[Span]:
    while count:
        span = held.pop(0)
        if rest := span.text[count:]:
            held.insert(0, Span(rest, source=span.source))
        yield Span(span.text[:count], source=span.source)
        count -= len(span.text) - len(rest)
