"""Numbers, dates, times and addresses, as ranges of a scale's steps."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from ipaddress import IPv4Address, IPv6Address
from itertools import chain, islice
from typing import Any

from ...bdd.codes import Code, scale_of, union
from ...bdd.space import Bdd
from ...errors import Fault
from ...schema.notation import IPV6_BITS, WORD_BITS
from ...schema.results import python_value
from ...sources.tables.read.numerals import Span, kind_of
from .axis import Axis, Piece, between, runs
from .spans import FORMS, is_single, read_spans, size_of, unwrapped
from .terms import ANYTHING, Place, Term, name_in, wrong

# A first and a last step. One that is open is infinite, and every other is an `int`.
Steps = tuple[Any, Any]

_MOST_JOINED = 4
_DOTTED = re.compile(r"(?<![0-9a-fA-F:])[0-9]+(?:\.[0-9]+){3}")
_ADDRESSES = {WORD_BITS: IPv4Address, IPV6_BITS: IPv6Address}


class NumberAxis(Axis):
    def __init__(self, place: Place, code: Code, term: Term, unit: str | None) -> None:
        self._field, self._is_output = place
        self.code, self._scale = code, scale_of(self._field)
        self._address = None if self._field.scale else _ADDRESSES.get(self._field.bits)
        self._least = self._scale.minimum
        self._most = self._least + self._field.last_code
        # An answer at an open end is just that value.
        below, above = self._scale.open_below, self._scale.open_above
        self._all: Steps = (
            -math.inf if below and not self._is_output else self._least,
            math.inf if above and not self._is_output else self._most,
        )
        wanted = _merged(steps for item in term.items for steps in self._read(item, unit))
        self._wanted = list(_within(_gaps(wanted) if term.negated else wanted, self._all))

    def _read(self, item: str, unit: str | None) -> Iterator[Steps]:
        field = self._field
        spans = read_spans(field, ANYTHING if item == "-" else name_in(item), unit)
        kinds = {self._scale.kind, *(["IPv6"] if self._address is IPv6Address else [])}
        if not spans or any(kind_of(end) not in kinds for span in spans for end in span.ends):
            raise wrong(field, item, f"is no condition on {field.kind}; {FORMS}")
        if self._address is IPv6Address and _DOTTED.search(item):
            raise wrong(field, item, "is IPv4, and the field holds IPv6")
        for span in chain.from_iterable(map(unwrapped, spans)):
            steps = self._steps(span)
            if is_single(span) and not self._is_output and not any(_within([steps], self._all)):
                span_text = f"{self._spell(self._least)} to {self._spell(self._most)}"
                raise wrong(field, item, f"is none of the steps from {span_text}", Fault.RANGE)
            yield steps

    def _steps(self, span: Span) -> Steps:
        """A bound may be finer than the field's steps."""
        per_unit = Fraction(10**self._scale.places, self._scale.time or 1)
        first, last = -math.inf, math.inf
        if span.low is not None:
            low = size_of(span.low) * per_unit
            first = math.floor(low) + 1 if span.strict_low else math.ceil(low)
        if span.high is not None:
            high = size_of(span.high) * per_unit
            last = math.ceil(high) - 1 if span.strict_high else math.floor(high)
        return first, last

    def fitting(self, result: int = 0, *, perhaps: bool = False) -> Bdd:
        parts = (between(self.code, *map(self._code_of, steps)) for steps in self._wanted)
        return union(self.code.space, parts)

    def _code_of(self, step: Any) -> int:
        return int(min(max(step, self._least), self._most) - self._least)

    def pieces(self, codes: Bdd) -> Iterator[Piece]:
        found = runs(self.code, codes)
        few = list(islice(found, _MOST_JOINED + 1))
        groups = [few] if len(few) <= _MOST_JOINED else ([run] for run in chain(few, found))
        for group in groups:
            shown = [steps for run in group for steps in self._shown(*run)]
            size = sum(last - first + 1 for first, last in group)
            step = next((end for end in shown[0] if abs(end) != math.inf), self._least)
            at_step = replace(self._field, scale=replace(self._scale, minimum=step))
            yield Piece("|".join(map(self._spell_range, shown)), size, python_value(at_step, 0))

    def _shown(self, first: int, last: int) -> Iterator[Steps]:
        """An open end's code stands for many values, of which the term may take only some."""
        low = self._all[0] if first == 0 else self._least + first
        high = self._all[1] if last == self._field.last_code else self._least + last
        return _within(self._wanted, (low, high))

    def _spell_range(self, steps: Steps) -> str:
        first, last = steps
        if first == last:
            return self._spell(first)
        if steps == (-math.inf, math.inf) or (steps == self._all and not self._scale_has_ends):
            return ANYTHING
        if first == -math.inf or last == math.inf:
            return f"<={self._spell(last)}" if first == -math.inf else f">={self._spell(first)}"
        size = last - first + 1
        if self._address and size.bit_count() == 1 and not first % size:
            return f"{self._spell(first)}/{self._field.bits + 1 - size.bit_length()}"
        return f"{self._spell(first)}..{self._spell(last)}"

    @property
    def _scale_has_ends(self) -> bool:
        """Whether a query can lie outside the field, so that `*` would promise too much."""
        return not (self._address or self._scale.time)

    def _spell(self, step: int) -> str:
        return str(self._address(step)) if self._address else self._scale.spell(step)


def _merged(ranges: Iterable[Steps]) -> list[Steps]:
    merged: list[Steps] = []
    for first, last in sorted(steps for steps in ranges if steps[0] <= steps[1]):
        if merged and first <= merged[-1][1] + 1:
            first, last = merged[-1][0], max(last, merged.pop()[1])
        merged.append((first, last))
    return merged


def _gaps(merged: list[Steps]) -> Iterator[Steps]:
    firsts = [-math.inf, *(last + 1 for _, last in merged)]
    lasts = [*(first - 1 for first, _ in merged), math.inf]
    return ((a, b) for a, b in zip(firsts, lasts, strict=True) if a != math.inf and b != -math.inf)


def _within(ranges: Iterable[Steps], bounds: Steps) -> Iterator[Steps]:
    cut = ((max(first, bounds[0]), min(last, bounds[1])) for first, last in ranges)
    return (steps for steps in cut if steps[0] <= steps[1])
