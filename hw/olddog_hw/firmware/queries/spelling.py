"""A word, as `field: value; field: value`."""

from olddog_hw.compiler.intrinsics import inline, rarely, word
from olddog_hw.memory.records import FieldRecord

from ..kernel.output import send_name
from ..text.names import send_names
from ..text.scales import send_number


@inline
def extract(field: int, value: int) -> int:
    return value >> word[field + FieldRecord.SHIFT] & word[field + FieldRecord.TOP]


@inline
def send_value(field: int, code: int) -> None:
    vocabulary = word[field + FieldRecord.VOCABULARY]
    if rarely(not vocabulary or not send_names(vocabulary, code, 0)):
        send_number(field, code)


def send_terms(first: int, end: int, value: int) -> None:
    for field in range(first, end, FieldRecord.SIZE):
        send_name(word[field + FieldRecord.LABEL])
        send_value(field, extract(field, value))
