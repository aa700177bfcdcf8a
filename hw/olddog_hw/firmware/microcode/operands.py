"""Matching a line's words to a form of its mnemonic."""

from olddog_hw.compiler.intrinsics import address_of, byte, inline, rarely, word
from olddog_hw.language.microcode import Operand
from olddog_hw.language.syntax import MAR, MDR, REGISTERS
from olddog_hw.memory.memory_map import OPERANDS, WORDS

from ..kernel.state import Line
from ..text.characters import DIGIT, IN_LABEL, KINDS, common_kind, is_text
from ..text.numbers import FITS, MALFORMED, parse_decimal, parse_dotted
from .forms import FormRecord, OperandRecord

NO_REGISTER = len(REGISTERS)
_FLAG = REGISTERS.index("flag")


@inline
def word_start(index: int) -> int:
    return word[WORDS + index * 8]


@inline
def word_end(index: int) -> int:
    return word[WORDS + 4 + index * 8]


def is_label(start: int, end: int) -> bool:
    if start == end or byte[KINDS + byte[start]] & DIGIT:
        return False
    return common_kind(start, end) & IN_LABEL != 0


def is_like_register(start: int, end: int) -> bool:
    if byte[start] != ord("r") or end < start + 2:
        return False
    return common_kind(start + 1, end) & DIGIT != 0


def parse_long_register(start: int, end: int) -> int:
    number, status = parse_decimal(start + 1, end)
    if status == FITS and number < MAR and byte[start + 1] != ord("0"):
        return number
    return NO_REGISTER


@inline
def parse_register(start: int, end: int) -> int:
    """Its number, or NO_REGISTER."""
    first = byte[start]
    if first == ord("r"):
        number = byte[start + 1] - ord("0")
        if end != start + 2 or number > 9:
            return parse_long_register(start, end)
        return number
    if first == ord("M") and end == start + 3 and byte[start + 2] == ord("R"):
        middle = byte[start + 1]
        if middle == ord("A"):
            return MAR
        if middle == ord("D"):
            return MDR
    elif first == ord("f") and is_text(start, end, address_of("flag")):
        return _FLAG
    return NO_REGISTER


@inline
def parse_constant(start: int, end: int) -> tuple[int, int]:
    if byte[start] == ord("#"):
        start += 1
        value, status = parse_dotted(start, end)
        if status != MALFORMED:
            return value, status
    return parse_decimal(start, end)


@inline
def parse_operand(kind: int, start: int, end: int, record: int) -> bool:
    word[record + OperandRecord.IS_CONSTANT] = False
    if kind > Operand.MDR:
        return is_name_of_kind(kind, start, end)
    value = parse_register(start, end)
    if rarely(value == NO_REGISTER):
        value, status = parse_constant(start, end)
        if kind != Operand.VALUE or status != FITS:
            return False
        word[record + OperandRecord.IS_CONSTANT] = True
    word[record] = value
    if kind > Operand.REGISTER:
        return value == (MAR if kind == Operand.MAR else MDR)
    return True


def is_name_of_kind(kind: int, start: int, end: int) -> bool:
    if kind == Operand.LABEL:
        return is_label(start, end)
    if kind == Operand.JUMP:
        return is_text(start, end, address_of("jump"))
    return (byte[start] == ord('"')) == (kind == Operand.QUOTED)


def match_form() -> int:
    """The form that the words so far make a valid instruction of, or 0."""
    form = Line.form
    while form and word[form + FormRecord.WORDS] != Line.words:
        form = word[form + FormRecord.NEXT]
    if not form or Line.oversize:
        return 0
    kinds = word[form + FormRecord.KINDS]
    at = 0
    while kinds:
        at += OperandRecord.SIZE
        if not parse_operand(kinds & 0xFF, word[WORDS + at], word[WORDS + 4 + at], OPERANDS + at):
            return 0
        kinds >>= 8
    return form
