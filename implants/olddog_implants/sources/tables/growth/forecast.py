"""Foresees that a build will pass its node limit, in a small share of the time that it would take.

The rules are applied as the build applies them, but to a slice of the addresses. Whenever that has
cost some work, a variable is fixed, which halves the slice. The estimate is the slice's size times
the factors by which the halvings shrank it. It errs low, since halves grow less alike with every
rule, and so it leaves to the build a table that is close to the limit.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from math import prod
from typing import NamedTuple

from oxidd.util import DDMemoryError

from ..rules.rules import Rule
from .sketches import Sketch

# Shares of the node limit: the work before the first halving, between late ones, and in all.
_FIRST_WORK, _LEAST_WORK, _MOST_WORK = 0.04, 0.008, 0.6
_WORK_DECAY = 0.88
# Fixing a variable is no halving if it leaves more than this share of the nodes.
_MOST_LEFT = 0.85
# Estimates come to about half of the true size, so below this share of the limit a table fits.
_FITS = 0.45
_FEW_HALVINGS = 6


class Verdict(Enum):
    FITS = auto()
    IN_DOUBT = auto()
    TOO_LARGE = auto()


class _Halving(NamedTuple):
    variable: int
    value: bool
    factor: float


def forecast(
    new_sketch: Callable[[int], Sketch], rules: Sequence[Rule], node_limit: int
) -> Verdict:
    """`new_sketch` makes an empty sketch with room for so many nodes."""

    def after(halvings: Sequence[_Halving]) -> tuple[Verdict, list[_Halving]]:
        newer = halvings[(len(halvings) + 1) // 2 :]
        try:
            part = _Slice(new_sketch(2 * node_limit), node_limit, newer)
        except DDMemoryError:
            return Verdict.IN_DOUBT, []
        return part.verdict(rules), part.halvings

    # A factor goes stale if later rules treat its variable differently. So each further forecast
    # measures the older half of the factors again, and two in a row must find the table too large.
    first, halvings = after([])
    if first is Verdict.FITS and len(halvings) <= _FEW_HALVINGS:
        return first
    second, halvings = after(halvings)
    if second is Verdict.TOO_LARGE and first is not second:
        first, _ = after(halvings)
    return first if first is second else Verdict.IN_DOUBT


class _Slice:
    def __init__(self, sketch: Sketch, node_limit: int, halvings: Sequence[_Halving] = ()) -> None:
        for variable, value, _ in halvings:
            sketch = sketch.half(variable, value)
        fixed = {halving.variable for halving in halvings}
        self._free = [variable for variable in sketch.order if variable not in fixed]
        self._sketch, self._node_limit = sketch, node_limit
        self.halvings = list(halvings)

    def verdict(self, rules: Sequence[Rule]) -> Verdict:
        peak = 0.0
        with suppress(DDMemoryError):
            for estimate in self._estimates(rules):
                peak = max(peak, estimate / self._node_limit)
                if peak > 1:
                    return Verdict.TOO_LARGE
            if peak < _FITS:
                return Verdict.FITS
        return Verdict.IN_DOUBT

    def _estimates(self, rules: Sequence[Rule]) -> Iterator[float]:
        """Of the build's size as it goes. Raises `DDMemoryError` if the work is used up."""
        halve_at = share = self._node_limit * _FIRST_WORK
        with self._sketch.space:
            for rule in rules:
                self._sketch.add(rule)
                if self._sketch.work > halve_at:
                    size = self._sketch.size()
                    yield size * self._factor()
                    if self._sketch.work > self._node_limit * _MOST_WORK:
                        raise DDMemoryError("the forecast passes its share of nodes")
                    self._halve(size, self._sketch.work + 2 * share)
                    share = max(share * _WORK_DECAY, self._node_limit * _LEAST_WORK)
                    halve_at = self._sketch.work + share
            yield self._sketch.size(finished=True) * self._factor()

    def _factor(self) -> float:
        return prod(halving.factor for halving in self.halvings)

    def _halve(self, size: int, most_work: float) -> None:
        """Keep the larger half, by the first variable that serves. The others go to the back."""
        for variable in list(self._free):
            if self._sketch.work > most_work:
                return
            self._free.remove(variable)
            halves = [self._sketch.half(variable, value) for value in (False, True)]
            left, value = max((half.size(), bool(value)) for value, half in enumerate(halves))
            if left <= size * _MOST_LEFT:
                self._sketch = halves[value]
                self.halvings.append(_Halving(variable, value, size / left))
                return
            self._free.append(variable)
