"""`unicode`: character properties, from the database that comes with Python."""

import sys
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from itertools import groupby

from ..bdd.space import Bdd, Function, Space
from ..compiler.source import Source
from ..schema.fields import Field, Schema, Vocabulary

_CODE_POINTS = sys.maxunicode + 1
_NONE = "none"


def _properties(code_point: int) -> tuple[str, str, str, int, str, str]:
    character = chr(code_point)
    category = unicodedata.category(character)
    if category == "Cn":
        # Python's values for unassigned code points are not the standard's defaults.
        return category, _NONE, _NONE, 0, "no", _NONE
    return (
        category,
        unicodedata.bidirectional(character),
        unicodedata.east_asian_width(character),
        unicodedata.combining(character),
        "yes" if unicodedata.mirrored(character) else "no",
        str(unicodedata.decimal(character, _NONE)),
    )


def _named(field: str, vocabulary: str, names: Iterable[object]) -> Field:
    codes = {name: code for code, name in enumerate(sorted(map(str, set(names))))}
    return Field(field, (len(codes) - 1).bit_length(), Vocabulary(vocabulary, codes))


class _Unicode(Source):
    def __init__(self) -> None:
        version = unicodedata.unidata_version
        self.name = "unicode"
        self.description = f"The properties of every code point of Unicode {version}."
        self.provenance = {"kind": "unicodedata", "unicode_version": version}
        runs = [(next(run), row) for row, run in groupby(range(_CODE_POINTS), _properties)]
        categories, directions, widths, _, _, digits = zip(*(row for _, row in runs), strict=True)
        outputs = [
            _named("category", "categories", categories),
            _named("bidirectional", "directions", directions),
            _named("width", "widths", widths),
            Field("combining", 8),
            _named("mirrored", "answers", ["no", "yes"]),
            _named("digit", "digits", digits),
        ]
        self.schema = Schema([Field("code_point", sys.maxunicode.bit_length())], outputs)
        self._starts = [start for start, _ in runs] + [_CODE_POINTS]
        self._words = [self._word(row) for _, row in runs] + [0]

    def _word(self, row: Iterable[str | int]) -> int:
        """With the covered bit above the outputs."""
        word = 1 << self.schema.output_bits
        for field, value in zip(self.schema.outputs, row, strict=True):
            code = field.vocabulary.codes[str(value)] if field.vocabulary else int(value)
            word |= code << field.shift
        return word

    def build(self, space: Space) -> Function:
        *outputs, covered = self._block(0, self.schema.input_bits, space)
        return Function(space, outputs, covered)

    def _block(self, start: int, bits: int, space: Space) -> list[Bdd]:
        """The word's bits on the 2^bits code points from `start`."""
        run = bisect_right(self._starts, start)
        if run == bisect_right(self._starts, start + (1 << bits) - 1):
            word, width = self._words[run - 1], self.schema.output_bits + 1
            return [space.true if word >> bit & 1 else space.false for bit in range(width)]
        bit = bits - 1
        low, high = self._block(start, bit, space), self._block(start + (1 << bit), bit, space)
        return list(map(space.bits[bit].ite, high, low))

    def explain(self, address: int) -> str | None:
        if address >= _CODE_POINTS:
            return None
        name = unicodedata.name(chr(address), "(no name)")
        return f"U+{address:04X} {name}, in Unicode {unicodedata.unidata_version}"


def open_source() -> Source:
    return _Unicode()
