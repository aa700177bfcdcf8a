"""Strings of digits, by how they start."""

from collections.abc import Iterator
from itertools import chain, groupby, islice

from ...bdd.codes import Code, digit_strings, scale_of, union
from ...bdd.space import Bdd
from ...errors import Fault
from ...schema.fields import Field
from ...sources.tables.read.cell_text import CellError
from ...sources.tables.read.prefixes import digit_prefixes
from .axis import Axis, Piece, between
from .terms import ANYTHING, Term, name_in, split, wrong

_MOST_JOINED = 8
_DIGITS = "0123456789"


class PrefixAxis(Axis):
    """`555` is every string that starts so, and `=555` is that string alone."""

    def __init__(self, field: Field, code: Code, term: Term) -> None:
        self._field, self.code, self._term, self._scale = field, code, term, scale_of(field)
        self._strings = digit_strings(code)

    def fitting(self, result: int = 0, *, perhaps: bool = False) -> Bdd:
        items = (name_in(each) for item in self._term.items for each in split(item, ","))
        listed = union(self.code.space, (part for item in items for part in self._read(item)))
        return self._strings & (~listed if self._term.negated else listed)

    def _read(self, item: str) -> Iterator[Bdd]:
        is_whole, depth = item.startswith("="), self._scale.prefix
        try:
            numbers, length = digit_prefixes("0-9" if item in (ANYTHING, "-") else item[is_whole:])
        except CellError as error:
            raise wrong(self._field, item, str(error)) from None
        # Digits past the field's depth do not count, so a long range need not be walked.
        cut = 0 if self._term.negated else max(length - depth, 0)
        for number in range(numbers[0] // 10**cut, numbers[-1] // 10**cut + 1):
            digits = str(number).zfill(length - cut)
            if self._term.negated and len(digits) + is_whole > depth:
                cause = f"cannot be left out, since only the first {depth} digits count"
                raise wrong(self._field, item, cause, Fault.RANGE)
            first, last = self._scale.prefix_span(digits)
            yield between(self.code, first, first if is_whole else last)

    def pieces(self, codes: Bdd) -> Iterator[Piece]:
        found = self._below("", codes)
        few = list(islice(found, _MOST_JOINED + 1))
        if len(few) > _MOST_JOINED:
            yield from chain(few, found)
        else:
            text = ANYTHING if codes == self._strings else "|".join(piece.text for piece in few)
            yield Piece(text, sum(piece.size for piece in few), few[0].example)

    def _below(self, start: str, codes: Bdd) -> Iterator[Piece]:
        """In dictionary order. `codes` are some of the strings that begin with `start`."""
        self.code.space.collect_garbage()
        span = self._scale.prefix_span
        if start and self.code.having(span(start)[0], codes).satisfiable():
            yield Piece(f"={start}", 1, start)
        blocks = {start + digit: between(self.code, *span(start + digit)) for digit in _DIGITS}
        lacking = self._strings & ~codes
        for is_partial, group in groupby(
            blocks, lambda each: (blocks[each] & lacking).satisfiable()
        ):
            prefixes = list(group)
            if is_partial:
                for prefix in prefixes:
                    if (inside := codes & blocks[prefix]).satisfiable():
                        yield from self._below(prefix, inside)
            else:
                first, last = prefixes[0], prefixes[-1]
                size = self._scale.count(span(first)[0], span(last)[1])
                yield Piece(first if first == last else f"{first}..{last}", size, first)
