"""Playing a text through a socket as if a model wrote it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from olddog_hw.language.syntax import ASCII_SPELLING
from olddog_implants.errors import Fault

from .socket import Socket

# What may stand for an answer, with the glyphs and with ASCII. A bracket after an operator may be
# of the wrong kind, but it must close.
_BRACKETS = r"⟨(?:(?!⟨|⟩|⟦).)*⟩|⟦(?:\\.|(?!⟦|⟧|⟨|\\).)*⟧"
_ASCII_BRACKETS = r"<[^<>]*>|\[\[(?:\\.|(?!\[\[|\]\]|\\).)*\]\]"
_WRITTEN_BRACKET = {
    ascii: re.compile(rf"[ \t`]*(?P<bracket>{brackets})".encode())
    for ascii, brackets in ((False, _BRACKETS), (True, f"{_BRACKETS}|{_ASCII_BRACKETS}"))
}
_MARKS = {False: ("✨".encode(),), True: ("✨".encode(), ASCII_SPELLING["✨"].encode())}
_BLANKS = b" \t`"


@dataclass(frozen=True)
class Piece:
    """Text to print, and the complaint that it is cause for."""

    text: bytes
    complaint: str | None = None
    forced: bool = False


def play(socket: Socket, text: str) -> Iterator[Piece]:
    """The text with its forced answers. Those already written in it are replaced, and checked."""
    lines, marks = text.encode().splitlines(keepends=True), _MARKS[socket.ascii]
    number = 0
    while number < len(lines):
        rest, number = lines[number], number + 1
        while rest:
            reply = socket.feed(rest)
            played, rest = rest[: reply.taken], rest[reply.taken :]
            yield Piece(played)
            if not reply.forced:
                break
            written = b""
            if not reply.forced.endswith(b"\n"):
                if match := _WRITTEN_BRACKET[socket.ascii].match(rest):
                    written, rest = match["bracket"], rest[match.end() :]
            elif played.endswith(b"\n"):
                if number < len(lines) and lines[number].lstrip(_BLANKS).startswith(marks):
                    written, number = lines[number], number + 1
            elif played.endswith(marks) or _looks_like_an_answer(rest, marks):
                written, rest = rest, b""
            yield _answer(reply.forced, written, number)
    if forced := socket.end_reply():
        yield _answer(forced, b"", number)


def _looks_like_an_answer(rest: bytes, marks: tuple[bytes, ...]) -> bool:
    rest = rest.lstrip(_BLANKS)
    return not rest or rest.startswith((*marks, b"#", b'"', b"\n"))


def _answer(forced: bytes, written: bytes, line: int) -> Piece:
    said, expected = _bare(forced), _bare(written)
    if expected and expected != said:
        complaint = f"line {line}: the text has {expected}, but the answer is {said}"
        return Piece(forced, complaint, forced=True)
    is_fault = said.strip("⟨⟩⟦⟧<>[]") in list(Fault)
    return Piece(forced, f"line {line}: {said}" if is_fault else None, forced=True)


def _bare(answer: bytes) -> str:
    answer = answer.strip(_BLANKS + b"\n")
    for mark in _MARKS[True]:
        answer = answer.removeprefix(mark)
    return answer.lstrip(_BLANKS).decode()
