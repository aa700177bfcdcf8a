"""A person at a serial terminal, with no host between them and the board."""

from olddog_hw.compiler.intrinsics import State, address_of, receive, send

from .conversation import forget_program
from .output import send_text
from .state import Host

_CONTROL_C = 0x03
_CONTROL_T = 0x14
_BACKSPACE = 0x08
_DELETE = 0x7F


class Keys(State):
    previous: int


def receive_key() -> int:
    """The next symbol for the parser, echoed."""
    while True:
        previous = Keys.previous
        key = receive()
        Keys.previous = key
        if key == ord("\r") or (key == ord("\n") and previous != ord("\r")):
            send_text(address_of("\r\n"))
            return key
        if key in (_CONTROL_C, _CONTROL_T, _BACKSPACE, _DELETE):
            # The socket acts on each byte as it comes, so none can be taken back.
            Host.ascii ^= key == _CONTROL_T
            forget_program()
            send_text(address_of(" (forgotten)\r\n"))
        elif key != ord("\n"):
            if key <= 0xFF:
                send(key)
            return key
