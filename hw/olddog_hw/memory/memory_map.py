"""Where things are in the processor's memory. The same on every device.

The directory of mounts, fields and names starts at `DIRECTORY`. On a board it shares the rest
of the RAM with the nodes, which grow down from the top.
"""

from ..isa import ROW_BYTES
from ..language.microcode import STORED
from ..language.syntax import MAX_HITS, MAX_INSTRUCTIONS, MAX_LABELS, MAX_LIVE_WORDS, MAX_TEXT_BYTES
from .records import Identity, LabelRecord

# The firmware and its constants start at 0.
FIRMWARE_BYTES = 0x7000

_ROWS_AN_INSTRUCTION = max(each.most_rows for each in STORED)
# A buffer is checked after each byte is stored, so it needs a little room past its limit.
_TEXT_BUFFER_BYTES = MAX_TEXT_BYTES + 8

# The model's program as native instructions, and the row that returns from it.
PROGRAM = FIRMWARE_BYTES
# Two rows that the firmware writes and calls, to reach a register by its number.
STUB = PROGRAM + (MAX_INSTRUCTIONS * _ROWS_AN_INSTRUCTION + 1) * ROW_BYTES
LINE = STUB + 2 * ROW_BYTES
BRACKET = LINE + _TEXT_BUFFER_BYTES
# A name with its blanks, escapes and capitals taken out.
KEY = BRACKET + _TEXT_BUFFER_BYTES
# The start and end of each of the line's first words, and then what each operand parsed to.
WORDS = KEY + _TEXT_BUFFER_BYTES
OPERANDS = WORDS + 64
LABELS = OPERANDS + 64
# Pairs of address and word.
LIVE = LABELS + MAX_LABELS * LabelRecord.SIZE
# For `enumerate`: three words for each level of the diagram, and then the hits.
LEVELS = LIVE + MAX_LIVE_WORDS * 8
HITS = LEVELS + 32 * 12

IDENTITY = HITS + 4 * (MAX_HITS + 1)

DIRECTORY = -(-(IDENTITY + Identity.SIZE) // ROW_BYTES) * ROW_BYTES

# On a board, the flash chip's bytes can be read from here on.
FLASH = 1 << 27
# Loading the byte at `SPI_TRANSFER + 8 * n` sends n to the chip, and gives what it sent back.
SPI = 1 << 26
SPI_TRANSFER = SPI + 7
SPI_RELEASE = SPI + 0x800

# On chip a node is one 64-bit row, which leaves 13 bits for each pointer.
SHORT_POINTER_BITS = 13
# In flash it is ten bytes, the highest first. A pointer's top bit says that it leads to flash.
LONG_POINTER_BITS = 21
LONG_NODE_BYTES = 10
IN_FLASH = 1 << LONG_POINTER_BITS - 1


def used_ram_bytes(ram_bytes: int) -> int:
    """Short pointers could not reach the nodes in a larger memory."""
    return min(ram_bytes, 2 * ROW_BYTES << SHORT_POINTER_BITS)


def first_node_on_chip(ram_bytes: int) -> int:
    """Node n stands in row ~n, so that no adder slows the walk. This one has the last row."""
    rows = used_ram_bytes(ram_bytes) // ROW_BYTES
    return max((1 << (rows - 1).bit_length()) - rows, 1)
