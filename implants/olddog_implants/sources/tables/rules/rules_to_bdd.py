"""First-match rules to BDDs, in any variable order and without listing addresses.

Each rule claims what it matches and no earlier rule has claimed. That touches only the part of
the diagram under the rule, so time grows with the number of rules whatever their order.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import and_, or_

from olddog_implants.bdd.space import Bdd, Function, Space
from olddog_implants.schema.fields import Field, Schema

from .cells import Condition
from .progress import with_progress
from .rules import Rule

# Ranges are compared a digit at a time, since a call into oxidd costs more than a node does.
_DIGIT_BITS = 8
_DIGIT = (1 << _DIGIT_BITS) - 1
_WORDS_HELD = 1024


class FieldBdds:
    def __init__(self, space: Space, field: Field) -> None:
        self._space = space
        self._field = field
        self._bits = space.bits[field.shift : field.shift + field.bits]
        self._compare = lru_cache(None)(self._compare_digit)
        self.matching = lru_cache(1024)(self._matching)

    def _matching(self, condition: Condition) -> Bdd:
        build = self._flags if self._field.is_flags else self._range
        return reduce(or_, (build(*pair) for pair in condition))

    def _flags(self, mask: int, held: int) -> Bdd:
        tested = [
            (bit, held >> index & 1) for index, bit in enumerate(self._bits) if mask >> index & 1
        ]
        return reduce(and_, (bit if on else ~bit for bit, on in tested), self._space.true)

    def _range(self, low: int, high: int) -> Bdd:
        at_least = at_most = self._space.true
        shift = 0
        while low >> shift != high >> shift:
            _, equal, above = self._compare(shift, low >> shift & _DIGIT)
            at_least = equal.ite(at_least, above)
            below, equal, _ = self._compare(shift, high >> shift & _DIGIT)
            at_most = equal.ite(at_most, below)
            shift += _DIGIT_BITS
        inside = at_least & at_most
        for shared in range(shift, self._field.bits, _DIGIT_BITS):
            inside &= self._compare(shared, low >> shared & _DIGIT)[1]
        return inside

    def _compare_digit(self, shift: int, digit: int) -> tuple[Bdd, Bdd, Bdd]:
        """Where the field's digit at `shift` is below, equal to and above `digit`."""
        below, equal = self._space.false, self._space.true
        for index, bit in enumerate(self._bits[shift : shift + _DIGIT_BITS]):
            if digit >> index & 1:
                below, equal = ~bit | below, bit & equal
            else:
                below, equal = ~bit & below, ~bit & equal
        return below, equal, ~(below | equal)


def rules_to_bdd(space: Space, schema: Schema, rules: Sequence[Rule]) -> tuple[Function, set[int]]:
    """The function, and the rows that answer at least one address."""
    fields = [FieldBdds(space, field) for field in schema.inputs]
    covered, outputs = space.false, [space.false] * schema.output_bits
    claims: dict[int, Bdd] = {}
    live_rows = set()
    for row, conditions, word, _ in with_progress(rules, "rows"):
        space.collect_garbage()
        matched = reduce(
            and_, (field.matching(c) for field, c in zip(fields, conditions, strict=True))
        )
        claimed = covered.imp_strict(matched)
        if not claimed.satisfiable():
            continue
        live_rows.add(row)
        covered |= matched
        claims[word] = claims[word] | claimed if word in claims else claimed
        if len(claims) > _WORDS_HELD:
            outputs, claims = with_claims(space, outputs, claims), {}
    return Function(space, with_claims(space, outputs, claims), covered), live_rows


def with_claims(space: Space, outputs: Sequence[Bdd], claims: dict[int, Bdd]) -> list[Bdd]:
    """Set each word's bits on the addresses claimed for it."""
    updated = []
    for output in outputs:
        updated.append(union(space, [claims[word] for word in claims if word & 1]) | output)
        # Words that differ only in this bit are alike from here on.
        halved: dict[int, Bdd] = {}
        for word, claim in claims.items():
            halved[word >> 1] = halved[word >> 1] | claim if word >> 1 in halved else claim
            space.collect_garbage()
        claims = halved
    return updated


def union(space: Space, sets: Sequence[Bdd]) -> Bdd:
    if len(sets) < 2:
        return sets[0] if sets else space.false
    space.collect_garbage()
    return union(space, sets[: len(sets) // 2]) | union(space, sets[len(sets) // 2 :])
