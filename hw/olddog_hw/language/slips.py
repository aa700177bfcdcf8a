"""The words by which the model and the processor both tell a mistyped instruction from prose."""

from enum import IntEnum

# A line with more is prose. Their roles fill a word of the processor.
MAX_PARTS = 8
# Most assemblers' branches are as short as this, and start with `b` or `j`.
MAX_BRANCH_LETTERS = 4


class Role(IntEnum):
    """What a part of a line looks like. Operands come first."""

    REGISTER = 1
    CONSTANT = 2  # a number, a quoted name, or before any register a word with a digit or `_`
    WORD = 3
    HALT = 4
    BRANCH = 5  # counts only as the first part
    # From here on, a word also matches with one character dropped, added, changed or swapped.
    JUMP = 8
    ANSWERING = 9


TELLING_WORDS = {
    **dict.fromkeys(["flag", "mar", "mdr"], Role.REGISTER),
    **dict.fromkeys(["halt", "hlt", "ret"], Role.HALT),
    **dict.fromkeys(["branch", "call"], Role.BRANCH),
    **dict.fromkeys(["jump", "goto"], Role.JUMP),
    # The mnemonics that may stand with neither a register nor a label.
    **dict.fromkeys(["select", "encode", "decode", "enumerate"], Role.ANSWERING),
}
