"""`field: value; field: value`, to a word and back."""

from olddog_hw.compiler.intrinsics import address_of, word
from olddog_hw.memory.records import FieldRecord, MountRecord

from ..kernel import faults
from ..kernel.output import fail, send_name, send_text
from ..kernel.state import Selected
from ..text.characters import find_unescaped, skip_blanks, trim_blanks
from ..text.indexes import find_named
from ..text.names import parse_names, send_names
from ..text.numbers import MALFORMED, TOO_BIG, parse_decimal, parse_dotted, send_decimal
from ..text.scales import parse_on_scale, send_on_scale


def parse_value(field: int, start: int, end: int) -> int:
    vocabulary = word[field + FieldRecord.VOCABULARY]
    if vocabulary:
        return parse_names(vocabulary, start, end)
    start = skip_blanks(start, end)
    end = trim_blanks(start, end)
    top = word[field + FieldRecord.TOP]
    scale = word[field + FieldRecord.SCALE]
    if scale:
        return parse_on_scale(scale, top, start, end)
    number, status = parse_decimal(start, end)
    if status == MALFORMED:
        number, status = parse_dotted(start, end)
    if status == MALFORMED:
        fail(faults.SYNTAX)
    if status == TOO_BIG or number > top:
        fail(faults.RANGE)
    return number


def parse_terms(start: int, end: int) -> int:
    """The selected implant's address that a query spells."""
    address = 0
    given = 0
    while start <= end:
        term_end = find_unescaped(ord(";"), start, end)
        colon = find_unescaped(ord(":"), start, term_end)
        field = find_named(word[Selected.mount + MountRecord.INPUTS_BY_NAME], start, colon)
        if colon == term_end or not field:
            fail(faults.FIELD)
        shift = word[field + FieldRecord.SHIFT]
        bits = word[field + FieldRecord.TOP] << shift
        if given & bits:
            fail(faults.FIELD)
        given |= bits
        address |= parse_value(field, colon + 1, term_end) << shift
        start = term_end + 1
    if word[Selected.mount + MountRecord.REQUIRED] & ~given:
        fail(faults.FIELD)
    return address


def extract(field: int, value: int) -> int:
    return value >> word[field + FieldRecord.SHIFT] & word[field + FieldRecord.TOP]


def send_terms(first: int, end: int, value: int) -> None:
    for field in range(first, end, FieldRecord.SIZE):
        if field != first:
            send_text(address_of("; "))
        send_name(word[field + FieldRecord.NAME])
        send_text(address_of(": "))
        code = extract(field, value)
        scale = word[field + FieldRecord.SCALE]
        vocabulary = word[field + FieldRecord.VOCABULARY]
        if scale:
            send_on_scale(scale, code)
        elif not vocabulary or not send_names(vocabulary, code, address_of("")):
            send_decimal(code)
