"""The socket language's glyphs, registers and limits (docs/reference/language.md)."""

from enum import IntEnum

from olddog_implants.schema import notation


class Glyph(IntEnum):
    """Each is three bytes of UTF-8, read here as one big-endian number."""

    OPEN_WORD = int.from_bytes("⟨".encode())
    CLOSE_WORD = int.from_bytes("⟩".encode())
    OPEN_NAMES = int.from_bytes("⟦".encode())
    CLOSE_NAMES = int.from_bytes("⟧".encode())
    ARROW = int.from_bytes("→".encode())
    CODE_OF = int.from_bytes("∈".encode())
    NAME_OF = int.from_bytes("∋".encode())
    MARK = int.from_bytes("✨".encode())


# With the `ascii` setting the socket forces these, and reads them as well as the glyphs.
ASCII_SPELLING = {
    "⟨": "<",
    "⟩": ">",
    "⟦": "[[",
    "⟧": "]]",
    "→": "->",
    "∈": "-#",
    "∋": "-:",
    "✨": "==>",
    "…": "...",
}

# Every glyph starts with this byte, so prose without it needs no parsing.
GLYPH_LEAD = 0xE2

REGISTERS = (*(f"r{number}" for number in range(256)), "MAR", "MDR", "flag")
MAR = REGISTERS.index("MAR")
MDR = REGISTERS.index("MDR")

MAX_INSTRUCTIONS = 256
MAX_LABELS = 32
MAX_LABEL_BYTES = 32
MAX_TEXT_BYTES = notation.MAX_TEXT_BYTES
MAX_HITS = 8
MAX_LIVE_WORDS = 64
MAX_MOUNTS = 64
DEFAULT_LIMIT = 65_536
