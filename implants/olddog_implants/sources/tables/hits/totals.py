"""`sum` and `count`: the hits' outputs added up, exactly."""

from collections.abc import Sequence
from typing import NamedTuple

from olddog_implants.bdd import bit_vectors as vectors
from olddog_implants.bdd.points import value_at
from olddog_implants.bdd.space import Bdd, Function
from olddog_implants.schema.fields import Field
from olddog_implants.schema.scale import Scale

from ..rules.rules import Rule
from .turns import Queries


class Extreme(NamedTuple):
    steps: int
    address: int


def holding(name: str, least: int, most: int, unit: Scale) -> Field:
    """An output for these steps. Unless one is negative or a date, its code is its number."""
    minimum = least if unit.date else min(least, 0)
    scale = Scale(unit.places, minimum, unit.date)
    bits = max((most - minimum).bit_length(), 1)
    return Field(name, bits, scale=None if scale == Scale() else scale)


class Totals:
    """Each rule's word holds an amount for each of `amounts`."""

    def __init__(
        self, queries: Queries, amounts: Sequence[Field], rules: Sequence[Rule], *, from_zero: bool
    ) -> None:
        space = queries.space
        self._queries = queries
        self._totals = [[space.false] for _ in amounts]
        self._covered = queries.all if from_zero else space.false
        self.live_rows: set[int] = set()
        for rule, hit, _ in queries.turns(rules):
            if hit.satisfiable():
                self.live_rows.add(rule.row)
                self._covered |= hit
                for index, field in enumerate(amounts):
                    steps = field.extract(rule.word) + (field.scale or Scale()).minimum
                    amount = [bit & hit for bit in vectors.constant(steps, space)]
                    self._totals[index] = vectors.add(self._totals[index], amount, space)

    def extremes(self) -> list[tuple[Extreme, Extreme]]:
        """The least and the greatest total of each output."""
        return [
            (self._least(total, total), self._least([~b for b in total], total))
            for total in self._totals
        ]

    def _least(self, key: vectors.Vector, total: vectors.Vector) -> Extreme:
        """The total where `key` is least."""
        region = self._covered
        for preferred in (key[-1], *(~bit for bit in reversed(key[:-1]))):
            if (narrower := region & preferred).satisfiable():
                region = narrower
        space, address = self._queries.space, self._queries.example(region)
        unsigned = value_at(space, total, address)
        return Extreme(unsigned - (unsigned >> len(total) - 1 << len(total)), address)

    def function(self, outputs: Sequence[Field]) -> Function:
        space = self._queries.space
        bits: list[Bdd] = []
        for field, total in zip(reversed(outputs), reversed(self._totals), strict=True):
            minimum = vectors.constant((field.scale or Scale()).minimum, space)
            code = vectors.widen(vectors.subtract(total, minimum, space), field.bits)
            bits += [bit & self._covered for bit in code[: field.bits]]
        return Function(space, bits, self._covered)
