"""A cell's text, to the codes of its field."""

import datetime
from collections import Counter
from decimal import Decimal
from functools import cached_property
from ipaddress import IPv6Address

from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import IPV6_BITS
from olddog_implants.schema.scale import Scale
from olddog_implants.support.messages import shown, suggestion

from ..read.cell_text import ANYTHING, CellError, loose_key, split_cell
from ..read.numerals import Span, Value, to_steps
from ..read.table import Column

# Alternatives, each a first and a last code; for flags, each a mask and the bits under it.
Condition = tuple[tuple[int, int], ...]


def alternatives(cell: str) -> list[str]:
    pieces = split_cell(cell, "|")
    if "" in pieces:
        raise CellError("has an empty alternative; in a name, write | as \\|")
    return pieces


def plain_name(piece: str) -> str:
    return "*" if piece == "\\*" else piece


class CellReader:
    """Reads the cells of one column. A wrong one raises `CellError`."""

    def __init__(self, field: Field, column: Column) -> None:
        self._field = field
        self._column = column
        self._scale = field.scale or Scale()
        self._takes_ipv6 = field.bits == IPV6_BITS and not (field.scale or field.vocabulary)
        self._anything = (0, 0) if field.is_flags else (0, field.top)

    def condition(self, cell: str) -> Condition:
        vocabulary = self._field.vocabulary
        if cell in ANYTHING:
            return (self._anything,)
        if vocabulary is None:
            return self._ranges(cell)
        # A declared name needs no escapes, unless it can also be read as a list of other names.
        code = self._find(vocabulary, cell)
        if code is not None and "|" in cell:
            parts = [self._find(vocabulary, piece) for piece in split_cell(cell, "|")]
            if None in parts:
                return ((code, code),)
        pieces = alternatives(cell)
        return tuple(pair for piece in pieces for pair in self._named(vocabulary, piece))

    def code(self, cell: str) -> int:
        """An output cell's value."""
        vocabulary = self._field.vocabulary
        if vocabulary is None:
            if not cell and self._scale.date:
                raise CellError("is empty, and a date is needed")
            value = self._column.numerals.value(cell or "0")
            if value is None:
                raise CellError(f"is not {self._kind}")
            if isinstance(value, IPv6Address):
                raise CellError("would be answered in decimal; give its field names instead")
            return self._codes(Span(value, value), self._scale.minimum)[0]
        if not cell or (vocabulary.flags and loose_key(cell) == "none"):
            return 0
        code = self._find(vocabulary, cell)
        if code is None and self._is_code(cell):
            [(code, _)] = self._ranges(cell)
        if code is not None:
            return code
        names = split_cell(cell, ",") if vocabulary.flags else [cell]
        return sum({self._code(vocabulary, name) for name in names})

    def _named(self, vocabulary: Vocabulary, piece: str) -> Condition:
        if piece == "*":
            return (self._anything,)
        if (code := self._find(vocabulary, plain_name(piece))) is not None:
            return ((code, code),)
        if not vocabulary.flags:
            if self._takes_codes and self._column.numerals.spans(piece):
                return self._ranges(piece)
            raise self._unknown(vocabulary, piece)
        if loose_key(piece) == "none" or self._is_code(piece):
            return ((self._field.top, self.code(piece)),)
        held = absent = 0
        for name in split_cell(piece, ","):
            if name.startswith("-") and self._find(vocabulary, name) is None:
                absent |= self._code(vocabulary, name[1:].strip())
            else:
                held |= self._code(vocabulary, name)
        if held & absent:
            raise CellError("both needs and forbids a flag")
        return ((held | absent, held),)

    def _find(self, vocabulary: Vocabulary, name: str) -> int | None:
        code = vocabulary.code(name)
        return self._loose_codes.get(loose_key(name)) if code is None else code

    def _code(self, vocabulary: Vocabulary, name: str) -> int:
        code = self._find(vocabulary, name)
        if code is None:
            raise self._unknown(vocabulary, name)
        return code

    def _unknown(self, vocabulary: Vocabulary, name: str) -> CellError:
        kind = "flags" if vocabulary.flags else "names"
        hint = suggestion(name, vocabulary.codes)
        return CellError(f"is wrong: [{kind}.{vocabulary.name}] has no {shown(name)}{hint}")

    @cached_property
    def _loose_codes(self) -> dict[str, int]:
        codes = self._field.vocabulary.codes if self._field.vocabulary else {}
        keys = Counter(map(loose_key, codes))
        return {loose_key(name): code for name, code in codes.items() if keys[loose_key(name)] == 1}

    @cached_property
    def _takes_codes(self) -> bool:
        """Among names that are numbers, a mistyped one must not pass for a code."""
        names = self._field.vocabulary.codes if self._field.vocabulary else {}
        return not any(name.lstrip("+-.")[:1].isdigit() and name[-1].isdigit() for name in names)

    def _is_code(self, text: str) -> bool:
        return self._takes_codes and isinstance(self._column.numerals.value(text), int)

    @property
    def _kind(self) -> str:
        return "a date (YYYY-MM-DD)" if self._scale.date else "a number"

    def _ranges(self, cell: str) -> Condition:
        spans = self._column.numerals.spans(cell)
        if spans is None:
            raise CellError(f"is not {self._kind}, a range or a comparison")
        ranges = tuple(self._codes(span, self._scale.minimum) for span in spans)
        for span, (low, high) in zip(spans, ranges, strict=True):
            if (self._scale.open_below and span.low is not None and low == 0) or (
                self._scale.open_above and span.high is not None and high == self._field.top
            ):
                raise CellError(
                    "takes the code that an open end keeps for all values beyond it; "
                    "give the field a lower minimum or more bits"
                )
        return ranges

    def _codes(self, span: Span, minimum: int) -> tuple[int, int]:
        for end in span.ends:
            self._check_kind(end)
        first, last = span.steps(self._scale.places)
        top = self._field.top
        low, high = 0 if first is None else first - minimum, top if last is None else last - minimum
        if not (0 <= low <= top and 0 <= high <= top):
            limits = f"{self._scale.spell(minimum)} to {self._scale.spell(minimum + top)}"
            raise CellError(f"does not fit in {self._field.bits} bits, which hold {limits}")
        if low > high:
            raise CellError("matches no value")
        return low, high

    def _check_kind(self, value: Value) -> None:
        if isinstance(value, datetime.date) != self._scale.date:
            raise CellError(f"is not {self._kind}")
        if isinstance(value, IPv6Address) and not self._takes_ipv6:
            raise CellError(f"is IPv6, which needs a field of just {{ bits = {IPV6_BITS} }}")
        if not self._scale.places and _could_be_thousands(value):
            raise CellError(
                f"could be {to_steps(value, 0)} or a thousand times that; write it bare"
            )


def _could_be_thousands(value: Value) -> bool:
    return isinstance(value, Decimal) and str(value).endswith(".000") and value != 0
