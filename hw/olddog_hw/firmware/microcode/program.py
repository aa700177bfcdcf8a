"""Turning the model's lines into native instructions, and running them."""

from typing import NoReturn

from olddog_hw.compiler.intrinsics import (
    Late,
    Scratch,
    byte,
    execute_calling,
    fuel,
    inline,
    rarely,
    word,
)
from olddog_hw.isa import A_AT, CONSTANT_AT, D_AT, ROW_BYTES
from olddog_hw.language.microcode import Operand
from olddog_hw.language.syntax import MAX_INSTRUCTIONS, MAX_LABEL_BYTES, MAX_LABELS
from olddog_hw.memory.memory_map import LABELS, OPERANDS, PROGRAM
from olddog_hw.memory.records import LabelRecord

from ..kernel import faults
from ..kernel.address_space import prepare_loads
from ..kernel.conversation import SET_CONSTANT, forget_program, write_return
from ..kernel.output import fail
from ..kernel.state import Host, Line, Program
from ..text.characters import copy_down, same_bytes
from .forms import FormRecord, OperandRecord, StepRecord
from .operands import is_label

_SPARE = Late(lambda _, places: places.register(Scratch, "spare"))
_SET_SPARE = Late(
    lambda heap, places: SET_CONSTANT.make(heap, places) | _SPARE.make(heap, places) << D_AT
)
_ROW_SHIFT = ROW_BYTES.bit_length() - 1
# A label's length takes one byte of its word, and this is the next.
_DOUBTED = LabelRecord.LENGTH + 1


def mention_label(start: int, end: int) -> int:
    """The label's record, or 0 if it spoils the program."""
    length = end - start
    spare = 0
    for label in range(LABELS, Program.labels_end, LabelRecord.SIZE):
        if byte[label + LabelRecord.LENGTH] == length:
            if same_bytes(start, end, label + LabelRecord.TEXT):
                return label
        if not word[label + LabelRecord.ROW] | word[label + LabelRecord.WAITING]:
            spare = label  # it is only doubted, so it does not count towards the limit
    label = Program.labels_end
    if label == LABELS + MAX_LABELS * LabelRecord.SIZE:
        label = spare
    if length > MAX_LABEL_BYTES or not label:
        Program.spoiled = faults.SIZE
        return 0
    word[label + LabelRecord.ROW] = 0
    word[label + LabelRecord.WAITING] = 0
    word[label + LabelRecord.LENGTH] = length
    copy_down(start, end, label + LabelRecord.TEXT)
    if label == Program.labels_end:
        Program.labels_end += LabelRecord.SIZE
    return label


@inline
def doubt_label(start: int, end: int) -> None:
    """A skipped line was a mistyped jump if the program defines this label, earlier or later."""
    if is_label(start, end):
        label = mention_label(start, end)
        Program.spoiled = 0  # prose has no limits
        if label:
            byte[label + _DOUBTED] = True
            if word[label + LabelRecord.ROW]:
                Program.spoiled = faults.SYNTAX


def define_label(start: int, end: int) -> None:
    label = mention_label(start, end)
    if not label:
        return
    if word[label + LabelRecord.ROW]:
        Program.spoiled = faults.LABEL
        return
    if byte[label + _DOUBTED]:
        Program.spoiled = faults.SYNTAX
    here = Program.cursor >> _ROW_SHIFT
    word[label + LabelRecord.ROW] = here
    waiting = word[label + LabelRecord.WAITING]
    while waiting:
        address = waiting << _ROW_SHIFT
        low = word[address]
        word[address] = low & (1 << D_AT) - 1 | here << D_AT
        waiting = low >> D_AT
        Program.undefined -= 1


def label_target(start: int, end: int) -> int:
    """The `d` of a jump that is about to be stored."""
    label = mention_label(start, end)
    if not label:
        return 0
    target = word[label + LabelRecord.ROW]
    if not target:
        target = word[label + LabelRecord.WAITING]
        word[label + LabelRecord.WAITING] = Program.cursor >> _ROW_SHIFT
        Program.undefined += 1
    return target


@inline
def emit(low: int, high: int) -> None:
    word[Program.cursor] = low
    word[Program.cursor + 4] = high
    Program.cursor += ROW_BYTES


@inline
def emit_step(record: int) -> None:
    low = word[record + StepRecord.LOW]
    high = word[record + StepRecord.HIGH]
    operand = word[record + StepRecord.D_FROM]
    if operand:
        low += word[operand] << D_AT
    operand = word[record + StepRecord.B_FROM]
    if operand:
        low |= word[operand + OperandRecord.IS_CONSTANT] << CONSTANT_AT
        high = word[operand]
    operand = word[record + StepRecord.A_FROM]
    if operand:
        value = word[operand]
        if rarely(word[operand + OperandRecord.IS_CONSTANT]):
            emit(_SET_SPARE, value)
            value = _SPARE
        low |= value << A_AT
    emit(low, high)


@inline
def store_instruction(form: int) -> None:
    if Program.instructions == MAX_INSTRUCTIONS:
        Program.spoiled = faults.SIZE
        return
    Program.instructions += 1
    if rarely(byte[form + Line.words + (FormRecord.KINDS - 2)] == Operand.LABEL):
        last = Line.words - 1
        word[OPERANDS + last * OperandRecord.SIZE] = label_target(Line.last_start, Line.last_end)
    word[OPERANDS] = Program.cursor >> _ROW_SHIFT
    end = word[form + FormRecord.STEPS_END]
    for record in range(word[form + FormRecord.STEPS], end, StepRecord.SIZE):
        emit_step(record)


def run_program() -> None:
    """Run what is stored, and forget it. The line's words stay where they are."""
    fault = Program.spoiled
    if not fault and Program.undefined:
        fault = faults.LABEL
    end = Program.cursor
    forget_program()
    if fault:
        fail(fault)
    if end == PROGRAM:
        return
    write_return(end)
    prepare_loads()
    fuel(Host.limit - 1)
    execute_calling(PROGRAM // ROW_BYTES)


def out_of_fuel() -> NoReturn:
    fail(faults.LIMIT)
