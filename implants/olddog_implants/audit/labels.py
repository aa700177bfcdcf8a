"""Words for the parts of a diagram, shared by its pictures and by the reports."""

import unicodedata
from collections.abc import Sequence

from ..diagram.diagram import Reading, word_bits_for
from ..errors import Fault
from ..schema.fields import Field, Schema
from ..schema.terms import spell_terms


def printable(text: str) -> str:
    """With whatever could steer a terminal, or is not allowed in XML, written as an escape."""
    return "".join(
        ascii(character)[1:-1]
        if unicodedata.category(character) in ("Cc", "Cs", "Cn")
        else character
        for character in text
    )


def bit_label(fields: Sequence[Field], bit: int) -> str:
    field = next(field for field in fields if field.shift <= bit)
    place = bit - field.shift
    flag = field.vocabulary.names(1 << place) if field.vocabulary and field.is_flags else None
    return f"{field.name}: {flag[0]}" if flag else f"{field.name} bit {place}"


def toggle_label(schema: Schema, toggle: int) -> str:
    """The codes are those of the XOR, so only a flag's has a name. Empty if nothing flips."""
    parts = ["covered"] if toggle >> word_bits_for(schema.output_bits) else []
    for field in schema.outputs:
        code = field.extract(toggle)
        flags = field.vocabulary.names(code) if field.vocabulary and field.is_flags else None
        if code:
            parts.append(f"{field.name} {', '.join(flags) if flags else code}")
    return "⊕ " + "; ".join(parts) if parts else ""


def answer_label(schema: Schema, reading: Reading) -> str:
    return spell_terms(schema.outputs, reading.word) if reading.covered else str(Fault.UNKNOWN)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of cells as lines with their columns lined up."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
