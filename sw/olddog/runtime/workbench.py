"""Plays a user's text on a socket, and reports all that can be seen of it."""

import re
import time
from dataclasses import dataclass

from olddog_hw.language.mounts import Mount
from olddog_implants.errors import OlddogError, QueryError
from olddog_implants.implant import Implant
from olddog_implants.schema.notation import dotted, name_key, unescape
from olddog_implants.schema.terms import parse_terms, spell_terms

from .playback import play
from .socket import Socket, mounts_of
from .spans import Span, dotted_query, merged, named_query

MAX_TEXT_BYTES = 16_384

_MOST_SECONDS = 20
_SELECTED = re.compile(r'(?:\A|\n)[ \t`]*select\b[^\n]*\n?(?:✨|==>)[ \t`]*"(.*)"\n\Z')
_LOAD = re.compile(r"^[ \t`]*load[ \t`,]+MAR\b", re.MULTILINE)


@dataclass(frozen=True)
class Read:
    implant: Implant
    address: int  # within the implant


@dataclass(frozen=True)
class Run:
    """`complaints` are faults, and written answers that were wrong. `read` is the last one."""

    spans: tuple[Span, ...]
    complaints: tuple[str, ...]
    registers: dict[str, int]
    clocks: int | None
    read: Read | None


def run_text(parent: Socket, text: str) -> Run:
    """In a conversation of its own, with microcode on."""
    data = text.encode(errors="replace").replace(b"\r\n", b"\n").removeprefix("\ufeff".encode())
    if len(data) > MAX_TEXT_BYTES:
        raise OlddogError(f"the text has {len(data):,} bytes; the limit is {MAX_TEXT_BYTES:,}")
    deadline = time.monotonic() + _MOST_SECONDS
    spans, complaints = [], []
    with parent.conversation(microcode=True) as socket:
        tracker, played = _Reads(socket), ""
        for piece in play(socket, data.decode()):
            span = Span(piece.text.decode(errors="replace"), piece.forced)
            if span.forced:
                tracker.note(played, span.text)
            played += span.text
            spans.append(span)
            complaints += [piece.complaint] if piece.complaint else []
            if time.monotonic() > deadline:
                raise OlddogError(f"the text was stopped after {_MOST_SECONDS} s")
        return Run(
            merged(spans), tuple(complaints), socket.registers(), socket.clocks, tracker.last
        )


class _Reads:
    """A device does not report its walk, so the host works out which one it was.

    A read counts only if the device gave the word at which that walk ends.
    """

    def __init__(self, socket: Socket) -> None:
        self.last: Read | None = None
        self._socket = socket
        pairs = zip(socket.implants, socket.bases, strict=True)
        self._mounts = mounts_of(each if base is None else (each, base) for each, base in pairs)
        self._selected, self._bank = self._mounts.first, self._mounts.first_bank
        self._program_start = 0

    def note(self, before: str, forced: str) -> None:
        ascii = self._socket.ascii
        if forced.endswith("\n"):
            self._program(before[self._program_start :], forced)
            self._program_start = len(before + forced)
        elif (terms := named_query(before, ascii=ascii)) is not None:
            self.last = self._named(terms, forced)
        elif (address := dotted_query(before, ascii=ascii)) is not None:
            word = self._socket_word(address)
            self.last = self._at(address) if word is not None and dotted(word) in forced else None

    def _program(self, program: str, forced: str) -> None:
        # Where the program left MAR is where its last load read, if MDR still says so.
        if _LOAD.search(program):
            registers = self._socket.registers()
            agrees = self._socket_word(registers["MAR"]) == registers["MDR"]
            is_fault = forced.lstrip("✨=>").startswith("!")
            self.last = self._at(registers["MAR"]) if agrees and not is_fault else None
        if match := _SELECTED.search(program + forced):
            self._selected = self._mounts.by_name.get(name_key(unescape(match[1])))
            if self._selected and self._selected.base is None:
                self._bank = self._selected

    def _socket_word(self, address: int) -> int | None:
        try:
            return self._socket.read(address)
        except QueryError:
            return None

    def _at(self, address: int) -> Read | None:
        mounts: list[Mount | None] = [*self._mounts.windows, self._bank]
        for mount in [] if address in self._socket.live else mounts:
            if mount and 0 <= address - mount.start < mount.size:
                agrees = mount.implant.lookup(address - mount.start) == self._socket_word(address)
                return Read(mount.implant, address - mount.start) if agrees else None
        return None

    def _named(self, terms: str, forced: str) -> Read | None:
        if self._selected is None:
            return None
        implant = self._selected.implant
        try:
            address = parse_terms(implant.schema.inputs, terms)
        except QueryError:
            return None
        word, covered = implant.diagram.read(address)
        expected = spell_terms(implant.schema.outputs, word) if covered else "!unknown"
        return Read(implant, address) if unescape(expected) in unescape(forced) else None
