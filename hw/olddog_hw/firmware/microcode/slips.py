"""Telling a mistyped instruction from prose, by the roles of its line's parts."""

from olddog_hw.compiler.intrinsics import Late, address_of, byte, inline
from olddog_hw.language.slips import MAX_BRANCH_LETTERS, MAX_PARTS, TELLING_WORDS, Role
from olddog_hw.memory.memory_map import LINE

from ..kernel import faults
from ..kernel.state import Line, Program
from ..text.characters import CAPITAL, DIGIT, ENDS_WORD, KINDS, find_unescaped, is_text
from .operands import is_like_register
from .program import doubt_label

# A line's roles take four bits each, with the last part's lowest.
_BITS = 4
_LAST = (1 << _BITS) - 1
_LAST_TWO = (1 << 2 * _BITS) - 1
# The bit of a role that allows its words one slip.
_NEAR_AT = Role.JUMP.bit_length() - 1

# Each word after its role and its length, and then a zero.
_TELLING = Late(
    lambda heap, _: heap.text(
        "".join(chr(role) + chr(len(text)) + text for text, role in TELLING_WORDS.items())
    )
)


def listed_role(start: int, end: int) -> int:
    record: int = _TELLING
    while True:
        role = byte[record]
        if not role:
            return Role.WORD
        text = record + 2
        text_left = byte[record + 1]
        record = text + text_left
        # What is left of the two words without their common start and their common end.
        left = end - start
        if left + 1 - text_left > 2:
            continue
        at = start
        while True:
            if not left or not text_left:
                break
            if byte[at] == byte[text]:
                at += 1
                text += 1
            elif byte[at - 1 + left] != byte[text - 1 + text_left]:
                break
            left -= 1
            text_left -= 1
        edits = left | text_left
        if left == 2 and text_left == 2:
            if byte[at] == byte[text + 1] and byte[at + 1] == byte[text]:
                edits = 1
        if edits <= role >> _NEAR_AT:
            return role


@inline
def judge(roles: int, start: int, end: int, is_sentence: int, has_register: int) -> None:
    """Spoil the program if these are an instruction's roles. The span is the last part's."""
    operands = 0
    words = 0
    answers = False
    jumps_on_register = False
    rest = roles
    while rest:
        role = rest & _LAST
        if rest & _LAST_TWO == Role.REGISTER << _BITS | Role.JUMP:
            jumps_on_register = True
        if role == Role.ANSWERING:
            answers = True
        if role > Role.CONSTANT:
            words += 1
        elif words:
            words = MAX_PARTS  # too many for an instruction, whose operands all come last
        else:
            operands += 1
        rest >>= _BITS
    before = roles >> _BITS
    previous = before & _LAST
    leading = before >> _BITS
    if (
        (has_register and operands >= words and operands > is_sentence)
        or (answers and operands and words + is_sentence <= 2)
        or (
            not is_sentence
            and (
                jumps_on_register
                or before == Role.JUMP
                or roles == Role.HALT
                or (not before and is_text(start, start + 4, address_of("jump")))
            )
        )
    ):
        Program.spoiled = faults.SYNTAX
    elif (
        not before | is_sentence
        or previous == Role.JUMP
        or before == Role.BRANCH
        or leading in (Role.BRANCH, Role.JUMP)
        or (has_register and previous <= Role.CONSTANT and before)
    ):
        doubt_label(start, end)


@inline
def look_for_slip() -> None:
    """This lowers the line's capitals."""
    byte[Line.cursor] = ord(" ")
    roles = 0
    parts = 0
    start = LINE
    has_register = False
    at = LINE
    while True:
        if at >= Line.cursor:
            break
        here = at
        first = byte[at]
        second_kind = byte[KINDS + byte[at + 1]]
        if first == ord("/") or (first == ord("#") and not second_kind & DIGIT):
            if at == LINE or byte[KINDS + byte[at - 1]] & ENDS_WORD:
                break
        is_english = True
        while True:
            character = byte[at]
            kind = byte[KINDS + character]
            if kind & CAPITAL:
                byte[at] = character | 0x20
            elif kind & DIGIT or character == ord("_"):
                is_english = False
            elif character < ord("A") or character == ord("`"):
                if character != ord(".") or at == here or not byte[KINDS + byte[at + 1]] & DIGIT:
                    break
            at += 1
        if at == here:
            at += 1
            if first != ord('"'):
                continue
            at = find_unescaped(first, at, Line.cursor) + 1
        parts += 1
        if parts > MAX_PARTS:
            return
        end = at
        role = listed_role(start, end)
        if roles and role != Role.WORD:
            roles >>= _BITS  # a split word, such as `go to`
        else:
            role = listed_role(here, end)
            lowered = byte[here]
            if roles in (0, Role.CONSTANT):
                roles = 0
                is_sentence = first != lowered and not second_kind & (CAPITAL | DIGIT)
            if role == Role.REGISTER or is_like_register(here, end):
                role = Role.REGISTER
                has_register = True
            elif role == Role.WORD:
                if first < ord("A") or not is_english | has_register:
                    role = Role.CONSTANT
                elif lowered in (ord("b"), ord("j")) and end - here <= MAX_BRANCH_LETTERS:
                    role = Role.BRANCH
        roles = roles << _BITS | role
        start = here
    if roles:
        judge(roles, start, end, is_sentence, has_register)
