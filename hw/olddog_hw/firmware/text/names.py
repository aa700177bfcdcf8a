"""Names and lists of flags, to codes and back."""

from olddog_hw.compiler.intrinsics import address_of, word
from olddog_hw.memory.memory_map import KEY
from olddog_hw.memory.records import FieldRecord, MountRecord, Symbol, VocabularyRecord

from ..kernel import faults
from ..kernel.output import fail, send_name, send_text
from ..kernel.state import Selected
from .characters import find_unescaped, is_text
from .indexes import find_symbol, find_value, make_key


def first_with_vocabulary(field: int) -> int:
    """The first such field of the selected implant from this one on, or 0."""
    end = word[Selected.mount + MountRecord.FIELDS_END]
    for each in range(field, end, FieldRecord.SIZE):
        if word[each + FieldRecord.VOCABULARY]:
            return each
    return 0


def find_in_any(start: int, end: int) -> tuple[int, int]:
    """The first field whose vocabulary has the name, and the name's code."""
    key_end = make_key(start, end)
    field = first_with_vocabulary(word[Selected.mount + MountRecord.INPUTS])
    while field:
        vocabulary = word[field + FieldRecord.VOCABULARY]
        symbol = find_symbol(word[vocabulary + VocabularyRecord.CODES_BY_NAME], KEY, key_end)
        if symbol:
            return field, word[symbol + Symbol.VALUE]
        field = first_with_vocabulary(field + FieldRecord.SIZE)
    fail(faults.NAME)


def code_of_key(vocabulary: int, key_end: int) -> int:
    symbol = find_symbol(word[vocabulary + VocabularyRecord.CODES_BY_NAME], KEY, key_end)
    if not symbol:
        fail(faults.NAME)
    return word[symbol + Symbol.VALUE]


def parse_names(vocabulary: int, start: int, end: int) -> int:
    """The code of one name, or the mask of a list of flags."""
    if not word[vocabulary + VocabularyRecord.IS_FLAGS]:
        return code_of_key(vocabulary, make_key(start, end))
    mask = 0
    while start <= end:
        comma = find_unescaped(ord(","), start, end)
        key_end = make_key(start, comma)
        if comma == end and not mask:
            if key_end == KEY or is_text(KEY, key_end, address_of("none")):
                break
        mask |= code_of_key(vocabulary, key_end)
        start = comma + 1
    return mask


def send_names(vocabulary: int, code: int, opening: int) -> bool:
    """Send the text `opening` and the code's name or flags, or nothing if a name is lacking."""
    names = word[vocabulary + VocabularyRecord.NAMES_BY_CODE]
    if not word[vocabulary + VocabularyRecord.IS_FLAGS]:
        name = find_value(names, code)
        if name:
            send_text(opening)
            send_name(name)
        return name != 0
    if code & ~word[vocabulary + VocabularyRecord.ALL_FLAGS]:
        return False
    send_text(opening)
    if not code:
        send_text(address_of("none"))
    while code:
        rest = code & (code - 1)
        send_name(find_value(names, code ^ rest))
        if rest:
            send_text(address_of(", "))
        code = rest
    return True
