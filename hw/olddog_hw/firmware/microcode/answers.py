"""The answering instructions."""

from typing import NoReturn

from olddog_hw.compiler.intrinsics import send, word
from olddog_hw.language.microcode import Answer
from olddog_hw.memory.memory_map import KEY, OPERANDS
from olddog_hw.memory.records import FieldRecord, Header, MountRecord

from ..kernel import faults
from ..kernel.conversation import DIRECTORY, get_register
from ..kernel.output import close_with_line_end, fail, finish, send_name
from ..kernel.routines import refuse_wide
from ..kernel.state import Line, Selected
from ..text.names import find_in_any, first_with_vocabulary, send_names
from ..text.numbers import send_decimal, send_dotted
from .enumeration import send_addresses
from .forms import OperandRecord
from .operands import word_end, word_start
from .program import run_program
from .quoted import find_named, make_key, parse_names


def value_of(index: int) -> int:
    record = OPERANDS + index * OperandRecord.SIZE
    return word[record] if word[record + OperandRecord.IS_CONSTANT] else get_register(word[record])


def found(address: int) -> int:
    if not address:
        fail(faults.NAME)
    return address


def named_vocabulary() -> int:
    table = word[Selected.mount + MountRecord.VOCABULARIES_BY_NAME]
    return find_named(table, word_start(1), word_end(1))


def send_word(value: int) -> None:
    send(ord("#"))
    send_dotted(value)


def decode(vocabulary: int, code: int) -> None:
    found(send_names(vocabulary, code, ord('"')))
    send(ord('"'))


def select(start: int, end: int) -> None:
    mount = find_named(word[DIRECTORY + Header.MOUNTS_BY_NAME], start, end)
    Selected.mount = mount
    if word[mount + MountRecord.IS_BANK]:
        Selected.bank = mount
    send(ord('"'))
    send_name(word[mount + MountRecord.NAME])
    send(ord('"'))


def answer(kind: int) -> NoReturn:
    """Run the program, and force what follows the mark."""
    # A quoted name is always the last word.
    start = Line.last_start + 1
    end = Line.last_end - 1
    close_with_line_end()
    run_program()
    if Answer.ENCODE <= kind <= Answer.ENUMERATE:
        refuse_wide()
    if kind == Answer.GET:
        send_word(value_of(1))
    elif kind == Answer.GET_DECIMAL:
        send_decimal(value_of(1))
    elif kind == Answer.ENCODE:
        _, code = find_in_any(KEY, make_key(start, end))
        send_word(code)
    elif kind == Answer.ENCODE_IN:
        send_word(parse_names(named_vocabulary(), start, end))
    elif kind == Answer.DECODE:
        field = found(first_with_vocabulary(word[Selected.mount + MountRecord.INPUTS]))
        decode(word[field + FieldRecord.VOCABULARY], value_of(1))
    elif kind == Answer.DECODE_IN:
        decode(named_vocabulary(), value_of(2))
    elif kind == Answer.ENUMERATE:
        send_addresses(value_of(1), value_of(2))
    elif kind == Answer.SELECT:
        select(start, end)
    finish()
