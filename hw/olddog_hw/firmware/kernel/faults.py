"""The address of each fault's text."""

from olddog_hw.compiler.intrinsics import Late
from olddog_implants.errors import Fault


def _text(fault: Fault) -> Late:
    return Late(lambda heap, _: heap.text(fault))


SYNTAX = _text(Fault.SYNTAX)
SIZE = _text(Fault.SIZE)
LABEL = _text(Fault.LABEL)
LIMIT = _text(Fault.LIMIT)
NAME = _text(Fault.NAME)
DIVIDE = _text(Fault.DIVIDE)
ADDRESS = _text(Fault.ADDRESS)
FIELD = _text(Fault.FIELD)
RANGE = _text(Fault.RANGE)
UNKNOWN = _text(Fault.UNKNOWN)
MISSING = _text(Fault.MISSING)
WIDTH = _text(Fault.WIDTH)
