"""The processor's own instructions, which run both the firmware and the model's programs.

One is 64 bits. `a` names a register, `b` a register or a 32-bit constant, and `d` the
register to write or the row to branch to.
"""

from dataclasses import dataclass
from enum import IntEnum

ROW_BYTES = 8
REGISTER_BITS = 9
CODE_ROW_BITS = 13
ADDRESS_BITS = 28
NODE_BITS = 26

# Bit positions in the low word. The high word is `b`.
OP_AT, OP_BITS = 0, 5
COUNTED_AT = 5
CONSTANT_AT = 6
A_AT = 7
D_AT = 16

# Where the processor goes when a counted instruction finds no fuel. It starts at row 0.
OUT_OF_FUEL_ROW = 2

# A stream symbol is a byte of text, or with this bit a command or a byte of its reply.
CONTROL = 0x100

# Fields of the word that TRAIL gives.
TRAIL_BIT_AT = NODE_BITS
TRAIL_COVERED_AT = 31


class Op(IntEnum):
    ADD = 0  # d = a + b
    SUBTRACT = 1
    AND = 2
    OR = 3
    XOR = 4
    COMPARE = 5  # d = 0, 1 or -1
    MASK = 6  # b is the mask of an EXTRACT or INSERT that comes next; t counts its trailing zeros
    CALL = 8  # d = the next row; go to row b
    TRAIL = 9  # d = where the last walk ended, the last bit it tested, and its covered bit
    RECEIVE = 10  # d = the next input symbol
    SCAN = 11  # d = the next command or glyph's first byte; other symbols pass at one a clock
    INSERT = 12  # d = a & ~mask | b << t & mask
    EXTRACT = 13  # d = (b & mask) >> t
    SHIFT_LEFT = 14  # a count of 32 or more gives 0
    SHIFT_RIGHT = 15
    LOAD_BYTE = 16  # d = memory[a + b]
    LOAD_WORD = 17
    WALK = 18  # d = the XOR of the toggles on address a's path from node b
    STEP = 19  # the same, for one node
    STORE_BYTE = 20  # memory[b] = a
    STORE_WORD = 21
    SEND = 22  # output the symbol b
    FUEL = 23  # allow b + 1 more counted instructions; one that waits counts on each clock
    IF_EQUAL = 24  # go to row d if a == b
    IF_NOT_EQUAL = 25
    IF_LESS = 26  # unsigned
    IF_NOT_LESS = 27
    IF_POSITIVE = 28  # a != b, and a's top bit is clear


BRANCHES = tuple(op for op in Op if op >= Op.IF_EQUAL)


@dataclass(frozen=True)
class Native:
    op: Op
    d: int = 0
    a: int = 0
    b: int = 0
    constant: bool = False

    def encode(self) -> int:
        low = self.op << OP_AT | self.constant << CONSTANT_AT | self.a << A_AT | self.d << D_AT
        return self.b << 32 | low
