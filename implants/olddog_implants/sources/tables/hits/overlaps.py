"""Pairs of rules that match one query, where the hit policy makes that matter."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from olddog_implants.bdd.space import Bdd

from ..rules.rules import Rule
from .rule_index import RuleIndex, as_set, members
from .turns import Queries

# A table can have as many pairs as the square of its rows.
MOST_RIVALS = 5


class Overlap(NamedTuple):
    """The later rule is a fallback if the earlier one is an exception to it: wholly inside it."""

    earlier: Rule
    later: Rule
    address: int
    is_fallback: bool


class Overlaps:
    """With `every_hit`, every hit counts. Otherwise a rule counts only where it is the first."""

    def __init__(self, queries: Queries, rules: Sequence[Rule], *, every_hit: bool) -> None:
        self._queries = queries
        self._rules = rules
        self._every_hit = every_hit
        self._is_live = np.zeros(len(rules), bool)
        # Kept only for rules that earlier ones overlap, since most tables have few.
        self._firsts: dict[int, Bdd] = {}
        # For each such rule, the index at which its rank starts and where it is not the first hit.
        self._contested: dict[int, tuple[int, Bdd]] = {}
        self.covered = queries.space.false
        start = 0
        for index, (rule, hit, first) in enumerate(queries.turns(rules)):
            start = start if rule.rank == rules[start].rank else index
            self.covered |= first
            self._is_live[index] = (hit if every_hit else first).satisfiable()
            if hit != first and (self._is_live[index] or start):
                self._contested[index] = start, hit ^ first
                self._firsts[index] = first

    @property
    def live_rows(self) -> set[int]:
        return {self._rules[index].row for index in np.flatnonzero(self._is_live).tolist()}

    @cached_property
    def _index(self) -> RuleIndex:
        return RuleIndex(self._queries.inputs, self._rules)

    def pairs(self, *, even_alike: bool) -> Iterator[Overlap]:
        """Those whose outputs differ, unless `even_alike`. A fallback is listed once."""
        live = as_set(self._is_live)
        for index, (start, region) in self._contested.items():
            if not self._is_live[index]:
                continue
            rule = self._rules[index]
            rivals = live & (1 << index) - (1 << start)
            rivals &= -1 if even_alike else self._index.disagreeing(rule.word)
            meeting, inside = self._index.around(rule)
            exceptions = 0 if self._every_hit else rivals & inside
            for candidates, most, is_fallback in (
                (rivals & meeting ^ exceptions, MOST_RIVALS, False),
                (exceptions, 1, True),
            ):
                for rival, address in islice(self._sharing(candidates, region), most):
                    yield Overlap(rival, rule, address, is_fallback)

    def dead(self) -> Iterator[tuple[Rule, Overlap | None]]:
        """A rule of each row that never counts, and one that takes its place if it matches."""
        live, seen = as_set(self._is_live), self.live_rows
        for index, rule in enumerate(self._rules):
            if rule.row in seen:
                continue
            seen.add(rule.row)
            earlier = live & (1 << index) - 1 & self._index.around(rule)[0]
            if index in self._contested:
                # A rule of its own rank is the more telling one.
                start, region = self._contested[index]
                takers = self._sharing(earlier >> start << start, region)
            else:
                # No rule comes before the earliest, so it wins wherever it matches.
                takers = self._sharing(earlier & -earlier, self._queries.matching(rule.conditions))
            taker, address = next(takers, (None, 0))
            yield rule, taker and Overlap(taker, rule, address, False)

    def _sharing(self, candidates: int, region: Bdd) -> Iterator[tuple[Rule, int]]:
        for index in members(candidates):
            self._queries.space.collect_garbage()
            rival = self._rules[index]
            theirs = None if self._every_hit else self._firsts.get(index)
            shared = region & (
                self._queries.matching(rival.conditions) if theirs is None else theirs
            )
            if shared.satisfiable():
                yield rival, self._queries.example(shared)
