"""Forcing text, and ending an answer."""

from typing import NoReturn

from olddog_hw.compiler.intrinsics import address_of, byte, receive, restart, send
from olddog_hw.isa import CONTROL
from olddog_hw.language.syntax import ASCII_SPELLING

from .host_commands import handle_command
from .state import Forcing, Host


def send_text(text: int) -> None:
    character = byte[text]
    while character:
        send(character)
        text += 1
        character = byte[text]


def send_name(text: int) -> None:
    """Names come escaped for the glyphs. The ASCII notation needs two more escapes."""
    if not Host.ascii:
        send_text(text)
        return
    while byte[text]:
        if byte[text] in (ord("["), ord("]")):
            send(ord("\\"))
        send(byte[text])
        text += 1


def send_mark() -> None:
    send_text(address_of(ASCII_SPELLING["✨"]) if Host.ascii else address_of("✨"))


def close_with_line_end() -> None:
    Forcing.closing = address_of("\r\n") if Host.terminal else address_of("\n")


def finish() -> NoReturn:
    """Close the answer. What else the model's token held, up to the next command, is dropped."""
    send_text(Forcing.closing)
    if Host.terminal:
        restart()
    symbol = receive()
    while symbol < CONTROL:
        Forcing.dropped += 1
        symbol = receive()
    handle_command(symbol)
    restart()


def fail(fault: int) -> NoReturn:
    """Force a fault in place of the value, of which nothing may have been sent."""
    send_text(fault)
    finish()
