"""Where each rule is a hit, among the addresses that a query can spell."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

from olddog_implants.bdd.codes import Code, digit_strings
from olddog_implants.bdd.space import Bdd, Space
from olddog_implants.schema.fields import Field

from ..rules.cells import Condition
from ..rules.progress import with_progress
from ..rules.rules import Rule
from ..rules.rules_to_bdd import FieldBdds


class Turn(NamedTuple):
    """`first` is the part of `hit` that no earlier rule matches."""

    rule: Rule
    hit: Bdd
    first: Bdd


class Queries:
    """Sets of named queries, as BDDs. `allowed` narrows them, with a condition for each input."""

    def __init__(
        self, space: Space, inputs: Sequence[Field], allowed: Sequence[Condition] | None = None
    ) -> None:
        self.space = space
        self.inputs = inputs
        self.fields = [FieldBdds(space, field) for field in inputs]
        self.all = reduce(and_, map(self._spellable, inputs, self.fields))
        if allowed:
            self.all = self.matching(allowed)

    def _spellable(self, field: Field, bdds: FieldBdds) -> Bdd:
        if field.vocabulary is None:
            return bdds.matching(((0, field.last_code),))
        codes = field.vocabulary.codes.values()
        if field.is_flags:
            return bdds.matching(((field.top & ~sum(codes), 0),))
        return bdds.matching(joined((code, code) for code in codes)) if codes else self.space.false

    def matching(self, conditions: Sequence[Condition]) -> Bdd:
        return reduce(and_, map(_matching, self.fields, conditions)) & self.all

    def exactly(self) -> Bdd:
        """`all`, less the codes that no string of digits has. Those answer as their start does."""
        queries = self.all
        for field in self.inputs:
            if field.kind == "prefixes":
                bits = self.space.bits[field.shift : field.shift + field.bits]
                queries &= digit_strings(Code(self.space, bits))
        return queries

    def example(self, queries: Bdd) -> int:
        """The address of one of them."""
        return sum(1 << bit for bit, value in enumerate(queries.pick_cube() or ()) if value)

    def turns(self, rules: Sequence[Rule]) -> Iterator[Turn]:
        covered = outranked = barred = self.space.false
        previous = None
        for rule in with_progress(rules, "rows"):
            self.space.collect_garbage()
            if previous is None or rule.rank != previous.rank:
                outranked = barred = covered
            elif rule.row == previous.row:
                # A row that is split into several rules is still one hit.
                barred |= self.matching(previous.conditions)
            else:
                barred = outranked
            hit = barred.imp_strict(self.matching(rule.conditions))
            yield Turn(rule, hit, covered.imp_strict(hit))
            covered |= hit
            previous = rule


def _matching(field: FieldBdds, condition: Condition) -> Bdd:
    return field.matching(condition)


def joined(spans: Iterable[tuple[int, int]]) -> Condition:
    """The same codes in the fewest ranges, in rising order."""
    runs: list[tuple[int, int]] = []
    for low, high in sorted(spans):
        if runs and low <= runs[-1][1] + 1:
            runs[-1] = runs[-1][0], max(runs[-1][1], high)
        elif low <= high:
            runs.append((low, high))
    return tuple(runs)
