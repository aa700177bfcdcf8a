"""The text in `⟨ ⟩`, which becomes a word as it arrives."""

from olddog_hw.compiler.intrinsics import inline, rarely, receive

from ..kernel.conversation import AFTER_DIGITS, BAD_WORD, IDLE, IN_WORD, WORD
from ..kernel.state import Dotted, Relation
from ..text.characters import BLANK, DIGIT


@inline
def open_word() -> None:
    Relation.state = IN_WORD
    Dotted.octet = 0
    Dotted.digits = 0
    Dotted.dots = 0
    Dotted.marks = 0


@inline
def take_digit(digit: int) -> None:
    Dotted.octet = Dotted.octet * 10 + digit
    Dotted.digits += 1


@inline
def end_octet() -> None:
    if rarely(Dotted.digits - 1 > 2 or Dotted.octet > 255):
        Dotted.marks = 2
    Relation.value = Relation.value << 8 | Dotted.octet


@inline
def take_dot() -> None:
    end_octet()
    Dotted.octet = 0
    Dotted.digits = 0
    Dotted.dots += 1


@inline
def pass_digits() -> int:
    """Take digits and dots, and give the first other symbol."""
    symbol = receive()
    while True:
        digit = symbol - ord("0")
        while digit < 10:
            take_digit(digit)
            symbol = receive()
            digit = symbol - ord("0")
        while symbol == ord("."):
            take_dot()
            symbol = receive()
            digit = symbol - ord("0")
            if digit > 9:
                return symbol
            Dotted.octet = digit
            Dotted.digits = 1
            symbol = receive()
        if symbol > ord("9") or symbol < ord("0"):
            return symbol


@inline
def take_in_word(character: int, kind: int) -> None:
    if rarely(Relation.state == AFTER_DIGITS):
        if not kind & BLANK:
            Dotted.marks = 2
    if character == ord("."):
        take_dot()
        return
    if rarely(not kind & DIGIT):
        has_begun = Dotted.digits | Dotted.dots
        if character == ord("#"):
            Dotted.marks = 2 if has_begun | Dotted.marks else 1
        elif not kind & BLANK:
            Relation.state = IDLE
        elif has_begun:
            Relation.state = AFTER_DIGITS
        return
    take_digit(character - ord("0"))


@inline
def close_word() -> None:
    end_octet()
    Relation.state = WORD
    if rarely(Dotted.dots != 3 or Dotted.marks > 1):
        Relation.state = BAD_WORD if Dotted.dots else IDLE
