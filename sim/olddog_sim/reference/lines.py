"""One line of microcode: its words, whether it is code, and the instruction that it spells."""

import re
from dataclasses import dataclass

from olddog_hw.language.microcode import FORMS, KEYWORDS, MAX_OPERANDS, Form, Operand
from olddog_hw.language.syntax import MAX_TEXT_BYTES, REGISTERS
from olddog_implants.schema.notation import WORD_MAX, parse_decimal, parse_dotted

from .glyphs import BLANKS, as_text
from .slips import Outline

SEPARATORS = BLANKS + b","

LABEL = re.compile(r"[a-z_][a-z0-9_]*")
_LIKE_A_REGISTER = re.compile(r"r[0-9]+")
_QUOTED = re.compile(r'"((?:\\.|[^"\\])*)"', re.DOTALL)
_REGISTER_NUMBERS = {name: number for number, name in enumerate(REGISTERS)}


@dataclass(frozen=True)
class Register:
    number: int


# A constant is an int. A label, a vocabulary, or what stands between quotes is a str.
Argument = Register | int | str


@dataclass(frozen=True)
class Instruction:
    form: Form
    arguments: tuple[Argument, ...]


class Line:
    """The code part of the line so far."""

    def __init__(self, number: int = 1) -> None:
        self.number = number
        self._words: list[bytearray] = []
        self._code = bytearray()
        self._in_word = False
        self._escaping = False
        self.in_quotes = False
        self.in_comment = False

    def take(self, byte: int) -> None:
        if self.in_comment or (not self._code and byte in BLANKS):
            return
        if self.in_quotes:
            self._words[-1].append(byte)
            self.in_quotes = self._escaping or byte != ord('"')
            self._escaping = not self._escaping and byte == ord("\\")
        elif byte == ord(";"):
            self.in_comment = True
            return
        elif byte in SEPARATORS:
            self._in_word = False
        else:
            self.in_quotes = byte == ord('"')
            if self.in_quotes or not self._in_word:
                self._words.append(bytearray())
            self._words[-1].append(byte)
            self._in_word = not self.in_quotes
        self._code.append(byte)

    def __str__(self) -> str:
        return " ".join(map(as_text, self._words))

    @property
    def oversize(self) -> bool:
        return len(self._code) > MAX_TEXT_BYTES

    @property
    def label(self) -> str | None:
        """The label that the line defines."""
        word = as_text(self._words[0]) if len(self._words) == 1 else ""
        return word[:-1] if word.endswith(":") and LABEL.fullmatch(word[:-1]) else None

    @property
    def outline(self) -> Outline:
        return Outline() if self.oversize else Outline.of(bytes(self._code))

    @property
    def is_code(self) -> bool:
        if not self._words:
            return False
        first, last = as_text(self._words[0]), as_text(self._words[-1])
        second = as_text(self._words[1]) if len(self._words) > 1 else ""
        return (
            self.label is not None
            or first in FORMS
            or last in ("MAR", "MDR")
            or any(_LIKE_A_REGISTER.fullmatch(word) for word in (second, last))
            or self.outline.is_slip
        )

    @property
    def instruction(self) -> Instruction | None:
        """The valid instruction that the words so far make."""
        if self.oversize or not 1 <= len(self._words) <= 1 + MAX_OPERANDS:
            return None
        mnemonic, *words = map(as_text, self._words)
        for form in FORMS.get(mnemonic, ()):
            if len(form.operands) == len(words):
                parsed = map(_argument, form.operands, words)
                arguments = tuple(argument for argument in parsed if argument is not None)
                return Instruction(form, arguments) if len(arguments) == len(words) else None
        return None


def _argument(operand: Operand, word: str) -> Argument | None:
    if operand in KEYWORDS and word != KEYWORDS[operand]:
        return None
    if operand in (Operand.LABEL, Operand.JUMP):
        return word if LABEL.fullmatch(word) else None
    if operand == Operand.VOCABULARY:
        return None if word.startswith('"') else word
    if operand == Operand.QUOTED:
        quoted = _QUOTED.fullmatch(word)
        return quoted[1] if quoted else None
    if word in _REGISTER_NUMBERS:
        return Register(_REGISTER_NUMBERS[word])
    if operand != Operand.VALUE:
        return None
    is_dotted = word.startswith("#") and "." in word
    number = parse_dotted(word[1:]) if is_dotted else parse_decimal(word.removeprefix("#"))
    return number if number is not None and number <= WORD_MAX else None
