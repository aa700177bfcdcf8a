"""What the firmware remembers from one byte to the next."""

from olddog_hw.compiler.intrinsics import Conversation, State


class Host(State):
    microcode: int
    ascii: int
    terminal: int  # a person is typing: echo, drop nothing, and end lines with CR LF
    limit: int
    live_end: int


class Forcing(State):
    closing: int  # the text that ends the answer under way
    dropped: int


class Selected(Conversation):
    mount: int
    bank: int


class Input(Conversation):
    pending: int  # the first bytes of what may be a glyph


class Relation(Conversation):
    state: int
    after_dash: int
    cursor: int  # the end of what `BRACKET` holds
    value: int


class Line(Conversation):
    mode: int
    cursor: int
    words: int
    last_start: int
    last_end: int
    form: int  # the first form of its mnemonic
    answers: int  # that is an answering one
    second_like_register: int
    oversize: int


class Program(Conversation):
    cursor: int
    instructions: int
    labels_end: int
    undefined: int
    spoiled: int  # the text of its first fault
