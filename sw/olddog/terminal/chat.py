"""Shows a chat so that nothing a model writes can pass for the socket's answer.

Forced text stands between ► and ◄, and olddog's own remarks follow a ►. Any other text that is
shown has those marks, their look-alikes and all terminal controls written out as escapes. Colour
only repeats what the marks say.
"""

import os
import re
import sys
import unicodedata
from collections.abc import Generator
from contextlib import closing
from typing import Protocol

from olddog.chat.explain import Answer
from olddog.chat.turn import Turn
from olddog.runtime.socket import Socket
from olddog.runtime.spans import Span, without_socket_text

LEGEND = "Text between ► and ◄ was forced by the socket. The rest is the model's own."

_FORCED_COLOUR, _REMARK_COLOUR = "1;32", "2"
_LOOK_ALIKE = re.compile(r"POINTING.*(TRIANGLE|POINTER)|ARROWHEAD$|TRIANGULAR BULLET|TRIANGLE$")
_REORDERING = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
_LIMITS = {
    "tokens": "the reply was cut short at its limit of tokens (--max-tokens)",
    "context": "the reply was cut short because the model's context is full",
}


class Speaker(Protocol):
    """A `Chat`, or one with deferred tasks."""

    @property
    def socket(self) -> Socket: ...

    @property
    def last_turn(self) -> Turn | None: ...

    def stream(self, text: str) -> Generator[Span, None, None]: ...


def show_reply(chat: Speaker, text: str, *, hide_socket: bool = False) -> Turn:
    """Streams one reply, and then says what the socket was asked."""
    last = "\n"
    try:
        with closing(chat.stream(text)) as spans:
            for span in without_socket_text(spans, chat.socket) if hide_socket else spans:
                print(marked(span), end="", flush=True)
                last = span.text[-1]
    finally:
        print(end="" if last == "\n" else "\n", flush=True)
    turn = chat.last_turn
    assert turn is not None
    for answer in turn.answers:
        if not hide_socket or answer.notes or answer.is_fault:
            remark(_account(answer), warning=hide_socket)
    if not turn.answers:
        remark("nothing was forced: this reply is the model's own", warning=hide_socket)
    if turn.cut_short:
        remark(_LIMITS[turn.cut_short], warning=True)
    return turn


def inert(text: str) -> str:
    """Text that can neither steer a terminal nor show a mark."""
    return "".join(ascii(char)[1:-1] if _is_unsafe(char) else char for char in text)


def _is_unsafe(char: str) -> bool:
    return char not in "\n\t" and (
        unicodedata.category(char) in ("Cc", "Zl", "Zp")
        or unicodedata.bidirectional(char) in _REORDERING
        or _LOOK_ALIKE.search(unicodedata.name(char, "")) is not None
    )


def marked(span: Span) -> str:
    if not span.forced:
        return inert(span.text)
    before, answer, after = span.text.partition(span.text.strip(" \n"))
    return before + _painted(f"►{inert(answer)}◄", _FORCED_COLOUR) + after


def _account(answer: Answer) -> str:
    account = f"understood {answer.query}" if answer.query else f"answered {answer.text}"
    if answer.query and answer.is_fault:
        account += f", answered {answer.text}"
    if answer.clocks is not None:
        account += f" ({answer.clocks:,} clocks)"
    return "".join([account, *(f" — {note}" for note in answer.notes)])


def remark(text: str, *, warning: bool = False) -> None:
    line = f"  ► {inert(text)}"
    if warning:
        print(line, file=sys.stderr, flush=True)
    else:
        print(_painted(line, _REMARK_COLOUR), flush=True)


def _painted(text: str, colour: str) -> str:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return text if plain or not sys.stdout.isatty() else f"\x1b[{colour}m{text}\x1b[0m"
