"""Relations: a bracket and an operator, anywhere in the text."""

import re
from dataclasses import dataclass

from olddog_hw.language.mounts import Mount
from olddog_hw.language.syntax import MAX_TEXT_BYTES, Glyph
from olddog_implants.errors import Fault, QueryError
from olddog_implants.implant import covered_word
from olddog_implants.schema.notation import BLANKS as BLANK_TEXT
from olddog_implants.schema.notation import dotted, name_key, parse_dotted, unescape
from olddog_implants.schema.terms import (
    parse_terms,
    spell_names,
    spell_state,
    spell_terms,
    split_implant,
)

from .glyphs import BLANKS, LINE_ENDS, as_text
from .memory import Memory, refuse_wide
from .trigger import Kind, Trigger

_WORD_LIKE = re.compile(rb"[0-9.# \t`]*")
_AFTER_DASH = {ord(">"): Glyph.ARROW, ord("#"): Glyph.CODE_OF, ord(":"): Glyph.NAME_OF}
_OF_A_WORD: dict[int, Kind] = {Glyph.ARROW: Kind.DOTTED_ARROW, Glyph.NAME_OF: Kind.NAME_OF}
_OF_NAMES: dict[int, Kind] = {Glyph.ARROW: Kind.NAMED_ARROW, Glyph.CODE_OF: Kind.CODE_OF}
_CLOSERS: dict[int, int] = {Glyph.OPEN_WORD: Glyph.CLOSE_WORD, Glyph.OPEN_NAMES: Glyph.CLOSE_NAMES}


@dataclass(frozen=True)
class _Word:
    """`⟨…⟩`, with None for one that is malformed."""

    value: int | None
    was_read: bool = False


@dataclass(frozen=True)
class _Names:
    """`⟦…⟧` as the model wrote it."""

    content: bytes


@dataclass(frozen=True)
class _Forced:
    """A forced `⟦…⟧`. Only the answer to `⟦state⟧` has an address, and can go on."""

    address: int | None = None


_Left = _Word | _Names | _Forced


class Relations:
    def __init__(self) -> None:
        self._opener: int | None = None
        self._content = bytearray()
        self._left: _Left | None = None
        self._after_dash = False
        self.escaping = False
        self.start = 0  # of the open bracket, or of the left side that waits for its operator

    @property
    def is_pending(self) -> bool:
        return self._opener is not None or self._left is not None

    def take(
        self, unit: int, spelled: bytes, offset: int, memory: Memory, ascii: bool
    ) -> Trigger | None:
        """`offset` counts the bytes before the unit."""
        left, after_dash, escaped = self._left, self._after_dash, self.escaping
        self._left, self._after_dash, self.escaping = None, False, False
        if ascii and unit == ord("<") and self._opener != Glyph.OPEN_NAMES:
            unit = Glyph.OPEN_WORD
        if ascii and unit == ord(">") and self._opener == Glyph.OPEN_WORD:
            unit = Glyph.CLOSE_WORD
        if unit in _CLOSERS:
            self._opener, self._content, self.start = unit, bytearray(), offset
        elif unit in tuple(LINE_ENDS):
            self._opener = None
        elif self._opener is not None:
            self._take_inside(unit, spelled, self._opener, escaped)
        elif left is None:
            pass
        elif after_dash:
            operator = _AFTER_DASH.get(unit, 0) if ascii or unit == ord(">") else 0
            return self._answer(left, operator, memory)
        elif unit in (*BLANKS, *b"*-"):
            self._left, self._after_dash = left, unit == ord("-")
        else:
            return self._answer(left, unit, memory)
        return None

    def _take_inside(self, unit: int, spelled: bytes, opener: int, escaped: bool) -> None:
        if unit == _CLOSERS[opener]:
            content, self._opener = bytes(self._content), None
            self._left = _Names(content) if opener == Glyph.OPEN_NAMES else _word(content)
        else:
            self._content += spelled
            self.escaping = opener == Glyph.OPEN_NAMES and unit == ord("\\") and not escaped

    def _answer(self, left: _Left, operator: int, memory: Memory) -> Trigger | None:
        kind = (_OF_A_WORD if isinstance(left, _Word) else _OF_NAMES).get(operator)
        if kind is None:
            return None
        written = as_text(left.content) if isinstance(left, _Names) else None
        if kind == Kind.NAMED_ARROW and name_key(unescape(written or "")) == "state":
            kind = Kind.STATE
        in_word, cause = kind in (Kind.DOTTED_ARROW, Kind.CODE_OF), ""
        self._left = None if in_word else _Forced()
        try:
            if in_word:
                word = _read(left, memory) if isinstance(left, _Word) else _code_of(left, memory)
                self._left, answer = _Word(word, was_read=operator == Glyph.ARROW), dotted(word)
            elif isinstance(left, _Word):
                answer = _name_of(left, memory)
            else:
                answer = self._named_arrow(left, memory)
        except QueryError as error:
            answer, cause = error.fault, error.cause
        forced = f" ⟨{answer}⟩" if in_word else f" ⟦{answer}⟧"
        return Trigger(kind, forced, self.start, written=written, cause=cause)

    def _named_arrow(self, left: _Names | _Forced, memory: Memory) -> str:
        mount = memory.selected
        if isinstance(left, _Forced) and left.address is not None:
            address = left.address
        elif name_key(unescape(text := _text(left))) == "state":
            refuse_wide(mount)
            if 0 not in memory.live or mount is None:
                raise QueryError(Fault.ADDRESS, "the state needs live word 0 and an implant")
            self._left = _Forced(memory.live[0])
            return spell_state(memory.inputs, memory.live[0])
        else:
            mount, address = _query(text, memory)
        assert mount is not None
        memory.last_read = mount, address % mount.size
        return spell_terms(mount.implant.schema.outputs, covered_word(mount.implant, address))


def _query(text: str, memory: Memory) -> tuple[Mount, int]:
    name, terms = split_implant(text)
    mount = memory.selected if name is None else memory.mounts.by_name.get(name_key(name))
    if mount is None:
        cause = f"{(name or '').strip()!r} is neither an implant nor of the form 'field: value'"
        raise QueryError(Fault.FIELD, "no implant is mounted" if name is None else cause)
    implant = mount.implant
    return mount, parse_terms(implant.schema.inputs, terms, implant.declarations, on_device=True)


def _word(content: bytes) -> _Word | None:
    if b"." not in content or not _WORD_LIKE.fullmatch(content):
        return None
    text = content.decode().strip(BLANK_TEXT).removeprefix("#")
    return _Word(parse_dotted(text.strip(BLANK_TEXT)))


def _value(left: _Word) -> int:
    if left.value is None:
        raise QueryError(Fault.SYNTAX, "a word is four numbers from 0 to 255, with dots between")
    return left.value


def _text(left: _Names | _Forced) -> str:
    if isinstance(left, _Forced):
        raise QueryError(Fault.SYNTAX, "an operator follows an answer, and not a question")
    if len(left.content) > MAX_TEXT_BYTES:
        raise QueryError(Fault.SIZE, f"brackets hold at most {MAX_TEXT_BYTES:,} bytes")
    return as_text(left.content)


def _read(left: _Word, memory: Memory) -> int:
    return memory.read(_value(left))


def _code_of(left: _Names | _Forced, memory: Memory) -> int:
    name = unescape(_text(left))
    refuse_wide(memory.selected)
    field, code = memory.find_name(name)
    return code << field.shift


def _name_of(left: _Word, memory: Memory) -> str:
    word = _value(left)
    refuse_wide(memory.selected)
    for field in memory.outputs if left.was_read else memory.inputs + memory.outputs:
        if field.vocabulary:
            if name := spell_names(field.vocabulary, field.extract(word)):
                return name
            break
    raise QueryError(Fault.NAME, f"{dotted(word)} holds no code that has a name")
