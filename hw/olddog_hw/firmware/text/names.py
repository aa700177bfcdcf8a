"""Codes and lists of flags, as names."""

from olddog_hw.compiler.intrinsics import address_of, inline, rarely, send, word
from olddog_hw.memory.memory_map import SHORT_KEY
from olddog_hw.memory.records import FieldRecord, MountRecord, VocabularyRecord

from ..kernel import faults
from ..kernel.output import fail, send_name, send_text
from ..kernel.state import Selected
from .tables import find


def first_with_vocabulary(field: int) -> int:
    """The first such field of the selected implant from this one on, or 0."""
    end = word[Selected.mount + MountRecord.FIELDS_END]
    for each in range(field, end, FieldRecord.SIZE):
        if word[each + FieldRecord.VOCABULARY]:
            return each
    return 0


def find_in_any(start: int, end: int) -> tuple[int, int]:
    """The first field whose vocabulary has the key, and the name's code."""
    field = first_with_vocabulary(word[Selected.mount + MountRecord.INPUTS])
    while field:
        vocabulary = word[field + FieldRecord.VOCABULARY]
        code = find(word[vocabulary + VocabularyRecord.CODES_BY_NAME], start, end)
        if code:
            return field, word[code]
        field = first_with_vocabulary(field + FieldRecord.SIZE)
    fail(faults.NAME)


@inline
def name_of_code(names: int, code: int) -> int:
    word[SHORT_KEY] = code
    return find(names, SHORT_KEY, SHORT_KEY + 4)


def send_names(vocabulary: int, code: int, opening: int) -> bool:
    """Send the byte `opening`, unless it is 0, and the code's name or flags. Sends nothing if a
    name is lacking."""
    names = word[vocabulary + VocabularyRecord.NAMES_BY_CODE]
    if rarely(word[vocabulary + VocabularyRecord.IS_FLAGS]):
        if code & ~word[vocabulary + VocabularyRecord.ALL_FLAGS]:
            return False
        rest = code & (code - 1)
        name = name_of_code(names, code ^ rest) if code else address_of("none")
    else:
        rest = 0
        name = name_of_code(names, code)
        if not name:
            return False
    if rarely(opening):
        send(opening)
    while True:
        send_name(name)
        if rarely(rest):
            send_text(address_of(", "))
            code = rest
            rest &= code - 1
            name = name_of_code(names, code ^ rest)
        else:
            return True
