"""A build in small: the same steps on fewer rules or fewer addresses, only to be measured."""

from collections.abc import Sequence
from copy import copy
from typing import Self

from oxidd.util import BooleanOperator

from olddog_implants.bdd.space import Bdd, Space
from olddog_implants.schema.fields import Field

from ..rules.orders import places_in
from ..rules.rules import Rule
from ..rules.rules_to_bdd import FieldBdds, with_claims

# Variables above the address, which join a sketch's BDDs into one, so that shared nodes count once.
_SELECTORS = 11
# The build, too, keeps only so many answers apart.
_MOST_ANSWERS = 1021


class Sketch:
    """What a build holds after some rules.

    That is the covered addresses, and those of each answer or, if `adding`, each bit of the sum.
    Garbage is never collected, so `work`, the number of nodes made, is the same on every run.
    """

    def __init__(
        self, inputs: Sequence[Field], order: Sequence[int], room: int, *, adding: bool
    ) -> None:
        selectors = reversed(range(len(order), len(order) + _SELECTORS))
        self.order = order
        self.space = Space([*selectors, *order], room)
        # From the last field up, a conjunction makes no garbage.
        places = reversed(places_in(order, inputs))
        self._fields = [(at, FieldBdds(self.space, inputs[at])) for at in places]
        self._adding = adding
        self._cube = self._fixed = self.space.true
        self._covered = self.space.false
        self._parts: dict[int, Bdd] = {}

    @property
    def work(self) -> int:
        return self.space.manager.num_inner_nodes()

    def half(self, variable: int, value: bool) -> Self:
        """The sketch of only those addresses in which the variable has this value."""
        half, bit = copy(self), self.space.bits[variable]
        half._cube, half._fixed = self._cube & (bit if value else ~bit), self._fixed & bit
        half._covered = half._inside(self._covered)
        half._parts = {key: half._inside(part) for key, part in self._parts.items()}
        return half

    def _inside(self, addresses: Bdd) -> Bdd:
        return addresses.apply_exists(BooleanOperator.AND, self._cube, self._fixed)

    def add(self, rule: Rule) -> None:
        matched, nothing = self.space.true, self.space.false
        for at, field in self._fields:
            matched &= self._inside(field.matching(rule.conditions[at]))
        if self._adding:
            for lowest in range(rule.word.bit_length()):
                carry, place = matched if rule.word >> lowest & 1 else nothing, lowest
                while carry.satisfiable():
                    bit = self._parts.get(place, nothing)
                    self._parts[place], carry, place = bit ^ carry, bit & carry, place + 1
        else:
            key = rule.word % _MOST_ANSWERS
            self._parts[key] = self._parts.get(key, nothing) | self._covered.imp_strict(matched)
        self._covered |= matched

    def size(self, *, finished: bool = False) -> int:
        """In the end a build holds the bits of the answers as well."""
        roots = [self._covered, *self._parts.values()]
        if finished and not self._adding:
            bits = [self.space.false] * max(self._parts).bit_length()
            roots += with_claims(self.space, bits, self._parts)
        for selector in self.space.bits[-_SELECTORS:]:
            pairs = zip(roots[::2], [*roots[1::2], roots[-1]], strict=False)
            roots = [selector.ite(*pair) for pair in pairs]
        self.space.prepare_pass()
        return roots[0].node_count()
