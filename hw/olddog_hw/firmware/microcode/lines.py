"""Splitting a line into words, and telling code from prose."""

from typing import NoReturn

from olddog_hw.compiler.intrinsics import byte, inline, rarely, receive, word
from olddog_hw.language.microcode import MAX_OPERANDS
from olddog_hw.language.syntax import MAX_TEXT_BYTES
from olddog_hw.memory.memory_map import LINE, WORDS

from ..kernel import faults
from ..kernel.conversation import BETWEEN_WORDS, forget_program, start_line
from ..kernel.output import close_with_line_end, fail, send_mark
from ..kernel.state import Line, Program
from ..text.characters import (
    BACKSLASH,
    BLANK,
    DIGIT,
    ENDS_WORD,
    IN_LABEL,
    KINDS,
    LINE_END,
    common_kind,
    copy_down,
)
from .answers import answer
from .forms import FormRecord
from .mnemonics import find_form
from .operands import is_label, is_like_register, match_form
from .program import define_label, store_instruction
from .slips import look_for_slip

# `Line.mode`, besides BETWEEN_WORDS.
IN_WORD = 1
IN_QUOTES = 2
ESCAPING = 3
IN_COMMENT = 4

# Longer than any mnemonic or label.
_KEPT = 40
_FULL = LINE + MAX_TEXT_BYTES


def make_room() -> None:
    """Prose has no limit, and only its last word can still make it code. Keep that word, with
    the middle of a long one replaced by a single character of the same kind."""
    Line.oversize = True
    start = Line.last_start
    end = Line.last_end if Line.mode == BETWEEN_WORDS else Line.cursor
    middle = start + _KEPT
    if end > middle + 2:
        kind = common_kind(middle, end - 1)
        byte[middle] = ord("0") if kind & DIGIT else ord("a") if kind & IN_LABEL else ord("?")
        byte[middle + 1] = byte[end - 1]
        end = middle + 2
    Line.last_start = LINE
    Line.last_end = copy_down(start, end, LINE)
    Line.cursor = Line.last_end


@inline
def keep(character: int) -> None:
    byte[Line.cursor] = character
    Line.cursor += 1
    if rarely(Line.cursor > _FULL):
        make_room()


@inline
def keep_and_receive(character: int) -> int:
    byte[Line.cursor] = character
    Line.cursor += 1
    return receive()


def take_sign(character: int) -> None:
    """A word that starts with a sign may hold no part, or make a comment of the rest."""
    Line.most_words += 1
    if character in (ord("#"), ord("/")):
        Line.most_words = MAX_TEXT_BYTES


@inline
def begin_word(mode: int, character: int) -> None:
    Line.mode = mode
    Line.last_start = Line.cursor
    if rarely(character < ord("A")):
        take_sign(character)


@inline
def pass_line() -> int:
    """Take plain words with a space after each, or a comment, and give the next symbol."""
    symbol = receive()
    if Line.mode > IN_WORD:
        while Line.mode == IN_COMMENT and byte[KINDS + symbol] < LINE_END:
            symbol = receive()
        return symbol
    while byte[KINDS + symbol] < BLANK:
        if Line.mode == BETWEEN_WORDS:
            begin_word(IN_WORD, symbol)
        # Two bytes a turn, since a turn costs three clocks. That leaves room for the space.
        while Line.cursor < _FULL - 2:
            symbol = keep_and_receive(symbol)
            if byte[KINDS + symbol] >= BLANK:
                break
            symbol = keep_and_receive(symbol)
            if byte[KINDS + symbol] >= BLANK:
                break
        if symbol != ord(" "):
            break
        end_word_inline()
        if rarely(Line.answers):
            answer_if_whole(True)
        symbol = keep_and_receive(symbol)
    return symbol


@inline
def last_like_register() -> bool:
    return is_like_register(Line.last_start, Line.last_end)


def take_first_word() -> None:
    Line.form = find_form(Line.last_start, Line.cursor)
    if Line.form:
        Line.answers = word[Line.form + FormRecord.ANSWER]


@inline
def end_word_inline() -> None:
    Line.mode = BETWEEN_WORDS
    Line.last_end = Line.cursor
    if Line.words <= MAX_OPERANDS:
        at = WORDS + Line.words * 8
        word[at] = Line.last_start
        word[at + 4] = Line.cursor
        if rarely(not Line.form):
            if Line.words == 0:
                take_first_word()
            elif Line.words == 1:
                Line.second_like_register = last_like_register()
    Line.words += 1


def end_word() -> None:
    end_word_inline()


def answer_if_whole(needs_mark: bool) -> None:
    """This returns only if the words so far are no valid answering instruction."""
    form = match_form()
    if form:
        if needs_mark:
            send_mark()
        answer(word[form + FormRecord.ANSWER])


@inline
def delimit(needs_mark: bool) -> None:
    if Line.mode == IN_WORD:
        end_word()
    if rarely(Line.answers):
        answer_if_whole(needs_mark)


def defines_label() -> bool:
    colon = Line.last_end - 1
    return Line.words == 1 and byte[colon] == ord(":") and is_label(Line.last_start, colon)


def is_code() -> int:
    start = Line.last_start
    return (
        Line.form
        or Line.second_like_register
        or (Line.words == 1 and defines_label())
        or (byte[start] == ord("r") and last_like_register())
        or (
            byte[start] == ord("M")
            and Line.last_end == start + 3
            and byte[start + 2] == ord("R")
            and byte[start + 1] in (ord("A"), ord("D"))
        )
    )


def end_line() -> None:
    form = 0
    if rarely(Line.mode in (IN_QUOTES, ESCAPING)):
        end_word()
    else:
        if Line.mode != IN_COMMENT:
            delimit(True)
        if Line.form:
            form = match_form()
    if not Program.spoiled:
        if rarely(not form):
            take_other_line()
        else:
            store_instruction(form)
    start_line()


@inline
def take_other_line() -> None:
    """One that is no valid instruction."""
    if not Line.words:
        return
    if rarely(is_code()):
        if Line.oversize:
            Program.spoiled = faults.SIZE
        elif defines_label():
            define_label(Line.last_start, Line.last_end - 1)
        else:
            Program.spoiled = faults.SYNTAX
    elif rarely(Line.words <= Line.most_words and not Line.oversize):
        look_for_slip()


def take_mark() -> NoReturn:
    """The model wrote `✨` outside quotes and comments."""
    delimit(False)
    fault = Program.spoiled
    if not fault:
        fault = faults.SIZE if Line.oversize and is_code() else faults.SYNTAX
    forget_program()
    close_with_line_end()
    fail(fault)


@inline
def take_in_quotes(character: int, kind: int) -> None:
    keep(character)
    if Line.mode == ESCAPING:
        Line.mode = IN_QUOTES
    elif kind & BACKSLASH:
        Line.mode = ESCAPING
    elif character == ord('"'):
        end_word()


def start_word(mode: int, character: int) -> None:
    begin_word(mode, character)
    keep(character)


@inline
def line_glyph(spelled: int) -> None:
    if spelled > 0xFFFF:
        if Line.mode == BETWEEN_WORDS:
            start_word(IN_WORD, spelled >> 16)
        else:
            plain_line_byte(spelled >> 16)
    if spelled > 0xFF:
        plain_line_byte(spelled >> 8 & 0xFF)
    plain_line_byte(spelled & 0xFF)


@inline
def plain_line_byte(character: int) -> None:
    """The same as `line_byte`, and quicker, for a byte that cannot end a word."""
    if rarely(Line.mode != IN_WORD):
        line_byte(character)
    else:
        keep(character)


def line_byte(character: int) -> None:
    kind = byte[KINDS + character]
    if rarely(kind == LINE_END):
        end_line()
    elif rarely(Line.mode > IN_WORD):
        if Line.mode != IN_COMMENT:
            take_in_quotes(character, kind)
    elif not kind & ENDS_WORD:
        if Line.mode == IN_WORD:
            keep(character)
        else:
            start_word(IN_WORD, character)
    elif rarely(character == ord('"')):
        if Line.mode == IN_WORD:
            end_word()
        start_word(IN_QUOTES, character)
    else:
        delimit(True)
        if rarely(character == ord(";")):
            Line.mode = IN_COMMENT
        elif Line.cursor != LINE or not kind & BLANK:
            keep(character)
