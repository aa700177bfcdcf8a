"""The answer to a wide query."""

from typing import NoReturn

from olddog_hw.compiler.intrinsics import address_of, inline, word
from olddog_hw.memory.memory_map import NUMBER, SHORT_KEY, WIDE_OUTPUTS
from olddog_hw.memory.records import (
    CODE_BYTES,
    FieldRecord,
    MountRecord,
    VocabularyRecord,
    WideFieldRecord,
)
from olddog_implants.schema.notation import WORD_BITS

from ..kernel import faults
from ..kernel.output import fail, finish, send_name, send_text
from ..kernel.state import Query
from ..queries.spelling import send_value
from ..text.tables import find
from .address import add_defaults, clear
from .numbers import passes, send_wide_number
from .read import read_wide


def answer_wide() -> NoReturn:
    add_defaults()
    if read_wide(Query.wide) == word[Query.mount + MountRecord.ROOT_COVERED]:
        fail(faults.UNKNOWN)
    end = word[Query.mount + MountRecord.FIELDS_END]
    for field in range(word[Query.mount + MountRecord.OUTPUTS], end, FieldRecord.SIZE):
        send_name(word[field + FieldRecord.LABEL])
        shift = word[field + FieldRecord.SHIFT]
        wide = word[field + FieldRecord.WIDE]
        if wide:
            top = word[wide + WideFieldRecord.TOP]
            for at in range(0, CODE_BYTES, 4):
                word[NUMBER + at] = output_word(shift + at * 8) & word[top + at]
            word[NUMBER + CODE_BYTES] = 0
            vocabulary = word[field + FieldRecord.VOCABULARY]
            if not vocabulary or not send_wide_names(vocabulary, wide):
                send_wide_number(field)
        else:
            send_value(field, output_word(shift) & word[field + FieldRecord.TOP])
    finish()


def output_word(shift: int) -> int:
    """The 32 output bits from this one up."""
    at = WIDE_OUTPUTS + (shift >> 5 << 2)
    shift &= WORD_BITS - 1
    return word[at] >> shift | word[at + 4] << WORD_BITS - shift


@inline
def send_wide_names(vocabulary: int, wide: int) -> bool:
    """Of the code at `NUMBER`. Sends nothing if a name is lacking."""
    names = word[vocabulary + VocabularyRecord.NAMES_BY_CODE]
    if not word[vocabulary + VocabularyRecord.IS_FLAGS]:
        name = find(names, NUMBER, NUMBER + CODE_BYTES)
        if name:
            send_name(name)
        return name != 0
    if passes(word[wide + WideFieldRecord.ALL_FLAGS]):
        return False
    name = 0
    clear(SHORT_KEY, SHORT_KEY + CODE_BYTES)
    for at in range(0, CODE_BYTES, 4):
        flags = word[NUMBER + at]
        while flags:
            rest = flags & (flags - 1)
            word[SHORT_KEY + at] = flags ^ rest
            if name:
                send_text(address_of(", "))
            name = find(names, SHORT_KEY, SHORT_KEY + CODE_BYTES)
            send_name(name)
            flags = rest
        word[SHORT_KEY + at] = 0
    if not name:
        send_text(address_of("none"))
    return True
