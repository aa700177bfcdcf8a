"""A field's code as BDDs, least significant bit first, and what it means in another field."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ..schema.digit_prefixes import DIGIT_BITS
from ..schema.fields import Field
from ..schema.scale import Scale
from . import bit_vectors as vectors
from .space import Bdd, Space


@dataclass(frozen=True)
class Code:
    space: Space
    bits: Sequence[Bdd]

    def resized(self, width: int) -> "Code":
        return Code(self.space, [*self.bits, *[self.space.false] * width][:width])

    def equals(self, other: "Code") -> Bdd:
        equal = self.space.true
        for mine, theirs in zip_longest(self.bits, other.bits, fillvalue=self.space.false):
            self.space.collect_garbage()
            equal &= mine.equiv(theirs)
        return equal

    def below(self, bound: int) -> Bdd:
        if bound >> len(self.bits):
            return self.space.true
        below = self.space.false
        for place, bit in enumerate(self.bits):
            below = ~bit | below if bound >> place & 1 else ~bit & below
        return below

    def unless(self, condition: Bdd, other: "Code") -> "Code":
        """This code, but `other` where the condition holds."""
        pairs = zip_longest(other.bits, self.bits, fillvalue=self.space.false)
        return Code(self.space, [condition.ite(*pair) for pair in pairs])

    def regions(self, values: Iterable[int], within: Bdd) -> Iterator[tuple[int, Bdd]]:
        """Each of the values that the code takes within a region, and where."""
        fitting = [value for value in values if not value >> len(self.bits)]
        stack = [(within, len(self.bits), fitting)] if fitting else []
        while stack:
            self.space.collect_garbage()
            region, unread, group = stack.pop()
            if not unread:
                yield group[0], region
                continue
            for one, bit in enumerate([~self.bits[unread - 1], self.bits[unread - 1]]):
                part = [value for value in group if value >> (unread - 1) & 1 == one]
                if part and (narrower := region & bit).satisfiable():
                    stack.append((narrower, unread - 1, part))

    def among(self, values: Iterable[int]) -> Bdd:
        return union(self.space, (region for _, region in self.regions(values, self.space.true)))

    def having(self, value: int, region: Bdd) -> Bdd:
        """The part of the region in which the code is `value`."""
        for place, bit in enumerate(self.bits):
            region &= bit if value >> place & 1 else ~bit
        return region


def union(space: Space, regions: Iterable[Bdd]) -> Bdd:
    """Joined as in a binary counter, so that most operands stay small."""
    stack: list[Bdd] = []
    for number, region in enumerate(regions, 1):
        for _ in range((number & -number).bit_length() - 1):
            region |= stack.pop()
        stack.append(region)
    total = space.false
    for region in reversed(stack):
        total |= region
    return total


def scale_of(field: Field) -> Scale:
    return field.scale or Scale()


def steps_in(coarse: Scale, fine: Scale) -> int:
    """How many of the fine steps make a coarse one."""
    ratio: int = coarse.time // fine.time if fine.time else 10 ** (fine.places - coarse.places)
    return ratio


def fineness(scale: Scale) -> int:
    return scale.places - scale.time


def digit_strings(code: Code) -> Bdd:
    """The codes that a string of digits has."""
    starts = reversed(range(0, len(code.bits), DIGIT_BITS))
    first, *others = (Code(code.space, code.bits[at : at + DIGIT_BITS]) for at in starts)
    rest, has_ended = code.space.true, code.space.true
    for digit in reversed(others):
        ends = digit.below(1)
        rest, has_ended = ends.ite(has_ended, digit.below(11) & rest), ends & has_ended
    return first.below(10) & rest


def rescaled(code: Code, scale: Scale, field: Field) -> tuple[Code, Bdd]:
    """A number's code in a field with no finer steps, and where that field can hold it."""
    target, space = scale_of(field), code.space
    step = steps_in(target, scale)
    offset = vectors.constant(scale.minimum - target.minimum * step, space)
    steps, valid = vectors.add([*code.bits, space.false], offset, space), space.true
    if step > 1:
        steps, rest = vectors.divide(steps, vectors.constant(step, space), space)
        valid = ~vectors.any_bit(rest)
    under = steps[-1]
    over = ~under & ~Code(space, steps).below(field.top + 1)
    valid &= space.true if target.open_below else ~under
    valid &= space.true if target.open_above else ~over
    inside = Code(space, steps).resized(field.bits)
    return Code(space, [bit & ~under | over for bit in inside.bits]), valid
