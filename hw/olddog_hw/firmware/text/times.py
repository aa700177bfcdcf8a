"""Times of day as HH:MM or HH:MM:SS, and as steps of a minute or a second from midnight."""

from olddog_hw.compiler.intrinsics import byte, send

from ..kernel import faults
from ..kernel.output import fail
from ..kernel.routines import quotient
from .dates import parse_part
from .numbers import send_digits


def parse_time(start: int, end: int, step_seconds: int) -> int:
    colon = start + 1 if byte[start + 1] == ord(":") else start + 2
    if end - colon not in (3, 6) or byte[colon] != ord(":"):
        fail(faults.SYNTAX)
    hours = parse_part(start, colon)
    minutes = parse_part(colon + 1, colon + 3)
    seconds = 0
    if end - colon == 6:
        if byte[colon + 3] != ord(":"):
            fail(faults.SYNTAX)
        seconds = parse_part(colon + 4, end)
    if hours > 23 or minutes > 59 or seconds > (59 if step_seconds == 1 else 0):
        fail(faults.RANGE)
    minutes += hours * 60
    return minutes * 60 + seconds if step_seconds == 1 else minutes


def send_time(steps: int, step_seconds: int) -> None:
    minutes = quotient(steps, 60) if step_seconds == 1 else steps
    hours = quotient(minutes, 60)
    send_digits(hours, 2, 0)
    send(ord(":"))
    send_digits(minutes - hours * 60, 2, 0)
    if step_seconds == 1:
        send(ord(":"))
        send_digits(steps - minutes * 60, 2, 0)
